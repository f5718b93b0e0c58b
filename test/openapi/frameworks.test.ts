/** Documents and answers as web frameworks really write them. */
import { defineServer } from 'tenon-mcp';
import { connect } from 'tenon-mcp/client';
import { createFetchHandler } from 'tenon-mcp/fetch';
import { fromOpenApi } from 'tenon-mcp/openapi';
import { describe, expect, onTestFinished, test } from 'vitest';
import { resultOf } from '../support/server.js';
import { bodyOf, mockApi, oneOperation, type Respond, ref, serve, textOf } from './support.js';

const text = { type: 'string' };
const closed = (properties: object, more = {}) => ({
  type: 'object',
  properties,
  additionalProperties: false,
  ...more,
});

describe('a null in an update', () => {
  const members = { due: text, note: { ...text, nullable: true }, any: {}, owner: { properties: { id: text } } };
  const update = (type?: string, method = 'patch') =>
    serve(oneOperation(bodyOf({ type: 'object', properties: members }, type), { method }));

  test('is named in the result if the document keeps it from being sent', async () => {
    const { call, requests } = await update();
    const result = await call({ body: { due: null, note: null, any: null, owner: { id: null } } });
    expect(JSON.parse(`${requests[0]?.body}`)).toEqual({ note: null, any: null, owner: {} });
    expect(textOf(result)).toMatch(/^HTTP 204.*left out: \/body\/due, \/body\/owner\/id$/s);
    expect(textOf(await call({ body: { note: null } }))).not.toContain('left out');
  });

  test.each<[object, object, boolean]>([
    [{ oneOf: [{ ...text, enum: ['oak'] }, { enum: [null] }] }, { a: null }, false],
    [{ anyOf: [text, {}] }, { a: null }, false],
    [{ enum: ['oak'] }, {}, true],
  ])('is named only if it was left out: %j', async (a, sent, isNamed) => {
    const { call, requests } = await serve(oneOperation(bodyOf({ properties: { a } }), { method: 'patch' }));
    const result = await call({ body: { a: null } });
    expect(JSON.parse(`${requests[0]?.body}`)).toEqual(sent);
    expect(textOf(result).includes('left out')).toBe(isNamed);
  });

  test("leaves the host's locals as they are", async () => {
    const { server, requests } = await serve(oneOperation(bodyOf({ properties: members }), { method: 'patch' }), {
      headers: ({ locals }) => ({ 'x-key': `${(locals as Map<string, string>).get('key')}` }),
    });
    const handler = createFetchHandler(server, { locals: () => new Map([['key', 'oak']]) });
    const client = await connect('http://localhost/mcp', { fetch: (url, init) => handler(new Request(url, init)) });
    onTestFinished(() => client.close());
    expect(textOf(await client.callTool('run', { body: { due: null } }))).toContain('left out');
    expect(requests[0]?.headers['x-key']).toBe('oak');
  });

  test('is named through a mount and later middleware', async () => {
    const { server } = await update();
    server.use((_, __, next) => next({ later: true }, { signal: new AbortController().signal }));
    const outer = defineServer({ name: 'outer', version: '1' }).mount('', server);
    const result = await resultOf(outer, 'tools/call', { name: 'run', arguments: { body: { due: null } } });
    expect(JSON.stringify(result)).toContain('left out: /body/due');
  });

  test('is not named for a branch of a union that the body is not', async () => {
    const body = { anyOf: [{ properties: { a: text }, required: ['kind'] }, { properties: { b: text } }] };
    const { call } = await serve(oneOperation(bodyOf(body), { method: 'patch' }));
    expect(textOf(await call({ body: { a: null } }))).toBe('HTTP 204 No Content');
  });

  test('is always named for a form, and never for a POST, which has nothing to clear', async () => {
    const form = await update('application/x-www-form-urlencoded');
    expect(textOf(await form.call({ body: { note: null } }))).toMatch(/left out: \/body\/note$/);
    const post = await update(undefined, 'post');
    expect(textOf(await post.call({ body: { due: null } }))).not.toContain('left out');
  });
});

