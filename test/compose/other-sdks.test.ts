import { setTimeout as sleep } from 'node:timers/promises';
import { McpError } from 'tenon-mcp';
import type { ClientOptions } from 'tenon-mcp/client';
import { proxy } from 'tenon-mcp/compose';
import { expect, test, vi } from 'vitest';
import { testServer } from '../support/server.js';
import { clientOf, loggingServer, textOf } from './support.js';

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

test.each([-32000, -32603])('an upstream that gives %i for any failed read hides no later mount', async (code) => {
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

/** A gateway to an older upstream that fails every read and prompt with `error`, and then to a later mount. */
async function gatewayTo(error: McpError, options?: ClientOptions) {
  const upstream = testServer()
    .server.resource('a://doc', { name: 'doc' }, () => '')
    .prompt('p', {}, () => '');
  upstream.use(({ method }, _, next) => {
    if (method === 'resources/read' || method === 'prompts/get') throw error;
    return next();
  });
  const { server, warnings } = loggingServer();
  server.mount('', proxy(await clientOf(upstream, { protocolVersion: '2025-11-25' })), { optional: true });
  server.mount(
    'b',
    testServer().server.resource('b://doc', { name: 'doc' }, () => 'Later'),
  );
  return { client: await clientOf(server, options), warnings };
}

test.each([0, -32600, -32601])('a read that an upstream refuses with %i is a miss, and no outage', async (code) => {
  const { client, warnings } = await gatewayTo(new McpError(code, 'Not mine'));
  expect((await client.readResource('b://doc')).contents).toMatchObject([{ text: 'Later' }]);
  await expect(client.readResource('c://doc')).rejects.toMatchObject({ code: -32602 });
  expect(warnings).toEqual([]);
});

test("a prompt's -32600 reaches the caller as bad params, unless it is for want of scopes", async () => {
  const { client } = await gatewayTo(new McpError(-32600, 'Needs x'));
  await expect(client.getPrompt('p')).rejects.toMatchObject({ code: -32602, message: 'Needs x' });
  const guarded = await gatewayTo(new McpError(-32600, 'Needs a scope', { requiredScopes: ['admin'] }));
  await expect(guarded.client.getPrompt('p')).rejects.toMatchObject({ code: -32603 });
});

test.each([
  ['2025-11-25', { url: {} }, -32042],
  ['2025-11-25', { form: {} }, -32603],
  ['2026-07-28', { url: {} }, -32603],
] as const)('a demand to open a URL reaches a %s caller with %j as %i', async (protocolVersion, elicitation, code) => {
  const demand = new McpError(-32042, 'Sign in', { elicitations: [] });
  const { client } = await gatewayTo(demand, { protocolVersion, capabilities: { elicitation } });
  await expect(client.getPrompt('p')).rejects.toMatchObject({ code });
  expect((await client.readResource('b://doc')).contents).toMatchObject([{ text: 'Later' }]);
});

test.each(['a://doc', 'a://notes/1'])('a read of %s is waited for, though it blocks the lists', async (uri) => {
  let reading: Promise<string> | undefined;
  const read = () => {
    reading = sleep(1_500, 'Slow');
    return reading;
  };
  const upstream = testServer().server.resource('a://doc', { name: 'doc' }, read);
  upstream.resource('a://notes/{id}', { name: 'note' }, read).use(async (_, __, next) => {
    await reading;
    return next();
  });
  const source = proxy(await clientOf(upstream, { cache: false }));
  const client = await clientOf(testServer().server.mount('', source, { optional: true, waitMs: 500 }));
  await Promise.all([client.listResources(), client.listResourceTemplates()]);
  expect((await client.readResource(uri)).contents).toMatchObject([{ text: 'Slow' }]);
});

test("a hung upstream's template does not hide a later mount's resource", async () => {
  const hang = { isOn: false };
  const upstream = testServer().server.resource('a://{+any}', { name: 'any' }, () => 'First');
  upstream.use((_, __, next) => (hang.isOn ? new Promise<never>(() => {}) : next()));
  const later = testServer().server.resource('a://doc', { name: 'doc' }, () => 'Later');
  const source = proxy(await clientOf(upstream, { cache: false }));
  const client = await clientOf(
    testServer().server.mount('', source, { optional: true, waitMs: 500 }).mount('', later),
  );
  await client.listResourceTemplates();
  hang.isOn = true;
  expect((await client.readResource('a://doc')).contents).toMatchObject([{ text: 'Later' }]);
});

test("a tool's or a listed resource's -32600 stays masked", async () => {
  const refuse = () => {
    throw new McpError(-32600, 'The key has expired');
  };
  const upstream = testServer().server.tool('t', {}, refuse).resource('a://doc', { name: 'doc' }, refuse);
  const client = await clientOf(testServer().server.mount('', proxy(await clientOf(upstream))));
  for (const request of [() => client.callTool('t'), () => client.readResource('a://doc')])
    await expect(request()).rejects.toMatchObject({ code: -32603, message: 'Internal error' });
});
