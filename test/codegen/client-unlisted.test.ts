import { defineServer } from 'tenon-mcp';
import { connect } from 'tenon-mcp/client';
import { legacyRevisions } from 'tenon-mcp/protocol';
import { expect, test, vi } from 'vitest';
import * as z from 'zod';
import { done, type Exchange, failure, listing, mocked, tool } from '../client/mock.js';
import { scratchFolder } from '../support/tenon.js';
import { clientOf } from './client-support.js';

const folder = scratchFolder();
const outputSchema = { type: 'object', properties: { total: { type: 'number' } }, required: ['total'] };
const typed = tool('t', { outputSchema });
const { validator } = await clientOf(folder, [
  typed,
  tool('plain'),
  tool('word', { outputSchema: { type: 'string' } }),
]);
const echo = ({ params }: Exchange) => ({ ...done, ...params.arguments });

test.each([
  ['has lost its output schema', listing(tool('t'))],
  ['is no longer listed', listing()],
  ['cannot be listed', ({ fail }: Exchange) => fail(-32603)],
  ['loses its schema in the fresh listing', ({ turn }: Exchange) => listing(turn ? tool('t') : typed)],
])('a generated validator holds a tool that %s', async (_, list) => {
  const { client } = await mocked({ 'tools/list': list, 'tools/call': echo }, { validator });
  const wrong = { structuredContent: { total: 'x' } };
  await expect(client.callTool('t', wrong)).rejects.toMatchObject(failure('invalid', 'must be number'));
  await expect(client.callTool('t')).rejects.toMatchObject(failure('invalid', 'is required'));
  for (const result of [{ structuredContent: { total: 1 } }, { ...wrong, isError: true }])
    expect(await client.callTool('t', result)).toMatchObject(result);
});

test('a tool with no output schema on either side is not checked', async () => {
  const { client } = await mocked({ 'tools/list': listing(tool('plain'), tool('newer')) }, { validator });
  for (const name of ['plain', 'newer']) expect(await client.callTool(name)).toEqual(done);
});

test("a program's own validator gets only the schemas that are listed", async () => {
  const own = vi.fn();
  await (await mocked({}, { validator: own })).client.callTool('t');
  expect(own).not.toHaveBeenCalled();
});

test.each(legacyRevisions)('valid results pass under %s, which leaves schemas out', async (protocolVersion) => {
  const server = defineServer({ name: 's', version: '1' })
    .tool('t', { output: z.object({ total: z.number() }) }, () => ({ total: 1 }))
    .tool('word', { output: z.string() }, () => 'oak');
  await using client = await connect(server, { protocolVersion, validator, strict: true });
  expect((await client.callTool('t')).structuredContent).toEqual({ total: 1 });
  expect((await client.callTool('word')).structuredContent).toBe('oak');
});
