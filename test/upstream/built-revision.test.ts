import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { object, text } from '../codegen/small-schema.js';
import { root, run, tool } from '../support/installed.js';
import { add, at, type Change, constant, drop, join as joinUnion, renameMember } from './made-up/edits.js';
import { current, dateOf, regenerate } from './made-up/project.js';

/** Plain Node finds `tenon-mcp` in `dist/`. */
const program = `
import { defineServer } from 'tenon-mcp';
import { connect } from 'tenon-mcp/client';
import { serveHttp } from 'tenon-mcp/node';

const server = defineServer({ name: 'built', version: '1' }).tool('work', {}, (_, ctx) =>
  ctx.reportProgress(1).then(() => 'done'),
);
const { url } = await serveHttp(server, { port: 0 });
const heard = [];
for (const protocolVersion of ['${dateOf(0)}', '${current}', '2025-11-25']) {
  const client = await connect(url, { protocolVersion, strict: true });
  await client.callTool('work', {}, { onProgress: () => heard.push(protocolVersion) });
}
process.stdout.write(JSON.stringify(heard), () => process.exit());
`;

/** A copy of the project that has taken one revision, and has been built. */
async function builtAfter(...changes: Change[]) {
  const folder = mkdtempSync(join(tmpdir(), 'tenon-built-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  await regenerate(folder, [changes]);
  for (const path of readdirSync(root).filter((name) => /^(tsup\.|playground$)/.test(name))) {
    cpSync(join(root, path), join(folder, path), { recursive: true });
  }
  await run(folder, tool('tsup'));
  return folder;
}

test('the built package works after a revision that only removes, and so leaves an earlier one as the model', async () => {
  const folder = await builtAfter({ name: 'no size', edit: (schema) => drop(at(schema, 'Resource'), 'size') });
  expect(readdirSync(join(folder, 'generated'))).not.toContain('model');
  writeFileSync(join(folder, 'built.js'), program);
  expect(JSON.parse(await run(folder, process.execPath, 'built.js'))).toEqual([dateOf(0), current, '2025-11-25']);
});

test("the command knows a revision's new members, content and places", async () => {
  const folder = await builtAfter({
    name: 'more in a result, and other places in a tool',
    edit(schema) {
      add(at(schema, 'CallToolResult'), 'cost', { type: 'integer' });
      joinUnion(schema, 'ContentBlock', 'Table', object({ type: constant('table'), csv: text }, 'type', 'csv'));
      joinUnion(schema, 'ContentBlock', 'Rule', object({ type: constant('rule') }, 'type'));
      add(at(schema, 'ListResourceTemplatesRequest'), 'method', constant('templates/list'));
      renameMember(at(schema, 'Tool'), 'outputSchema', 'returns');
      renameMember(at(schema, 'Tool'), 'description', 'summary');
    },
    lines: { moved: { 'Tool.outputSchema': 'returns', 'Tool.description': 'summary' } },
  });
  const write = (file: string, source: string) => writeFileSync(join(folder, file), source);
  const tenon = (...args: string[]) => run(folder, process.execPath, 'dist/cli.js', ...args);
  write(
    'tools.ts',
    `import type { CallToolResult } from 'tenon-mcp/protocol';
    /** Fails. @tool */
    export const declared = (): CallToolResult => ({ resultType: 'complete', content: [], isError: true });
    /** Draws. @tool */
    export const inferred = () => ({ content: [{ type: 'table' as const, csv: '' }, { type: 'rule' as const }], cost: 1 });
    /** Counts. @tool */
    export const data = () => ({ content: [{ type: 'apples', count: 1 }] });`,
  );
  write(
    'served.ts',
    `import { defineServer } from 'tenon-mcp';
    import { serveStdio } from 'tenon-mcp/stdio';
    import { register } from './tools.generated.js';
    serveStdio(register(defineServer({ name: 'served', version: '1' })).resource('a://b', { name: 'b' }, () => ''));`,
  );
  await tenon('generate', 'server', 'tools.ts');
  const served = ['--', process.execPath, '--import', 'tsx', 'served.ts'];
  expect(await tenon('check', '--record', 'said.jsonl', ...served)).not.toContain('has no description');

  expect(await tenon('list', ...served)).toContain('a://b');

  write('mcp.json', JSON.stringify({ mcpServers: { up: { command: served[1], args: served.slice(2) } } }));
  const gateway = ['--', process.execPath, 'dist/cli.js', 'serve', '--config', 'mcp.json', '--wait', '60'];
  expect(await tenon('call', 'up_data', ...gateway)).toContain('apples');

  const said = readFileSync(join(folder, 'said.jsonl'), 'utf8').trim().split('\n');
  const { result } = said.map((line) => JSON.parse(line)).find((message) => message.result?.tools);
  const withOutput = result.tools.filter((each: object) => 'returns' in each);
  expect(withOutput).toMatchObject([{ name: 'data', summary: 'Counts.' }]);

  write('saved.json', JSON.stringify(result));
  await tenon('generate', 'client', '--from', 'saved.json', '--out', 'saved.ts');
  await tenon('generate', 'client', '--out', 'saved.ts', '--check', ...served);
  expect(readFileSync(join(folder, 'saved.ts'), 'utf8')).toContain('count: number');
});
