import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { expect, inject, test } from 'vitest';

/** Bundles a module for a browser, and gives its chunks: all of them, and those that it loads at the start. */
async function bundle(contents: string) {
  const { outputFiles, metafile } = await build({
    stdin: { contents, resolveDir: inject('consumer') },
    absWorkingDir: inject('consumer'),
    outdir: '.',
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    metafile: true,
    write: false,
  });
  const first = new Set(['stdin.js']);
  for (const file of first) {
    for (const { kind, path } of metafile.outputs[file]?.imports ?? [])
      if (kind === 'import-statement') first.add(path);
  }
  const textOf = (files: typeof outputFiles) => files.map(({ text }) => text).join('');
  const atStart = outputFiles.filter(({ path }) => [...first].some((file) => path.endsWith(file)));
  return { all: textOf(outputFiles), atStart: textOf(atStart) };
}

test('tenon-mcp/fetch leaves the playground out of a bundle', async () => {
  const { all: full } = await bundle(`export * from 'tenon-mcp/http';`);
  const { all: lean } = await bundle(`export * from 'tenon-mcp/fetch';`);
  expect(full).toMatch(/<!doctype html/i);
  expect(lean).not.toMatch(/<!doctype html/i);
  expect(gzipSync(lean).length).toBeLessThan(gzipSync(full).length / 2);
});

test('a one-tool server is at most 75 KB as one gzipped file', async () => {
  const contents = `
    import { createFetchHandler } from 'tenon-mcp/fetch';
    import { defineServer } from 'tenon-mcp';
    export default createFetchHandler(defineServer({ name: 'one', version: '1.0.0' }).tool('ok', {}, () => 'ok'));`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: inject('consumer') },
    bundle: true,
    minify: true,
    format: 'esm',
    conditions: ['workerd', 'worker', 'production'],
    write: false,
  });
  expect(gzipSync(outputFiles.map(({ text }) => text).join(''), { level: 9 }).length).toBeLessThanOrEqual(75_000);
});

test('a client loads server code only when it is given a server object', async () => {
  const { all, atStart } = await bundle(`export { connect } from 'tenon-mcp/client';`);
  const serversMessage = 'The server is shutting down';
  expect(atStart).toContain('protocolVersion must be one of');
  expect(all).toContain(serversMessage);
  expect(atStart).not.toContain(serversMessage);
});
