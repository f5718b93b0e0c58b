/** The last step of the build: makes the CommonJS half of the package out of what tsup and tsc have written. */
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { build, type Plugin } from 'rolldown';
import manifest from './package.json' with { type: 'json' };
import { licensesOf, packagesIn } from './tsup.bundled.js';

const out = 'dist/cjs';

/** These have no CommonJS build, and Jest cannot `require` an ES module, so this half has its own copy of them. */
const bundled = ['jose', 'oauth4webapi'];

const revisions = readdirSync('generated').filter((folder) => existsSync(`generated/${folder}/index.ts`));
const expand = (path: string): string[] =>
  path.includes('*') ? revisions.map((revision) => path.replace('*', revision)) : [path];
const entries = Object.values(manifest.exports).filter((entry) => typeof entry !== 'string');

function write(file: string, text: string): void {
  mkdirSync(posix.dirname(file), { recursive: true });
  writeFileSync(file, text);
}

/**
 * Jest cannot run `import()`, so the build turns each into a `require`. This plugin exempts the playground's page: it
 * is the largest file, and only a browser's visit needs it, so the ES and CommonJS builds share one copy.
 */
const sharePage: Plugin = {
  name: 'share-page',
  transform: (code) => code.replace(/\bimport\("\.\/(page-\w+\.js)"\)/g, 'keptImport("../$1")'),
  renderChunk: (code) => code.replaceAll('keptImport(', 'import('),
};

rmSync(out, { recursive: true, force: true });
await build({
  input: Object.fromEntries(
    entries
      .flatMap((entry) => ('require' in entry ? expand(entry.default) : []))
      .map((file) => [posix.relative('dist', file).replace(/\.js$/, ''), file]),
  ),
  external: (name, _, isResolved) => isBuiltin(name) || !(isResolved || name.startsWith('.') || bundled.includes(name)),
  platform: 'node',
  plugins: [sharePage],
  output: { dir: out, format: 'cjs', dynamicImportInCjs: false, strict: true, esModule: true, comments: false },
});
write(`${out}/package.json`, `${JSON.stringify({ type: 'commonjs', sideEffects: false })}\n`);
write('dist/LICENSES.txt', licensesOf([...packagesIn('dist'), ...bundled]));

// CommonJS declarations may name an ES module only in an import of types that says how to resolve it.
const asTypeImport = (_: string, clause: string): string =>
  `import type ${clause.replace(/\btype /g, '')} with { 'resolution-mode': 'import' }`;
const bundledImport = new RegExp(`^import (?:type )?(.* from '(?:${bundled.join('|')})')`, 'gm');

// tsc declares every source file. Only those that an entry's declarations lead to are kept.
const reached = new Set(entries.flatMap(({ types }) => expand(types)).map((file) => posix.normalize(file)));
for (const file of reached) {
  const text = readFileSync(file, 'utf8');
  for (const [, path] of text.matchAll(/\b(?:from |import |import\()['"](\.[^'"]*)\.js['"]/g)) {
    const imported = posix.join(file, '..', `${path}.d.ts`);
    // The match may be an import in a doc comment's example, of a file that does not exist.
    if (existsSync(imported)) reached.add(imported);
  }
  write(file.replace('dist/types', `${out}/types`), text.replace(bundledImport, asTypeImport));
}
rmSync('dist/types', { recursive: true });

// An ES module's declarations may import CommonJS ones, but not the reverse. With one set, both halves have the same types.
for (const file of entries.flatMap(({ types }) => expand(types))) {
  const declared = posix.relative(posix.dirname(file), file.replace('dist/types', `${out}/types`));
  write(file, `export * from '${declared.replace(/\.d\.ts$/, '.js')}';\n`);
}
