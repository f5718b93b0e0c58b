/** What llama.cpp, Ollama and their like take and give, though they speak OpenAI's or Anthropic's API. */
import type { Client } from 'tenon-mcp/client';
import { anthropicTools, openAiChatTools, openAiResponsesTools } from 'tenon-mcp/models';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import * as z from 'zod';
import { notes } from './server.js';
import { expectStrict, fits, formsOf, type Json } from './support.js';

const text = { type: 'string' };
const clientOf = (inputSchema: Json, result?: unknown) =>
  ({ listTools: async () => [{ name: 't', inputSchema }], callTool: async () => result }) as unknown as Client;

describe('with `grammar`', () => {
  const shown = async (schema: Json, strict = false): Promise<Json> =>
    (await openAiChatTools(clientOf(schema), { grammar: true, strict })).tools[0]?.function;
  const anyValue = { description: 'Any value' };

  test.each<[Json, Json]>([
    [
      { ...text, pattern: '^a\\d', description: 'Id' },
      { ...text, description: 'Id (pattern: ^a\\d)' },
    ],
    [z.toJSONSchema(z.iso.date()), { ...text, format: 'date' }],
    [
      { ...text, minLength: 1, maxLength: 5000 },
      { ...text, minLength: 1, description: '(maxLength: 5000)' },
    ],
    [
      { type: 'integer', minimum: 0, maximum: 2 ** 63 },
      { type: 'integer', minimum: 0 },
    ],
    [true, anyValue],
    [{ const: null }, { enum: [null] }],
    [{ type: 'array' }, { type: 'array', items: anyValue }],
    [
      { type: 'array', prefixItems: [text], items: false },
      { type: 'array', prefixItems: [text], maxItems: 1 },
    ],
    [
      { type: 'array', prefixItems: [text], items: { type: 'number' } },
      { type: 'array', prefixItems: [text], items: anyValue },
    ],
    [
      { type: 'object', properties: { pattern: text }, additionalProperties: false },
      { type: 'object', properties: { pattern: text }, additionalProperties: false },
    ],
  ])('%j is shown as %j', async (a, expected) => {
    expect((await shown({ type: 'object', properties: { a } })).parameters.properties.a).toEqual(expected);
  });

  const place = { type: 'object', description: 'A place', properties: { city: text } };
  const toPlace = { $ref: '#/$defs/place' };

  test.each<[Json, Json]>([
    [toPlace, place],
    [{ $ref: '#/$defs/alias' }, place],
    [
      { ...toPlace, type: 'object', description: 'Home' },
      { ...place, description: 'Home' },
    ],
    [
      { allOf: [toPlace], description: 'Home' },
      { ...place, description: 'Home' },
    ],
    [{ oneOf: [toPlace, text] }, { anyOf: [place, text] }],
    [
      { type: 'array', items: toPlace },
      { type: 'array', items: place },
    ],
  ])('%j is written out as %j', async (a, expected) => {
    const schema = { type: 'object', properties: { a }, $defs: { place, alias: toPlace } };
    const before = structuredClone(schema);
    expect([(await shown(schema)).parameters, schema]).toEqual([
      { type: 'object', properties: { a: expected } },
      before,
    ]);
  });

  test.each<Json>([
    { ...toPlace, properties: { zip: text } },
    { ...toPlace, additionalProperties: false },
    { oneOf: [text], anyOf: [{ minLength: 1 }] },
    { $ref: '#/$defs/missing' },
    { $ref: '#/$defs/circle' },
    { $ref: '#/$defs/anchored' },
  ])('%j stays, as writing it out would change or lose its meaning', async (a) => {
    const $defs = { place, circle: { $ref: '#/$defs/circle' }, anchored: { ...text, $anchor: 'a' } };
    expect((await shown({ type: 'object', properties: { a }, $defs })).parameters.properties.a).toEqual(a);
  });

  test('a reference through a `oneOf` still leads somewhere', async () => {
    const tree = { type: 'array', items: { $ref: '#/properties/a/oneOf/0' } };
    const { parameters } = await shown({ type: 'object', properties: { a: { oneOf: [tree, text] } } });
    expect([fits(parameters, { a: [[[[]]]] }), fits(parameters, { a: [[[[1]]]] })]).toEqual([true, false]);
  });

  test('references that double at each level are written out only so far, outermost first', async () => {
    const pairOf = (level: number) => {
      const next = { $ref: `#/$defs/${level}` };
      return { type: 'object', properties: { a: next, b: next } };
    };
    const $defs = { ...Array.from({ length: 40 }, (_, level) => pairOf(level + 1)), 40: text };
    const { parameters } = await shown({ ...pairOf(0), $defs });
    expect(parameters.properties.b.properties.b.type).toBe('object');
    expect(JSON.stringify(parameters).length).toBeLessThan(20_000);
  });

  test('a definition that is too long to write out is not measured for each reference', async () => {
    const properties = Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`m${index}`, { ...toPlace }]));
    const description = 'x'.repeat(20_000);
    const stringify = vi.spyOn(JSON, 'stringify');
    onTestFinished(() => stringify.mockRestore());
    await shown({ type: 'object', properties, $defs: { place: { ...place, description } } });
    expect(stringify.mock.calls.filter(([value]) => value?.description === description).length).toBeLessThan(10);
  });

  test.each([true, false])('a recursive root moves to a definition, when strict is %s', async (strict) => {
    const tree = { type: 'object', properties: { kids: { type: 'array', items: { $ref: '#' } } }, required: ['kids'] };
    const before = structuredClone(tree);
    const { parameters, strict: isStrict } = await shown(tree, strict);
    if (strict) expectStrict(parameters);
    expect([isStrict, JSON.stringify(parameters).includes('"#"'), tree]).toEqual([strict, false, before]);
    expect([fits(parameters, { kids: [{ kids: [] }] }), fits(parameters, { kids: [{}] })]).toEqual([true, false]);
  });
});

