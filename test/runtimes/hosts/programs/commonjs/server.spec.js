/** Run by Jest with no configuration, so in a realm of its own, and with neither `import()` nor ES modules. */
const { createHmac } = require('node:crypto');
const { once } = require('node:events');
const { mkdtempSync, writeFileSync } = require('node:fs');
const { createServer } = require('node:http');
const { defineServer } = require('tenon-mcp');
const { bearer } = require('tenon-mcp/auth');
const { connect } = require('tenon-mcp/client');
const { createNodeHandler } = require('tenon-mcp/node');
const { clientCredentials, oauth } = require('tenon-mcp/oauth');
const { fromOpenApi } = require('tenon-mcp/openapi');
const { tasks } = require('tenon-mcp/tasks');
const { clientTasks } = require('tenon-mcp/tasks/client');
const { testClient } = require('tenon-mcp/testing');
const z = require('zod');

const form = { message: 'Sure?', schema: z.object({ ok: z.boolean() }) };
const shop = (options) =>
  defineServer({ name: 'shop', version: '1.0.0', extensions: [tasks({ pollIntervalMs: 10 })], ...options })
    .tool('add', { input: { type: 'object', properties: { a: { type: 'number' } } } }, ({ a }) => String(a + 1))
    .tool('slow', { input: z.object({ a: z.string().refine(async (a) => a !== 'bad') }) }, ({ a }) => a)
    .tool('whoami', {}, (_, ctx) => ctx.subject)
    .tool('confirm', { replay: true }, async (_, ctx) => (await ctx.elicit('sure', form)).action)
    .tool('job', { task: 'required' }, (_, ctx) => ctx.startTask().then(() => 'done'))
    .resource('file://bytes', { name: 'bytes' }, () => Buffer.from('oak'));

const textOf = async (called) => (await called).content[0].text;

test.each(require('./entries.json'))('%s loads', (entry) => {
  expect(Object.keys(require(entry))).not.toEqual([]);
});

test.each(['2026-07-28', '2025-06-18'])('testClient speaks %s', async (protocolVersion) => {
  const answers = { elicit: [{ action: 'accept', content: { ok: true } }] };
  const client = await testClient(shop(), { protocolVersion, answers });
  expect(await textOf(client.callTool('add', { a: 1 }))).toBe('2');
  expect(await client.callTool('slow', { a: 'bad' }).catch(() => ({ isError: true }))).toMatchObject({ isError: true });
  expect(await textOf(client.callTool('slow', { a: 'good' }))).toBe('good');
  expect(await textOf(client.callTool('confirm'))).toBe('accept');
  expect((await client.readResource('file://bytes')).contents).toMatchObject([{ blob: 'b2Fr' }]);
  await client.close();
});

test('testClient works under fake timers', async () => {
  jest.useFakeTimers();
  const client = await testClient(shop());
  expect(await textOf(client.callTool('add', { a: 1 }))).toBe('2');
  await client.close();
  jest.useRealTimers();
});

test('a client signs in for a JWT, and follows a task over HTTP', async () => {
  const [issuer, secret] = ['https://login.example.test', 's'.repeat(32)];
  const listener = createServer();
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const audience = `http://127.0.0.1:${listener.address().port}/mcp`;
  const parts = [{ alg: 'HS256' }, { iss: issuer, aud: audience, sub: 'ann', exp: Date.now() / 1000 + 600 }];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  const token = `${signed}.${createHmac('sha256', secret).update(signed).digest('base64url')}`;
  listener.on('request', createNodeHandler(shop({ auth: bearer({ issuer, audience, secret }) })));

  // Stands for the authorization server.
  const fetchLocally = async (target, init) => {
    const { origin, pathname } = new URL(target);
    if (origin !== issuer) return fetch(target, init);
    if (pathname === '/token') return Response.json({ access_token: token, token_type: 'Bearer' });
    return Response.json({ issuer, token_endpoint: `${issuer}/token`, response_types_supported: [] });
  };
  const auth = oauth({ issuer, fetch: fetchLocally, grant: clientCredentials({ id: 'robot', secret: 'hush' }) });
  const client = await connect(audience, { auth, extensions: [clientTasks()] });
  expect(await textOf(client.callTool('whoami'))).toBe('ann');
  expect(await textOf(client.callTool('job'))).toBe('done');
  await client.close();
  listener.close();
});

test('an OpenAPI document is read from a YAML file', async () => {
  const file = `${mkdtempSync('api-')}/pets.yaml`;
  const paths = 'paths: { /pets: { get: { operationId: listPets, responses: { "200": { description: Pets } } } } }';
  writeFileSync(file, `openapi: 3.1.0\ninfo: { title: Pets, version: "1" }\n${paths}\n`);
  const client = await testClient(await fromOpenApi(file, { baseUrl: 'https://pets.example.test' }));
  expect(await client.listTools()).toMatchObject([{ name: 'listPets' }]);
  await client.close();
});
