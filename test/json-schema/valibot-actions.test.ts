import { toStandardJsonSchema } from '@valibot/to-json-schema';
import { connect } from 'tenon-mcp/client';
import * as v from 'valibot';
import { expect, test } from 'vitest';
import { testServer } from '../support/server.js';

const text = v.pipe(v.string(), v.maxLength(9));
const asText = { type: 'string', maxLength: 9 };

test.each([
  ['trim', v.pipe(text, v.trim()), ' a ', 'a', {}],
  ['toLowerCase', v.pipe(text, v.toLowerCase()), 'A', 'a', {}],
  ['transform', v.pipe(text, v.transform(Number)), '5', 5, {}],
  ['brand', v.pipe(text, v.brand('Id')), 'a', 'a', asText],
  [
    'check',
    v.pipe(
      text,
      v.check((given) => given !== 'no'),
    ),
    'a',
    'a',
    asText,
  ],
  ['a pattern with flags', v.pipe(text, v.regex(/^a$/i)), 'A', 'A', asText],
])('%s is applied, and what is published takes the values', async (_, member, sent, parsed, asOutput) => {
  const schema = toStandardJsonSchema(v.object({ a: member }));
  const { server } = testServer();
  server
    .tool('in', { input: schema }, (args) => JSON.stringify(args))
    .tool('out', { output: schema }, () => ({ a: sent }));
  await using client = await connect(server, { strict: true, trustSchemas: true });
  const [taking, giving] = await client.listTools();
  expect([taking?.inputSchema.properties, giving?.outputSchema?.properties]).toEqual([{ a: asText }, { a: asOutput }]);
  expect((await client.callTool('in', { a: sent })).content).toMatchObject([{ text: JSON.stringify({ a: parsed }) }]);
  expect((await client.callTool('out')).structuredContent).toEqual({ a: parsed });
});

test('a check that is not published still refuses, and a type that JSON lacks is still a mistake', async () => {
  const even = v.pipe(
    v.number(),
    v.check((n) => n % 2 === 0, 'Must be even'),
  );
  const { server } = testServer();
  server.tool('t', { input: toStandardJsonSchema(v.object({ even })) }, () => '');
  expect(JSON.stringify(await server.callTool('t', { even: 1 }))).toContain('Must be even');
  expect(() => server.tool('u', { input: toStandardJsonSchema(v.object({ a: v.symbol() })) }, () => '')).toThrow(
    'symbol',
  );
});

test.each([
  [
    'a variant whose key is transformed',
    v.variant(
      'kind',
      ['a', 'b'].map((kind) => v.object({ kind: v.pipe(v.literal(kind), v.transform(String)) })),
    ),
    { kind: 'a' },
  ],
  [
    'a described member that is transformed away',
    v.object({
      gone: v.pipe(
        v.string(),
        v.description('Secret'),
        v.transform(() => undefined),
      ),
    }),
    { gone: 'a' },
  ],
])('an output with %s fits what is published', async (_, schema, value) => {
  const { server } = testServer();
  server.tool('t', { output: toStandardJsonSchema(schema) }, () => value as never);
  await using client = await connect(server, { strict: true });
  expect((await client.callTool('t')).structuredContent).toEqual(v.parse(schema, value));
});

const optionsBy = (key: (kind: string) => v.GenericSchema) =>
  v.variant('kind', ['a', 'b'].map((kind) => v.object({ kind: key(kind) })) as never);

test.each([
  ['literals', 'oneOf', optionsBy(v.literal)],
  ['lists', 'oneOf', optionsBy((kind) => v.picklist([kind, kind + kind]))],
  ['lists that overlap', 'anyOf', optionsBy((kind) => v.picklist([kind, 'c']))],
  ['optional', 'anyOf', optionsBy((kind) => v.optional(v.literal(kind)))],
  ['converted text', 'anyOf', optionsBy((kind) => v.pipe(v.string(), v.transform(String), v.literal(kind)))],
])('a variant whose keys are %s is published as %s, whatever is beside it', async (_, keyword, shape) => {
  const { server } = testServer();
  server.tool('t', { input: toStandardJsonSchema(v.object({ name: v.pipe(text, v.trim()), shape })) }, () => '');
  await using client = await connect(server);
  const [tool] = await client.listTools();
  expect(Object.keys(Object(tool?.inputSchema.properties).shape)).toEqual([keyword]);
});

test('a member that an output transforms keeps its description', async () => {
  const size = v.pipe(v.string(), v.description('In bytes'), v.transform(Number));
  const { server } = testServer();
  server.tool('t', { output: toStandardJsonSchema(v.object({ size })) }, () => ({ size: '1' }));
  await using client = await connect(server);
  expect((await client.listTools())[0]?.outputSchema?.properties).toEqual({ size: { description: 'In bytes' } });
});
