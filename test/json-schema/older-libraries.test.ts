import { toJsonSchema } from '@valibot/to-json-schema';
import { Ajv } from 'ajv';
import { defineServer, type ServerOptions } from 'tenon-mcp';
import { testClient } from 'tenon-mcp/testing';
import * as v from 'valibot';
import { describe, expect, test, vi } from 'vitest';
import * as z from 'zod';
import * as mini from 'zod/mini';
import * as z3 from 'zod/v3';
import { zodToJsonSchema } from 'zod-to-json-schema';

const describeAny: ServerOptions['toJsonSchema'] = (schema, side) => {
  if (schema instanceof z3.ZodType) return zodToJsonSchema(schema as never);
  if (schema['~standard'].vendor === 'zod') return mini.toJSONSchema(schema as mini.ZodMiniType, { io: side });
  return toJsonSchema(schema as v.GenericSchema, { typeMode: side });
};
const serverWith = (onError = vi.fn()) => defineServer({ name: 's', version: '1', toJsonSchema: describeAny, onError });

describe('a refinement that rejects fails only its request', () => {
  const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms, true));
  const slow = () => pause(10);
  const rejects = () => Promise.reject(new Error('down'));
  const throws = () => {
    throw new Error('down');
  };
  const tree: z3.ZodTypeAny = z3.lazy(() => z3.object({ a: z3.string().refine(slow), b: z3.string().refine(rejects) }));

  test.each<[string, unknown, number]>([
    ['beside one that throws', z.object({ a: z.string().refine(rejects), b: z.string().refine(throws) }), 1],
    ['before one that throws', z.object({ a: z.string().refine(rejects).refine(throws) }), 1],
    ['after a slow one', z.object({ a: z.string().refine(slow).refine(rejects) }), 1],
    ['in an alternative that is not needed', z.object({ a: z.union([z.string().refine(rejects), z.string()]) }), 0],
    ['twice in zod 3', z3.object({ a: z3.string().refine(rejects), b: z3.string().refine(rejects) }), 1],
    ['in a record of zod 3', z3.record(z3.string().refine(rejects)), 1],
    [
      'in a nested object of zod 3',
      z3.object({ a: z3.string().refine(slow), c: z3.object({ d: z3.string().transform(rejects) }) }),
      1,
    ],
    ['in a lazy schema of zod 3', tree, 1],
  ])('%s', async (_, input, failures) => {
    const [onError, unhandled] = [vi.fn(), vi.fn()];
    process.on('unhandledRejection', unhandled);
    await using client = await testClient(serverWith(onError).tool('t', { input: input as never }, () => 'ran'));
    await client.callTool('t', { a: '', b: '', c: { d: '' } } as never).catch(() => {});
    await pause(20);
    process.off('unhandledRejection', unhandled);
    expect(unhandled).not.toHaveBeenCalled();
    expect(onError.mock.calls.map(([error]) => error.message)).toEqual(Array(failures).fill('down'));
  });
});

describe('an output schema admits what the library lets out', () => {
  const length = z3.string().transform((text) => text.length);
  const point = z3.object({ x: z3.number() });
  const chain: z3.ZodTypeAny = z3.lazy(() => z3.object({ n: length, next: chain.optional() }));

  test.each<[string, unknown, unknown, unknown]>([
    ['a transform of zod 3', length, 'abc', 3],
    ['one used twice', z3.tuple([length, length.nullable()]), ['a', 'ab'], [1, 2]],
    ['one in a union', z3.union([point, z3.object({ n: length })]), { n: 'a' }, { n: 1 }],
    ['one in a record', z3.record(length), { n: 'a' }, { n: 1 }],
    ['one in a recursive schema', chain, { n: 'a', next: { n: '' } }, { n: 1, next: { n: 0 } }],
    [
      'one that hides a shared schema',
      z3.tuple([z3.object({ point }).transform(() => 1), point]),
      [{ point: { x: 1 } }, { x: 2 }],
      [1, { x: 2 }],
    ],
    ['a catch of zod 3', z3.number().min(1).catch(0), -1, 0],
    ['a trim of zod 3', z3.string().min(4).trim(), '    a', 'a'],
    ['an undefined item of zod 3', z3.array(z3.string().optional()), [undefined], [null]],
    ['a default of zod/mini', mini._default(mini.string().check(mini.minLength(2)), ''), undefined, ''],
    ['an undefined item of zod/mini', mini.array(mini.optional(mini.string())), [undefined], [null]],
    ['a Date of zod/mini', mini.nullable(mini.date()), new Date(0), '1970-01-01T00:00:00.000Z'],
    ['a fallback of Valibot', v.fallback(v.pipe(v.number(), v.minValue(1)), 0), -1, 0],
    ['an undefined item of Valibot', v.array(v.optional(v.string())), [undefined], [null]],
  ])('%s', async (_, member, returned, sent) => {
    const library = (member instanceof z3.ZodType ? z3 : '_zod' in Object(member) ? mini : v) as unknown as typeof z;
    const output = library.object({ member: member as never, id: library.number() });
    const server = serverWith().tool('t', { output }, () => ({ member: returned as never, id: 1 }));
    await using client = await testClient(server);
    const [{ outputSchema = {} } = {}] = await client.listTools();
    expect((await client.callTool('t')).structuredContent).toEqual({ member: sent, id: 1 });
    const ajv = new Ajv({ strict: false, validateFormats: false });
    expect(ajv.validate(outputSchema, { member: sent, id: 1 })).toBe(true);
    expect(ajv.validate(outputSchema, { member: sent, id: '1' })).toBe(false);
  });
});

