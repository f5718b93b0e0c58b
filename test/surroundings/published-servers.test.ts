/** Habits of servers that other people publish. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineServer } from 'tenon-mcp';
import type { Transport } from 'tenon-mcp/client';
import { proxy, searchable } from 'tenon-mcp/compose';
import { expect, test } from 'vitest';
import { start } from '../cli/support.js';
import { complete, connected, discovery, listing, mockServer, tool } from '../client/mock.js';
import { scripted } from '../legacy/scripted-server.js';
import { formsOf } from '../models/support.js';
import { root } from '../support/installed.js';
import { toolCall } from '../support/messages.js';
import { resultOf } from '../support/server.js';
import { scratchFolder, tenon, withTsx } from '../support/tenon.js';

const folder = scratchFolder();
const gateway = () => defineServer({ name: 'gateway', version: '1' });

test.each([
  ['leads straight to the handshake', 600_000],
  ['is not taken for that of the handshake, after a slow start', 1],
])('a refusal of discovery under a made-up id %s', async (_, probeMs) => {
  const unread: string[] = [];
  const result = { protocolVersion: '2025-06-18', capabilities: {}, serverInfo: { name: 'old', version: '1' } };
  const transport: Transport = {
    open: ({ onMessage }) => ({
      send(text) {
        if (unread.push(text) === 1 && probeMs === 1 && JSON.parse(text).id === 1) return;
        for (const { id, method } of unread.splice(0).map((each) => JSON.parse(each))) {
          if (method === 'initialize') onMessage({ jsonrpc: '2.0', id, result });
          else if (id) onMessage({ jsonrpc: '2.0', id: -32603, error: { code: -32603, message: 'Unknown' } });
        }
      },
      close() {},
    }),
  };
  const { client } = await connected(transport, { limits: { probeMs } });
  expect(client.protocolVersion).toBe('2025-06-18');
});

test('a model is spared the definitions that nothing refers to', async () => {
  const used = {
    page: { items: { $ref: '#/$defs/block/properties/id' } },
    block: { properties: { id: {}, color: { $ref: '#/$defs/color' } } },
    color: {},
  };
  const inputSchema = {
    type: 'object',
    properties: { page: { $ref: '#/$defs/page' } },
    $defs: { ...used, user: { items: { $ref: '#/$defs/user' } } },
  };
  expect((await formsOf(inputSchema)).plain.$defs).toEqual(used);
  const tools = gateway().tool('page', { input: inputSchema as never }, () => '');
  const { client } = await connected(gateway().mount('', searchable(tools)));
  const { structuredContent } = await client.callTool('search_tools', { query: 'page' });
  expect(structuredContent).toEqual({ tools: [{ name: 'page', inputSchema: { ...inputSchema, $defs: used } }] });
});

test('a proxy neither offers nor starts the experimental tasks of 2025-11-25', async () => {
  const tools = ['required', 'optional'].map((name) => tool(name, { execution: { taskSupport: name } }));
  const { client, heard } = await scripted({
    'tools/list': ({ message: { id } }) => Response.json({ jsonrpc: '2.0', id, result: { tools } }),
  });
  const server = gateway().mount('', proxy(client));
  expect(await resultOf(server, 'tools/list')).toMatchObject({ tools: [{ name: 'optional' }] });
  await resultOf(server, 'tools/call', { name: 'optional', task: { ttl: 60_000 } });
  expect(heard('tools/call')[0]?.message.params).not.toHaveProperty('task');
});

test("serve --config says what is wrong with a server's result", async () => {
  const { url } = await mockServer({ 'tools/call': { ...complete, content: [{ type: 'error' }] } });
  const file = join(folder, 'mcp.json');
  writeFileSync(file, JSON.stringify({ mcpServers: { up: { url, headers: { authorization: 'Bearer oak' } } } }));
  const command = [process.execPath, ...withTsx(join(root, 'src/cli.ts'))];
  const { child, sees } = start([...command, 'serve', '--config', file, '--wait', '50']);
  child.stdin.write(`${JSON.stringify(toolCall('up_t'))}\n`);
  const [answer] = await sees(/^\{.*"error".*\}$/m);
  expect(JSON.parse(answer).error.message).toMatch(
    /"up" could not be called or understood .*\/content\/0\/type.* may have run/,
  );
});

test('tenon list shows every alternative of a type, and the members of an argument', async () => {
  const edit = { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] };
  const properties = {
    size: { anyOf: [{ type: 'number' }, { type: 'string', enum: ['NaN'] }] },
    edits: { type: 'array', items: edit },
    last: { $ref: '#/$defs/edit' },
  };
  const { url } = await mockServer({
    'server/discover': { ...discovery, capabilities: { tools: {} } },
    'tools/list': listing({ name: 't', inputSchema: { type: 'object', properties, $defs: { edit } } }),
  });
  const { stdout } = await tenon(['list', url, 't']);
  expect(
    stdout
      .trim()
      .split('\n')
      .slice(3)
      .map((line) => line.split(/ {2,}/)),
  ).toEqual([
    ['size?', '"NaN" | number'],
    ['edits?', 'object[]'],
    ['edits[].text', 'string'],
    ['last?', 'object'],
    ['last.text', 'string'],
  ]);
});
