import { readFile } from 'node:fs/promises';
import { relative, sep } from 'node:path';
import { type BuildOptions, build, type Plugin } from 'esbuild';

/** A chunk holds those of the files that `roots` load which match `members`, and are in no earlier chunk. */
interface Chunk {
  readonly roots: readonly string[];
  readonly members: RegExp;
}

const serverRoots = ['src/index.ts', 'src/transports/stdio/serve-stdio.ts', 'src/wiring/stream.ts'];

/** Groups modules that load together. Fewer files load faster on Node, and gzip better in a bundle. */
const chunks: Readonly<Record<string, Chunk>> = {
  // The schema parsers are here, as their `import()`s keep a bundler from tree-shaking whichever chunk holds them.
  server: {
    roots: serverRoots,
    members: /^src\/(server|transports|wiring)\/|^src\/json-schema\/(parse|library)\/|^generated\/facts/,
  },
  // Leaves most of `json-schema/` to `linking`, which a client loads only when a tool's schema needs it.
  protocol: {
    roots: serverRoots,
    members:
      /^src\/protocol\/(?!wire\/header-bindings)|^src\/json-schema\/(json|pointer|validator)\.|^generated\/|^src\/loading\/lazy/,
  },
  linking: { roots: serverRoots, members: /^src\/(json-schema|protocol)\// },
  // The handshake revisions borrow most of the checks of asks, and gzip far better beside them.
  asks: {
    roots: ['generated/legacy-server.ts', 'src/server/pipeline/questions.ts'],
    members: /^generated\/(legacy-server|(.+\/)?inputs)|needed-capabilities/,
  },
  // What the server's lazy parts share. In a one-file bundle, each chunk costs a wrapper.
  lazy: {
    roots: ['src/server/changes/publishing.ts', 'src/server/composition/router.ts', 'src/server/asking/retries.ts'],
    members: /^src\/server\/(changes\/(?!publishing)|runtime\/(?!changes)|composition\/(remembering|subjects))|digest/,
  },
  translating: {
    roots: ['src/legacy/server/legacy-edge.ts'],
    members: /^src\/protocol\/revisions\/(translate|later-gaps|empties)/,
  },
  checker: { roots: ['src/json-schema/check/compile.ts'], members: /^src\/json-schema\/(check\/|wording)/ },
  http: { roots: ['src/transports/http/endpoint.ts'], members: /^src\/transports\/http\// },
  // The client's errors are left out, as server middleware imports them and must not load the whole client.
  client: { roots: ['src/client.ts'], members: /^src\/client\/(?!errors)|^src\/transports\/client\// },
};

/**
 * esbuild makes a chunk for each set of entries that share a module, which gives a server forty files to load. With
 * this, whatever imports one member of a chunk from outside imports them all, so the same entries share every member.
 * @param rewritten Sources to use in place of the files at these paths.
 */
export const gatherChunks = (rewritten: ReadonlyMap<string, string>): Plugin => ({
  name: 'gather-chunks',
  async setup(bundler) {
    const importsOf = await staticImports(bundler.initialOptions.entryPoints, rewritten);
    const homes = new Map<string, string>();
    for (const [name, { roots, members }] of Object.entries(chunks)) {
      const loaded = new Set(roots);
      for (const file of loaded) {
        for (const imported of importsOf(file)) loaded.add(imported);
        if (members.test(file) && !homes.has(file)) homes.set(file, name);
      }
    }
    const chunkOf = (file: string): string | undefined => homes.get(file);

    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      const file = fileAt(path);
      const used = [...new Set(importsOf(file).map(chunkOf))].filter((chunk) => chunk && chunk !== chunkOf(file));
      if (used.length === 0 && !rewritten.has(file)) return undefined;
      const added = used.map((chunk) => `\nimport 'chunk:${chunk}';`).join('');
      return { contents: (rewritten.get(file) ?? (await readFile(path, 'utf8'))) + added, loader: 'ts' };
    });
    bundler.onResolve({ filter: /^chunk:/ }, ({ path }) => ({ namespace: 'chunk', path: path.slice('chunk:'.length) }));
    bundler.onLoad({ filter: /./, namespace: 'chunk' }, ({ path }) => {
      // Files of one folder share words, so they gzip better side by side.
      const members = [...homes.keys()].filter((file) => chunkOf(file) === path).sort();
      return { contents: members.map((file) => `import './${file}';`).join('\n'), resolveDir: '.' };
    });
  },
});

const fileAt = (path: string): string => relative('.', path).replaceAll(sep, '/');

/** Gives the function that lists what a module imports, leaving out `import()` and types. */
async function staticImports(
  entryPoints: BuildOptions['entryPoints'] = [],
  rewritten: ReadonlyMap<string, string>,
): Promise<(file: string) => string[]> {
  const rewriting: Plugin = {
    name: 'rewriting',
    setup: (bundler) =>
      bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
        const contents = rewritten.get(fileAt(path));
        return contents === undefined ? undefined : { contents, loader: 'ts' };
      }),
  };
  const { metafile } = await build({
    entryPoints,
    outdir: 'unwritten',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    metafile: true,
    write: false,
    logLevel: 'silent',
    plugins: [rewriting],
  });
  return (file) =>
    (metafile.inputs[file]?.imports ?? []).filter(({ kind }) => kind === 'import-statement').map(({ path }) => path);
}