test.each([
  ['zod', z.object({ at: z.coerce.date() })],
  ['zod/mini', mini.object({ at: mini.coerce.date() })],
])('a coerced Date of %s is read, and a refusal says what to send', async (_, input) => {
  await using client = await testClient(serverWith().tool('t', { input }, ({ at }) => `${at.getTime()}`));
  const textOf = async (args: object) =>
    JSON.stringify((await client.request('tools/call', { name: 't', arguments: { ...args } })).content);
  expect((await client.listTools())[0]?.inputSchema.properties).toEqual({
    at: { type: 'string', format: 'date-time' },
  });
  expect(await textOf({ at: '1970-01-01T00:00:01Z' })).toContain('"1000"');
  expect(await textOf({ at: 'soon' })).toMatch(/at: must be a date-time such as .*, not the string/);
  expect(await textOf({})).toContain('/at: is required (a date-time');
});

test('describing leaves a schema of zod/mini as it was', () => {
  const output = mini.object({ at: mini.date() });
  serverWith().tool('t', { output }, () => ({ at: new Date() }));
  expect(() => mini.toJSONSchema(output)).toThrow('Date cannot be represented');
});

test('a prompt takes a refined number that zod 3 coerces', async () => {
  const input = z3.object({ n: z3.coerce.number().refine((n) => n > 0) }).refine(() => true);
  await using client = await testClient(serverWith().prompt('p', { input }, ({ n }) => `${n + 1}`));
  expect((await client.getPrompt('p', { n: '1' } as never)).messages[0]?.content).toMatchObject({ text: '2' });
});

describe.each([
  ['zod', z.object({ list: z.array(z.url()) }), 'Invalid URL'],
  ['zod with a refinement', z.object({ list: z.array(z.string().refine(URL.canParse, 'Not a URL')) }), 'Not a URL'],
  ['zod 3', z3.object({ list: z3.array(z3.string().url('Not a URL')) }), 'Not a URL'],
])('a long list whose faults only %s can see', (_, input, message) => {
  const server = serverWith().tool(
    't',
    { input: input as z.ZodType<{ list: string[] }, { list: string[] }> },
    ({ list }) => `${list.length}`,
  );
  const good = Array(3000).fill('https://a.test');

  test('is refused with the first of them', async () => {
    await using client = await testClient(server);
    const { content } = await client.callTool('t', { list: [...good, ...Array(150_000).fill('a')] });
    expect(JSON.stringify(content)).toContain(`Invalid arguments: /list/3000: ${message}`);
  });

  test('is accepted without them, and the schema still gives its own caller every issue', async () => {
    await using client = await testClient(server);
    expect((await client.callTool('t', { list: good })).content).toEqual([{ type: 'text', text: '3000' }]);
    expect(input.safeParse({ list: Array(200).fill('a') }).error?.issues).toHaveLength(200);
  });
});

test.each([
  ['an object', z.object({ path: z.string() }), 'jsonSchema7'],
  ['an object for OpenAPI', z.object({ path: z.string() }), 'openApi3'],
  ['a union', z.union([z.object({ path: z.string() }), z.object({ id: z.string() })]), 'jsonSchema7'],
] as const)("zod 3's converter is refused for %s of zod 4, of which it describes nothing", (_, input, target) => {
  const toJsonSchema = (schema: unknown) => zodToJsonSchema(schema as never, { target });
  const server = defineServer({ name: 's', version: '1', toJsonSchema });
  // As before zod 4.2.
  Object.defineProperty(input, '~standard', { value: { ...input['~standard'], jsonSchema: undefined } });
  expect(() => server.tool('t', { input }, () => '')).toThrow('z.toJSONSchema');
});

test('a converter may describe nothing of an output that ends in a transform', () => {
  const toJsonSchema = (schema: unknown, io: 'input' | 'output') =>
    z.toJSONSchema(schema as never, { io, unrepresentable: 'any' });
  const output = z.object({ n: z.number() }).transform(({ n }) => ({ twice: n * 2 }));
  Object.defineProperty(output, '~standard', { value: { ...output['~standard'], jsonSchema: undefined } });
  const server = defineServer({ name: 's', version: '1', toJsonSchema });
  expect(() => server.tool('t', { output }, () => ({ n: 1 }))).not.toThrow();
});
