import { anthropicTools } from 'tenon-mcp/models';
import { expect, test } from 'vitest';
import { listing, mocked, tool } from '../client/mock.js';
import { scripted } from '../legacy/scripted-server.js';

const tools = ['required', 'optional'].map((name) => tool(name, { execution: { taskSupport: name } }));

test('a tool that runs only as an experimental task of 2025-11-25 is neither offered nor called', async () => {
  const { client, heard } = await scripted({
    'tools/list': ({ message: { id } }) => Response.json({ jsonrpc: '2.0', id, result: { tools } }),
  });
  const box = await anthropicTools(client);
  expect(box.tools.map(({ name }) => name)).toEqual(['optional']);
  const answer = await box.run({ type: 'tool_use', id: '1', name: 'required', input: {} });
  expect([JSON.stringify(answer), heard('tools/call')]).toEqual([expect.stringContaining('no tool named'), []]);
});

test('the same member hides nothing in a revision that does not define it', async () => {
  const { client } = await mocked({ 'tools/list': listing(...tools) });
  expect((await anthropicTools(client)).tools).toHaveLength(2);
});
