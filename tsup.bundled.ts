/**
 * A development dependency that the source imports is copied into the build, so that nobody has to install it. That
 * suits packages that only the command or one small feature uses. Packages that parse tokens, streams or YAML stay real
 * dependencies, so that users can update them on their own.
 */
import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import type { Plugin } from 'esbuild';

/** An ES module has no `require`, so a copied CommonJS package gets Node's modules through an import. */
export const importBuiltins: Plugin = {
  name: 'import-builtins',
  setup(build) {
    build.onResolve({ filter: /^[\w:/]+$/ }, ({ path, kind, namespace }) => {
      if (!isBuiltin(path)) return undefined;
      const name = path.replace(/^node:/, '');
      if (kind !== 'require-call') return { path: `node:${name}`, external: true, sideEffects: false };
      return { path: name, namespace: namespace === 'required' ? 'imported' : 'required' };
    });
    build.onLoad({ filter: /./, namespace: 'required' }, ({ path }) => ({
      contents: `module.exports = require('${path}').default;`,
    }));
    build.onLoad({ filter: /./, namespace: 'imported' }, ({ path }) => ({
      contents: `import builtin from '${path}'; export default builtin;`,
    }));
  },
};

/** The licences of these packages, which must travel with a copy of their code. */
export function licensesOf(packages: Iterable<string>): string {
  const notices = [...new Set(packages)].sort().map((name) => {
    const file = readdirSync(`node_modules/${name}`).find((each) => /^licen[cs]e/i.test(each));
    if (!file) throw new Error(`${name} is copied into the build, but has no licence file`);
    return `${name}\n\n${readFileSync(`node_modules/${name}/${file}`, 'utf8')}`;
  });
  return notices.join('\n\n');
}

/** The packages that esbuild has copied into the files of a folder. It starts each module with a comment of its path. */
export function packagesIn(folder: string): string[] {
  const heading = /^\/\/ node_modules\/((?:.*\/node_modules\/)?(?:@[^/]+\/)?[^/]+)/gm;
  return readdirSync(folder)
    .filter((file) => file.endsWith('.js'))
    .flatMap((file) => [...readFileSync(`${folder}/${file}`, 'utf8').matchAll(heading)])
    .map(([, name]) => name as string);
}
