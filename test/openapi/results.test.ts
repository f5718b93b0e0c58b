import type { OutgoingHttpHeaders } from 'node:http';
import fc from 'fast-check';
import type { OpenApiOptions } from 'tenon-mcp/openapi';
import { describe, expect, test } from 'vitest';
import { gate } from '../support/server.js';
import { oneOperation, serve, textOf } from './support.js';

const json = { 'content-type': 'application/json' };
const answering = (schema: object, more = {}) =>
  oneOperation({ responses: { 200: { content: { 'application/json': { schema } } }, ...more } });

async function resultOf(
  status: number,
  headers: OutgoingHttpHeaders,
  body?: string | Buffer,
  options?: OpenApiOptions,
  document = oneOperation({}),
) {
  return (await serve(document, options, (response) => response.writeHead(status, headers).end(body))).call();
}

test('JSON comes as a value and as the text that was sent, and no integer is rounded', async () => {
  const body = '{"id": 9007199254740993, "price": 1.10, "note": "9007199254740993 \\" 1", "small": [-5]}';
  expect(await resultOf(200, { 'content-type': 'application/hal+json; charset=utf-8' }, body)).toMatchObject({
    content: [{ type: 'text', text: body }],
    structuredContent: { id: '9007199254740993', price: 1.1, note: '9007199254740993 " 1', small: [-5] },
  });
});

test('any other JSON arrives unchanged', async () => {
  let value: unknown;
  const { call } = await serve(oneOperation({}), {}, (response) =>
    response.writeHead(200, json).end(JSON.stringify(value)),
  );
  const property = fc.asyncProperty(
    fc.jsonValue().filter((each) => !/[:,[]-?\d{16,}[,\]}]/.test(JSON.stringify([each]))),
    async (generated) => {
      value = [generated, '12345678901234567890'];
      expect(JSON.stringify((await call()).structuredContent)).toBe(JSON.stringify(value));
    },
  );
  await fc.assert(property, { seed: 16, numRuns: 50 });
});

test.each([
  ['image/png', { type: 'image', mimeType: 'image/png', data: '/wA=' }],
  ['audio/wav', { type: 'audio', mimeType: 'audio/wav', data: '/wA=' }],
  [
    'application/pdf',
    { type: 'resource', resource: { mimeType: 'application/pdf', blob: '/wA=', uri: expect.stringMatching(/\/run$/) } },
  ],
  ['text/csv; charset=iso-8859-1', { type: 'text', text: 'ÿ\0' }],
])('%s comes as its own kind of content', async (type, block) => {
  expect(
    (await resultOf(200, { 'content-type': type }, Buffer.from([255, 0]), { query: { key: 'hunter2' } })).content,
  ).toEqual([block]);
});

test('broken or very deep JSON is text, and an empty answer tells its status', async () => {
  for (const body of ['{"a":', '['.repeat(500) + ']'.repeat(500)]) {
    const result = await resultOf(200, json, body);
    expect([textOf(result), result.structuredContent, result.isError]).toEqual([body, undefined, undefined]);
  }
  expect(textOf(await resultOf(201, { location: '/planks/7' }))).toBe('HTTP 201 Created\nLocation: /planks/7');
});

test("a failure is an error with the status and the API's message", async () => {
  expect(await resultOf(429, { ...json, 'retry-after': '30' }, '{"message":"Slow down"}')).toMatchObject({
    isError: true,
    content: [{ text: 'HTTP 429 Too Many Requests\nRetry-After: 30\n{"message":"Slow down"}' }],
  });
  expect(textOf(await resultOf(502, { 'content-type': 'text/html' }, 'x'.repeat(50_000)))).toMatch(
    /^HTTP 502 Bad Gateway\nx{1,4000}\n\[The message is cut/,
  );
});

test('the next page is shown', async () => {
  const link = '</run?page=1>; rel="prev", </run?page=3&ids=1,2>; title="more"; rel="next last"';
  const { content, structuredContent } = await resultOf(200, { ...json, link }, '[1]');
  expect(structuredContent).toEqual([1]);
  expect(content).toMatchObject([
    { text: '[1]' },
    { text: expect.stringMatching(/^Next page: http:.*\/run\?page=3&ids=1,2$/) },
  ]);
});

test('a long response is cut without being read whole, and says so', async () => {
  const closed = gate();
  const { call } = await serve(oneOperation({}), { limits: { responseBytes: 1_001 } }, (response) =>
    response
      .writeHead(200, json)
      .on('close', closed.open)
      .write(`["${'é'.repeat(5_000)}`),
  );
  const result = await call();
  expect(result.content).toMatchObject([
    { text: `["${'é'.repeat(499)}` },
    { text: expect.stringContaining('over 1001 bytes') },
  ]);
  expect(result.structuredContent).toBeUndefined();
  await closed.opened;
  const picture = await resultOf(200, { 'content-type': 'image/png' }, Buffer.alloc(11), {
    limits: { responseBytes: 10 },
  });
  expect(picture.content).toEqual([{ type: 'text', text: expect.stringContaining('limits.responseBytes') }]);
});

describe('output schemas', () => {
  const properties = { id: { type: 'integer' }, made: { type: 'string', format: 'date' }, pin: { writeOnly: true } };
  const document = answering({ allOf: [{ properties }, { required: ['id', 'pin'] }] });
  const on = { outputSchemas: true };

  test('are published on request, where every success is JSON', async () => {
    const outputOf = async (source: object, options = {}) => (await serve(source, options)).tools[0]?.outputSchema;
    expect(await outputOf(document)).toBeUndefined();
    expect(await outputOf(answering({ type: 'object' }, { 204: {} }), on)).toBeUndefined();
    expect(await outputOf(document, on)).toEqual({
      type: 'object',
      properties: {},
      allOf: [
        {
          properties: {
            id: { type: ['integer', 'string', 'null'], pattern: expect.any(String) },
            made: { type: ['string', 'null'] },
          },
        },
        { required: ['id'] },
      ],
    });
  });

  test('pass an answer that fits, and show one that has drifted', async () => {
    expect((await resultOf(200, json, '{"id":1}', on, document)).structuredContent).toEqual({ id: 1 });
    const drifted = await resultOf(200, json, '{"id":"one"}', on, document);
    expect(drifted.isError).toBe(true);
    expect(textOf(drifted)).toMatch(/^The call succeeded, but .*\/id.*\n\{"id":"one"\}$/s);
  });
});