test('a list of files in Swagger 2.0 is sent as parts', async () => {
  const { send } = await serve({
    swagger: '2.0',
    consumes: ['application/x-www-form-urlencoded', 'multipart/form-data'],
    paths: {
      '/run': {
        post: {
          operationId: 'run',
          parameters: [{ in: 'formData', name: 'f', type: 'array', items: { type: 'file' } }],
        },
      },
    },
  });
  const { body, headers } = await send({ body: { f: ['data:text/plain;name=a.txt;base64,YQ==', 'Yg=='] } });
  const form = await new Response(`${body}`, { headers: { 'content-type': `${headers['content-type']}` } }).formData();
  expect(await Promise.all(form.getAll('f').map((file) => (file as File).text()))).toEqual(['a', 'b']);
});

test.each<[string, Respond, RegExp]>([
  ['outlasts the time', (response) => response.write('data: one\n\n'), /^The request timed out[^\n]*\)\.\n/],
  ['breaks', (response) => response.write('data: one\n\n', () => setTimeout(() => response.destroy(), 50)), /failed/],
])('a stream that %s gives what had arrived', async (_, respond, cause) => {
  const { call } = await serve(oneOperation({}, { method: 'get' }), { limits: { requestMs: 1000 } }, respond);
  const result = await call();
  expect(result.isError).toBe(true);
  expect(textOf(result)).toMatch(cause);
  expect(textOf(result)).toContain('data: one');
});

test('headers that page a list are shown, and no others', async () => {
  const paging = { 'x-next-cursor': 'abc', 'x-total-count': '57', 'x-ms-continuation': 'c', 'content-range': '0-1/57' };
  const { call } = await serve(oneOperation({}), {}, (response) =>
    response
      .writeHead(200, { ...paging, 'x-nextjs-cache': 'HIT', 'x-total-time': '3', 'set-cookie': 'a=b' })
      .end('[1]'),
  );
  const lines = Object.entries(paging).map(([name, value]) => `${name}: ${value}`);
  expect(textOf(await call()).split('\n')).toEqual(['[1]', ...lines.sort()]);
});

test('JSON that is labelled with a range is read as JSON', async () => {
  const { call } = await serve(oneOperation({}), {}, (response) =>
    response.writeHead(200, { 'content-type': '*' }).end('{"id":7}'),
  );
  expect((await call()).structuredContent).toEqual({ id: 7 });
});

test('a range of JSON types still says that the answer is JSON, and its charset', async () => {
  const { call } = await serve(oneOperation({}), {}, (response) =>
    response.writeHead(200, { 'content-type': 'application/*+json; charset=latin1' }).end('"é"', 'latin1'),
  );
  expect((await call()).structuredContent).toBe('é');
});

test.each([
  ['object', {}, 'application/merge-patch+json'],
  ['array', [], 'application/json-patch+json'],
])('a patch whose one schema is an %s goes in a type that can hold it', async (type, body, sent) => {
  const media = { schema: { type } };
  const content = { 'application/json-patch+json': media, 'application/merge-patch+json': media };
  const { send } = await serve(oneOperation({ requestBody: { content } }, { method: 'patch' }));
  expect((await send({ body })).headers['content-type']).toBe(sent);
});

test('a cookie is escaped only if it must be', async () => {
  const { send } = await serve(oneOperation({ parameters: [{ name: 'sid', in: 'cookie', schema: text }] }));
  expect((await send({ sid: 'YWJj+/==' })).headers.cookie).toBe('sid=YWJj+/==');
  expect((await send({ sid: 'a+b c' })).headers.cookie).toBe('sid=a%2Bb%20c');
  expect((await send({ sid: '%2B' })).headers.cookie).toBe('sid=%252B');
});

