/** A copy of this project that has taken made-up revisions. */
import { appendFileSync, cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { modernRevisions } from 'tenon-mcp/protocol';
import { loadFile } from '../../../codegen/load.js';
import type { Definitions } from '../../../codegen/schema.js';
import { root, run, tool } from '../../support/installed.js';
import { upstream } from '../files.js';
import type { Change } from './edits.js';

export const [current] = modernRevisions;
export const dateOf = (index: number) => `${2097 + index}-03-01`;

const { sources } = upstream;
const pinned: Record<string, string> = {};
for (const [name, pin] of Object.entries(sources.schemas))
  pinned[name] = await loadFile(`${name}/schema.json`, pin, upstream);
for (const [name, { url, sha256 }] of Object.entries(sources.extensions ?? {})) {
  pinned[name] = await loadFile(`${name}/schema.json`, sha256, { ...upstream, sources: { ...sources, url } });
}

/** The schema of each made-up revision, oldest first. Each is the one before it with its changes. */
export function invent(revisions: readonly (readonly Change[])[]): Definitions[] {
  let schema: Definitions = JSON.parse(`${pinned[current]}`).$defs;
  return revisions.map((changes) => {
    schema = structuredClone(schema);
    for (const { edit } of changes) edit(schema);
    return schema;
  });
}

/** A program that runs each change's `use` under three revisions, over HTTP, and prints what they gave. */
const programOf = (changes: readonly Change[], next: string) => `
import { defineServer, type Server } from 'tenon-mcp';
import { type ClientOptions, connect } from 'tenon-mcp/client';
import { serveHttp } from 'tenon-mcp/node';
import type * as protocol from 'tenon-mcp/protocol';
import { serverTable } from 'tenon-mcp/protocol/${next}';
import { failure } from './today.js';

const next = '${next}';
const said = ({ content: [block] }: protocol.CallToolResult) => (block?.type === 'text' ? block.text : block?.type);
/** Stands in for a peer that writes what Tenon does not, by changing the JSON bodies that pass. */
const rewriting = (change: (message: any) => void) => async (url: string, init: RequestInit) => {
  const changed = (body: string) => JSON.stringify(JSON.parse(body), (key, value) => (key === '' && change(value), value));
  const response = await fetch(url, typeof init.body === 'string' ? { ...init, body: changed(init.body) } : init);
  const isJson = response.headers.get('content-type')?.includes('json');
  return isJson ? new Response(changed(await response.text()), response) : response;
};

/** Gives the options under which a client notes what passes, and the latest such text. */
const watching = () => {
  const wire = { sent: '{}', received: '{}' };
  const options: ClientOptions = { onMessage: (direction, text) => void (wire[direction] = text) };
  return { options, sent: () => JSON.parse(wire.sent), received: () => JSON.parse(wire.received) };
};

const given: Record<string, unknown[]> = {};
for (const revision of [next, '${current}', '2025-11-25'] as const) {
  ${changes
    .filter(({ use }) => use)
    .map(
      ({ name, use }) => `{
    const server = defineServer({ name: 'new', version: '1', subscriptions: true, secret: 'x'.repeat(32) });
    const open = async (options: ClientOptions = {}, served: Server = server) =>
      connect((await serveHttp(served, { port: 0 })).url, { protocolVersion: revision, strict: true, ...options });
    const use = async () => { ${use} };
    (given[${JSON.stringify(name)}] ??= []).push(await use().catch(failure));
  }`,
    )
    .join('\n')}
}
process.stdout.write(JSON.stringify(given), () => process.exit());
`;

/** Copies the project to `folder`, adds the revisions and their overlay lines, and regenerates. */
export async function regenerate(folder: string, revisions: readonly (readonly Change[])[]) {
  for (const path of ['src', 'codegen', 'schema', 'generated', 'package.json', 'tsconfig.json']) {
    cpSync(join(root, path), join(folder, path), { recursive: true });
  }
  for (const file of ['today.ts', 'serve.ts', 'drive.ts']) cpSync(new URL(file, import.meta.url), join(folder, file));
  symlinkSync(join(root, 'node_modules'), join(folder, 'node_modules'), 'junction');

  const invented = invent(revisions).map(($defs, index) => [dateOf(index), JSON.stringify({ $defs })] as const);
  for (const [name, schema] of [...Object.entries(pinned), ...invented]) {
    // The extensions' schemas may be left out, and their earlier output must then go on working.
    if (revisions.length > 1 && name in (sources.extensions ?? {})) continue;
    mkdirSync(join(folder, 'upstream', name), { recursive: true });
    writeFileSync(join(folder, 'upstream', name, 'schema.json'), schema);
  }
  for (const [part, lines] of revisions.flat().flatMap(({ lines = {} }) => Object.entries(lines))) {
    const json = JSON.stringify(lines);
    const added = Array.isArray(lines)
      ? `overlay, { ${part}: [...overlay.${part}, ...${json}] }`
      : `overlay.${part}, ${json}`;
    appendFileSync(join(folder, 'schema/overlay.ts'), `Object.assign(${added});\n`);
  }
  writeFileSync(join(folder, 'use.ts'), programOf(revisions.flat(), dateOf(0)));
  await run(folder, process.execPath, '--import', 'tsx', 'codegen/main.ts', '--unpinned', '--from', 'upstream');
}

/** What the compiler says of src/, generated/ and the programs. */
export function compile(folder: string) {
  const config = {
    extends: './tsconfig.json',
    compilerOptions: { noUnusedLocals: false },
    include: ['src', 'generated', '*.ts'],
  };
  writeFileSync(join(folder, 'tsconfig.rehearsal.json'), JSON.stringify(config));
  return run(folder, tool('tsc'), '-p', 'tsconfig.rehearsal.json');
}
