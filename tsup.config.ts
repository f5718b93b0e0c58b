import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Plugin } from 'esbuild';
import { defineConfig, type Options } from 'tsup';
import { bundleEmbedded } from './codegen/user-schema/embedded/bundle.js';
import { bundlePage } from './playground/bundle.js';
import { importBuiltins } from './tsup.bundled.js';
import { sharedChecks } from './tsup.checks.js';
import { gatherChunks } from './tsup.chunks.js';
import { inlinedConstants } from './tsup.constants.js';

const sources = readdirSync('src').filter((file) => file.endsWith('.ts'));
const revisions = readdirSync('generated').filter((folder) => existsSync(`generated/${folder}/index.ts`));

/**
 * Bundling would turn `export * as validate` into an object of every validator, which no later bundler can shake.
 * So each `validate.ts` is an entry of its own, and the statement is left as it is.
 */
const keepValidateNamespace: Plugin = {
  name: 'keep-validate-namespace',
  setup(build) {
    build.onResolve({ filter: /\/validate\.js$/ }, ({ importer }) => {
      if (basename(importer) === 'protocol.ts') return { path: './validate/index.js', external: true };
      if (basename(importer) !== 'index.ts') return undefined;
      return { path: `../validate/${basename(dirname(importer))}.js`, external: true };
    });
  },
};

/** The package holds the playground's page as text, where a checkout builds it on first use. */
const embedPlayground: Plugin = {
  name: 'embed-playground',
  setup(build) {
    build.onLoad({ filter: /src[\\/]playground[\\/]assets\.ts$/ }, async () => ({
      contents: `export const loadAssets = async () => (${JSON.stringify(await bundlePage())});`,
    }));
  },
};

/** The package also holds, as text, the checker that generated modules embed. */
const embedChecker: Plugin = {
  name: 'embed-checker',
  setup(build) {
    build.onLoad({ filter: /user-schema[\\/]embedded[\\/]sources\.ts$/ }, async () => ({
      contents: `export const loadEmbedded = async () => (${JSON.stringify(await bundleEmbedded())});`,
    }));
  },
};

/** Stubs out later-gaps.ts, which saves 0.4 KB, unless some revision has one of the kinds of gap that it handles. */
function unusedGaps(): [string, string][] {
  const kinds = /(movesIn|movesOut|supplies|spares|onlyTypes|substitutes|lacksVariants|indispensable)"?:/;
  const files = readdirSync('generated', { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));
  if (files.some((file) => kinds.test(readFileSync(`generated/${file}`, 'utf8')))) return [];
  const withoutGaps = `
    export const narrowed = (value) => value;
    export const withoutDefaults = (params) => params;
    export const isAtDefault = () => false;
    export function rearranged(value, bridgeMembers) { return bridgeMembers(value); }`;
  return [['src/protocol/revisions/later-gaps.ts', withoutGaps]];
}

/**
 * esbuild imports every chunk that a file can reach, for its side effects. Ours have none, so such a line only makes
 * Node load what is not used, and makes a later bundler warn.
 */
const dropBareImports: NonNullable<Options['plugins']>[number] = {
  name: 'drop-bare-imports',
  renderChunk: (code) => ({ code: code.replace(/^import "[./]+chunk-\w+\.js";\n/gm, '') }),
};

export default defineConfig({
  entry: Object.fromEntries([
    ...sources.map((file) => [basename(file, '.ts'), `src/${file}`]),
    ...revisions.map((revision) => [`protocol/${revision}`, `generated/${revision}/index.ts`]),
    ['oauth/node', 'src/oauth/node.ts'],
    ['tasks/client', 'src/tasks/client.ts'],
    ['skills/client', 'src/skills/client.ts'],
    ['codegen', 'codegen/index.ts'],
    ['validate/index', 'generated/validate.ts'],
    ...revisions.map((revision) => [`validate/${revision}`, `generated/${revision}/validate.ts`]),
  ]),
  esbuildPlugins: [
    importBuiltins,
    keepValidateNamespace,
    embedPlayground,
    embedChecker,
    gatherChunks(new Map([...inlinedConstants(), ...sharedChecks(), ...unusedGaps()])),
  ],
  plugins: [dropBareImports],
  format: ['esm'],
  target: 'es2023',
  splitting: true,
  clean: true,
  removeNodeProtocol: false,
  silent: true,
});
