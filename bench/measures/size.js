import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { defineServer } from '../../dist/index.js';
import { serveHttp } from '../../dist/node.js';
import { answerIn, calledTool, checkAnswer, identity, modern, requestHeaders, requestText } from '../workload.js';

const server = { conditions: ['workerd', 'worker', 'production'], external: ['node:*'], use: callServer };
const client = { conditions: ['production'], external: [], use: (call) => callWithClient(call, {}, 'ok') };
const typedOutput = { output: { type: 'string' } };

const contenders = [
  { ...server, name: 'Tenon server', script: 'tenon.js' },
  { ...server, name: 'Tenon server, with a JSON Schema input', script: 'tenon-json-schema.js' },
  { ...server, name: 'Tenon server, from tenon-mcp/http', script: 'tenon-playground.js' },
  { ...server, name: 'tmcp server', script: 'tmcp.js' },
  { ...server, name: 'Official server', script: 'official.js' },
  { ...client, name: 'Tenon client', script: 'tenon-client.js' },
  {
    ...client,
    name: 'Tenon client, checking an output schema',
    script: 'tenon-client.js',
    use: (call) => callWithClient(call, typedOutput, '"ok"'),
  },
  { ...client, name: 'Official client', script: 'official-client.js' },
];

export const size = {
  title: 'A minimal Fetch server and browser client, bundled, minified and gzipped',
  async run() {
    const rows = [];
    for (const contender of contenders) {
      const folder = await mkdtemp(join(tmpdir(), 'tenon-bench-'));
      try {
        const chunks = await bundle(contender, folder, true);
        const loaded = await loadedBy(contender.use, chunks, folder);
        rows.push({
          Bundle: contender.name,
          'Loaded for a call, KB': gzipped(loaded),
          'All chunks, KB': gzipped(chunks),
          'One file, KB': gzipped(await bundle(contender, folder, false)),
        });
      } finally {
        await rm(folder, { recursive: true });
      }
    }
    return rows;
  },
};

async function bundle({ script, conditions, external }, outdir, splitting) {
  const { outputFiles } = await build({
    entryPoints: { main: fileURLToPath(new URL(`../minimal/${script}`, import.meta.url)) },
    outdir,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting,
    minify: true,
    format: 'esm',
    platform: 'browser',
    conditions,
    external,
    // This repository's tsconfig.json does not apply to an installed package.
    tsconfigRaw: {},
    write: false,
    logLevel: 'error',
  });
  return outputFiles;
}

/** Runs the bundle and uses its default export, with each chunk marked so that it says when it is loaded. */
async function loadedBy(use, chunks, folder) {
  globalThis.loadedChunks = [];
  for (const [index, { path, text }] of chunks.entries()) {
    await writeFile(path, `globalThis.loadedChunks.push(${index});\n${text}`);
  }
  await use((await import(pathToFileURL(join(folder, 'main.mjs')))).default);
  return globalThis.loadedChunks.map((index) => chunks[index]);
}

async function callServer(handler) {
  const init = { method: 'POST', headers: requestHeaders(), body: requestText(1, modern, {}) };
  const response = await handler(new Request('http://127.0.0.1/mcp', init));
  checkAnswer(answerIn(await response.text()), 1, 'ok');
}

/** The server speaks only the newest revision, so a client that fell back to an older one would fail. */
async function callWithClient(call, definition, text) {
  const served = defineServer({ ...identity, revisions: [modern] }).tool(calledTool, definition, () => 'ok');
  const { url, close } = await serveHttp(served, { port: 0 });
  try {
    checkAnswer({ id: 1, result: await call(url, calledTool) }, 1, text);
  } finally {
    await close();
  }
}

function gzipped(chunks) {
  const bytes = chunks.reduce((sum, { contents }) => sum + gzipSync(contents, { level: 9 }).length, 0);
  return (bytes / 1000).toFixed(1);
}