describe('inheritance from a closed object', () => {
  const schemas = {
    Base: closed({ id: text }, { required: ['id'] }),
    Heir: closed({ size: text }, { allOf: [ref('Base')] }),
    Both: { allOf: [ref('Base'), closed({ size: text })] },
    Same: { allOf: [ref('Base'), { required: ['id'] }] },
  };
  const accepts = async (schema: object, value: object) =>
    (await serve(oneOperation(bodyOf(schema), { schemas }))).accepts(value);

  test.each(['Heir', 'Both'])('takes the members of every part, and checks them: %s', async (name) => {
    expect(await accepts(ref(name), { id: 'a', size: 'b' })).toBe(true);
    expect(await accepts(ref(name), { size: 'b' })).toBe(false);
    expect(await accepts({ oneOf: [ref('Base'), ref(name)] }, { id: 'a' })).toBe(true);
  });

  test('leaves the object closed where it stands alone, or gains no member', async () => {
    const pair = { properties: { heir: ref('Heir'), base: ref('Base') } };
    expect(await accepts(pair, { heir: { id: 'a', size: 'b' }, base: { id: 'a' } })).toBe(true);
    expect(await accepts(pair, { base: { id: 'a', size: 'b' } })).toBe(false);
    expect(await accepts(ref('Same'), { id: 'a', size: 'b' })).toBe(false);
  });
});

test.each<[object, unknown, boolean]>([
  [{ ...text, pattern: '^[a-z]+$/i' }, 'Oak', true],
  [{ ...text, pattern: '/^[a-z]+$/gi' }, 'Oak', true],
  [{ ...text, pattern: '^\\$/usd' }, 'Oak', false],
  [{ ...text, format: 'int-or-string' }, 8080, true],
  [{ type: 'object', nullable: true, example: 'bob' }, 'bob', true],
  [{ type: 'object', example: '{"a":1}' }, 'bob', false],
  [{ type: 'object', example: 'wood=oak' }, 'bob', false],
  [{ type: 'object', default: '' }, 'bob', false],
  [{ type: 'object', example: 'string', allOf: [{ properties: { id: text } }] }, 'bob', false],
])('%j is read as its generator meant it', async (member, value, isTaken) => {
  const { accepts } = await serve(oneOperation(bodyOf({ properties: { member } })));
  expect(await accepts({ member: value })).toBe(isTaken);
});

describe('a document behind a sign-in', () => {
  const headers = { 'x-key': 'a-secret' };
  const document = JSON.stringify(oneOperation({}));
  const page = { 'content-type': 'text/html' };
  const guarded =
    (refuse: Respond): Respond =>
    (response, request) => {
      if (request.url === '/login') return response.writeHead(200, page).end('<!DOCTYPE html>\n<html>');
      return request.headers['x-key'] ? response.end(document) : refuse(response, request);
    };

  test.each<[string, Respond, string]>([
    ['a 401', (response) => response.writeHead(401).end(), 'answered 401'],
    ['a page', (response) => response.writeHead(302, { location: '/login' }).end(), 'a web page'],
  ])('is read after %s with the headers, if it is on the origin of baseUrl', async (_, refuse, cause) => {
    const [{ url, requests }, other] = await Promise.all([mockApi(guarded(refuse)), mockApi()]);
    const failure = new RegExp(`${cause}.*baseUrl on the same origin`);
    await expect(fromOpenApi(`${url}/spec`, { headers })).rejects.toThrow(failure);
    await expect(fromOpenApi(`${url}/spec`, { headers, baseUrl: other.url })).rejects.toThrow(failure);
    expect(JSON.stringify(requests)).not.toContain('a-secret');
    expect((await serve(`${url}/spec`, { headers, baseUrl: `${url}/api` })).tools).toHaveLength(1);
  });

  test('does not take the headers along a redirect, and may be JSON that is labelled as a page', async () => {
    const other = await mockApi((response) => response.writeHead(200, page).end(document));
    const { url } = await mockApi((response) => response.writeHead(302, { location: other.url }).end());
    expect((await serve(`${url}/spec`, { headers, baseUrl: url })).tools).toHaveLength(1);
    expect(JSON.stringify(other.requests)).not.toContain('a-secret');
  });
});
