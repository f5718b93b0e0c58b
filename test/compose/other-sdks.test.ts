import { McpError } from 'tenon-mcp';
import { proxy } from 'tenon-mcp/compose';
import { expect, test, vi } from 'vitest';
import { testServer } from '../support/server.js';
import { clientOf, textOf } from './support.js';

test('an integer that parsing may have rounded never reaches an upstream, but a large number does', async () => {
  const called = vi.fn();
  const input = { type: 'object', properties: { id: { type: 'integer' }, mass: { type: 'number' } } } as const;
  const upstream = testServer().server.tool('erase', { input }, () => 'Erased');
  upstream.use('tools/call', (request, _, next) => {
    called(request.params.arguments);
    return next();
  });
  const client = await clientOf(testServer().server.mount('', proxy(await clientOf(upstream))));
  const refused = await client.callTool('erase', { id: 2 ** 60 });
  expect([refused.isError, textOf(refused)]).toEqual([true, expect.stringContaining('Invalid arguments: /id')]);
  expect(textOf(await client.callTool('erase', { id: 1, mass: 6e24 }))).toBe('Erased');
  expect(called.mock.calls).toEqual([[{ id: 1, mass: 6e24 }]]);
});

test.each([0, -32000, -32603])('an upstream that gives %i for any failed read hides no later mount', async (code) => {
  const first = testServer().server.resource('a://fixed', { name: 'fixed' }, () => '');
  first.resource('a://notes/{id}', { name: 'note' }, () => '');
  first.use('resources/read', () => {
    throw new McpError(code, 'Unsupported');
  });
  const second = testServer().server.resource('{scheme}://{+rest}', { name: 'any' }, () => 'Second');
  const gateway = testServer().server.mount(
    'z',
    proxy(await clientOf(testServer().server.resource('z://', { name: 'z' }, () => ''))),
  );
  gateway.mount('a', proxy(await clientOf(first)));
  const client = await clientOf(gateway);
  for (const each of [client, await clientOf(gateway, { protocolVersion: '2025-11-25' })])
    await expect(each.readResource('b://doc')).rejects.toMatchObject({ code, message: 'Unsupported' });
  gateway.mount('b', second);
  expect((await client.readResource('b://doc')).contents).toMatchObject([{ text: 'Second' }]);
  for (const own of ['a://fixed', 'a://notes/1'])
    await expect(client.readResource(own)).rejects.toMatchObject({ code });
});