test('a closed tuple is bounded by its length, and a root union requires its tag', async () => {
  const branch = (kind: string) => ({ properties: { kind: { const: kind } }, required: ['kind'] });
  const pair = { type: 'array', prefixItems: [text, text], items: false };
  const { plain } = await formsOf({ type: 'object', properties: { pair }, oneOf: [branch('a'), branch('b')] });
  expect(plain.properties.pair).toEqual({ ...pair, items: {}, maxItems: 2 });
  expect([plain.required, plain.description]).toEqual([['kind'], undefined]);
});

test('with `images: false`, an image becomes a note', async () => {
  const { run } = await openAiChatTools(await notes(), { images: false });
  expect(await run({ type: 'function', id: '1', function: { name: 'draw', arguments: '{}' } })).toEqual([
    { role: 'tool', tool_call_id: '1', content: 'A chart\n[Content of type image/png was left out]' },
  ]);
});

test("half of a character in another server's result does not reach the provider", async () => {
  const client = clientOf({ type: 'object' }, { content: [{ type: 'text', text: '🌳🌳'.slice(0, 3) }] });
  const { run } = await openAiResponsesTools(client);
  const [item] = await run({ type: 'function_call', call_id: '1', name: 't', arguments: '' });
  expect(item?.output).toBe('🌳\uFFFD');
});

test('a call is run though it has no type or comes in a whole completion, and answered if it has no name', async () => {
  const client = await notes();
  const { run } = await openAiChatTools(client);
  const message = { role: 'assistant', tool_calls: [{ id: '1', function: { name: 'refuse', arguments: {} } }] };
  const answer = [{ role: 'tool', tool_call_id: '1', content: 'The call failed.\nNarrow the query.' }];
  expect([await run(message), await run({ choices: [{ message }] } as never)]).toEqual([answer, answer]);
  const unnamed = await (await anthropicTools(client)).run({ type: 'tool_use' });
  expect(JSON.stringify(unnamed)).toContain('There is no tool named');
});
