import { quietContext } from 'tenon-mcp';
import type { OpenApiOptions } from 'tenon-mcp/openapi';
import { expect, test } from 'vitest';
import { bodyOf, mockApi, oneOperation, serve, textOf } from './support.js';

const key = 'k3y/with+marks&more==';
const parameter = (name: string, place: string, rest: object = {}) => ({ name, in: place, schema: {}, ...rest });
const offered = async (parameters: object[], options: OpenApiOptions = {}) => {
  const { tools, warnings } = await serve(oneOperation({ parameters }), options);
  return { names: Object.keys(tools[0]?.inputSchema.properties ?? {}), warnings };
};

test.each([
  ['JSON of .NET', 'k3y/with\\u002Bmarks\\u0026more=='],
  ['JSON of Gson', 'k3y/with+marks\\u0026more\\u003d\\u003d'],
  ['HTML', 'k3y&#x2F;with&#43;marks&amp;more=='],
  ['a URL in lower case', encodeURIComponent(key).toLowerCase()],
  ['a URL within a URL', encodeURIComponent(encodeURIComponent(key))],
])('a key is hidden as spelt in %s', async (_, spelt) => {
  for (const options of [{ query: { key } }, { headers: { authorization: `Token token="${key}", v=1` } }]) {
    const { call } = await serve(oneOperation({}), options, (response) => response.writeHead(401).end(`(${spelt})`));
    expect(textOf(await call())).toBe('HTTP 401 Unauthorized\n([hidden])');
  }
});

test('a long token is hidden', async () => {
  const token = 'aB3-x_9.'.repeat(1_000);
  const { call } = await serve(oneOperation({}), { headers: { authorization: `Bearer ${token}` } }, (response) =>
    response.writeHead(401).end(`${token} has expired`),
  );
  expect(textOf(await call())).toBe('HTTP 401 Unauthorized\n[hidden] has expired');
});

test('a key is hidden in an answer that misses its output schema', async () => {
  const responses = { 200: { content: { 'application/json': { schema: { type: 'object', required: ['id'] } } } } };
  const { call } = await serve(oneOperation({ responses }), { query: { key }, outputSchemas: true }, (response) =>
    response.end(JSON.stringify({ ok: false, error: `${key} has expired` })),
  );
  expect(await call()).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('"[hidden] has expired"') }],
  });
});

test('a redirect to another origin is not followed if it carries the key inside a URL to return to', async () => {
  const other = await mockApi();
  const { call } = await serve(oneOperation({}, { method: 'get' }), { query: { key } }, (response, { url }) =>
    response.writeHead(302, { location: `${other.url}/login?next=${encodeURIComponent(url)}` }).end(),
  );
  const shown = textOf(await call());
  expect([shown, other.requests]).toEqual([expect.stringContaining('HTTP 302'), []]);
  expect(shown).not.toContain('k3y');
});

test.each([`session=${key}`, `Basic ${btoa(`ada:${key}`)}`])(
  "the caller's token is not passed on in %s",
  async (value) => {
    const { server, requests } = await serve(oneOperation({}), { headers: () => ({ 'x-auth': value }), onError() {} });
    const result = await server.callTool('run', {}, quietContext({ headers: { authorization: `Bearer ${key}` } }));
    expect([result.isError, requests]).toEqual([true, []]);
  },
);

test('a parameter that reads as a credential is no argument, and one that only sounds like it is', async () => {
  const { names } = await offered([
    parameter('X-API-Key', 'header'),
    parameter('access_token', 'query'),
    parameter('token', 'header', { description: 'Authentication token. Requires scope: `chat:write`' }),
    parameter('token', 'query', { description: 'The token of the next page.' }),
    parameter('page_token', 'query'),
    parameter('api_key_id', 'query'),
    parameter('Idempotency-Key', 'header'),
  ]);
  expect(names).toEqual(['token', 'page_token', 'api_key_id', 'Idempotency-Key']);
});

test('a required one goes once an option can give it, and until then is warned of', async () => {
  const parameters = [parameter('X-API-Key', 'header', { required: true })];
  const gone = { names: [], warnings: [] };
  expect(await offered(parameters, { headers: () => ({ 'x-api-key': key }) })).toEqual(gone);
  expect(await offered(parameters, { headers: { 'x-api-key': undefined } })).toEqual(gone);
  expect(await offered(parameters, { headers: { authorization: key } })).toEqual({
    names: ['X-API-Key'],
    warnings: [expect.stringContaining('"X-API-Key" reads as a credential')],
  });
});

test('a fixed one is sent, and a cookie that the options give is no argument', async () => {
  const parameters = [parameter('api_key', 'query'), parameter('sid', 'cookie', { required: true })];
  const { send } = await serve(oneOperation({ parameters }), {
    headers: { cookie: 'sid=1' },
    adjust: () => ({ fixed: { api_key: 'a' } }),
  });
  expect(await send()).toMatchObject({ url: '/run?api_key=a', headers: { cookie: 'sid=1' } });
});

test('an argument starts no cookie, and stands in for no parameter of another case or of the path', async () => {
  const parameters = [
    parameter('c', 'cookie', { allowReserved: true }),
    parameter('filter', 'query'),
    parameter('owner', 'query'),
  ];
  const { send, call } = await serve(oneOperation({ parameters }, { path: '/run?action=list' }));
  expect((await send({ c: 'a;admin' })).headers.cookie).toBe('c=a%3Badmin');
  for (const filter of [{ OWNER: 1 }, { action: 'delete' }])
    expect(textOf(await call({ filter }))).toContain('which is another parameter');
});

test('a body that is no object is not replaced by its fixed members', async () => {
  const { call, requests } = await serve(oneOperation(bodyOf({})), { adjust: () => ({ fixed: { body: { a: 1 } } }) });
  expect([textOf(await call({ body: [1] })), requests]).toEqual([expect.stringContaining('must be an object'), []]);
});

test('no other spelling of a fixed member is sent, unless the document declares it', async () => {
  const body = bodyOf({ type: 'object', properties: { N: { type: 'integer' } } });
  const fixed = { body: { ownerId: 'ann', isAdmin: undefined, n: 1 } };
  const { call, requests } = await serve(oneOperation(body), { adjust: () => ({ fixed }) });
  await call({ body: { ownerId: 'x', OwnerID: 'root', is_admin: true, iſAdmin: true, N: 2, other: 3 } });
  expect(requests.map(({ body }) => JSON.parse(`${body}`))).toEqual([{ ownerId: 'ann', n: 1, N: 2, other: 3 }]);
});
