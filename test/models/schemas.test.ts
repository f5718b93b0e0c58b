import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { expectStrict, fits, formsOf, type Json, sampleOf } from './support.js';

const text = { type: 'string' };
const object = (properties: Json, required: string[] = [], more = {}) => ({
  type: 'object',
  properties,
  required,
  ...more,
});
const fromZod = (schema: z.ZodType) => formsOf(z.toJSONSchema(schema, { io: 'input' }));

describe('the strict form', () => {
  test('requires every member, and says in words what it has no keyword for', async () => {
    const { parameters, restore } = await formsOf(
      object({ url: { ...text, format: 'uri' }, sort: { enum: ['up', 'down'], default: 'up', description: 'Order' } }, [
        'url',
      ]),
    );
    expect(parameters).toEqual({
      type: 'object',
      properties: {
        url: { type: 'string', description: '(format: uri)' },
        sort: { type: ['string', 'null'], enum: ['up', 'down', null], description: 'Order (default: "up")' },
      },
      required: ['url', 'sort'],
      additionalProperties: false,
    });
    expect(await restore({ url: 'a', sort: null })).toEqual({ url: 'a' });
  });

  test('undoes nulls in lists, unions and recursion, and keeps those that the tool requires', async () => {
    const step: z.ZodType = z.lazy(() =>
      z.discriminatedUnion('kind', [
        z.object({ kind: z.literal('a'), note: z.string().optional(), next: step.optional() }),
        z.object({ kind: z.literal('b'), note: z.string().nullable(), next: step.optional() }),
      ]),
    );
    const { isStrict, parameters, restore } = await fromZod(
      z.object({ steps: z.array(step), tag: z.string().nullable().default(null) }),
    );
    const value = { steps: [{ kind: 'a', note: null, next: { kind: 'b', note: null, next: null } }], tag: null };
    expectStrict(parameters);
    expect([isStrict, fits(parameters, value)]).toEqual([true, true]);
    expect(await restore(value)).toEqual({ steps: [{ kind: 'a', next: { kind: 'b', note: null } }] });
  });

  const nested = (levels: number): Json => (levels ? object({ a: nested(levels - 1) }) : text);
  const many = (count: number, length = 1) =>
    Array.from({ length: count }, (_, index) => `${index}`.padEnd(length, 'x'));
  test.each<[string, Json]>([
    ['a map', { type: 'object', additionalProperties: text }],
    ['a free object', { type: 'object' }],
    ['any value', {}],
    ['a faulty schema', { type: 'text', allOf: 1, required: true }],
    ['a null that differs from leaving out', { type: ['string', 'null'] }],
    ['branches that overlap', { oneOf: [text, { ...text, minLength: 2 }] }],
    ['unique items', { type: 'array', items: text, uniqueItems: true }],
    ['a lookahead', { ...text, pattern: '^(?!a)' }],
    ['a quote in a value', { enum: ['5"'] }],
    ['eleven levels', nested(10)],
    ['over 1,000 values', { enum: many(1001) }],
    ['a long enum of long values', { enum: many(251, 60) }],
    ['over 120,000 characters', { enum: many(2, 60_001) }],
    ['over 5,000 members', object(Object.fromEntries(many(5000).map((name) => [name, text])))],
    ['a reference to nothing but itself', { $ref: '#/properties/a' }],
    ['a vast product of choices', { allOf: many(40).map(() => ({ anyOf: [text, text] })) }],
  ])('is not used for %s, and nulls then stay', async (_, schema) => {
    const { isStrict, restore } = await formsOf(object({ a: schema }));
    expect([isStrict, await restore({ a: null })]).toEqual([false, { a: null }]);
  });

  test('admits only values that fit the original once their nulls are undone', async () => {
    const key = fc.constantFrom('a', 'b', 'c');
    const leaf = fc.constantFrom<Json>(
      ...[text, { type: 'integer' }, { type: 'number', minimum: 1 }, { type: 'null' }, { const: 'a' }, { const: 'b' }],
      ...[{ enum: ['a', 1, null] }, { type: ['string', 'null'], default: null }, { ...text, nullable: true }],
    );
    const { members } = fc.letrec<Json>((tie) => {
      const inner = fc.oneof(
        tie('schema'),
        tie('schema'),
        tie('schema'),
        fc.constantFrom({ $ref: '#' }, { $ref: '#/$defs/d' }),
      );
      const several = fc.array(fc.oneof(tie('schema'), tie('members')), { minLength: 1, maxLength: 2 });
      return {
        members: fc
          .tuple(
            fc.dictionary(key, inner, { minKeys: 1, maxKeys: 2 }),
            fc.uniqueArray(key),
            fc.constantFrom({}, {}, { additionalProperties: false }, { type: undefined }),
          )
          .map(([properties, required, more]) =>
            object(
              properties,
              required.filter((name) => name in properties),
              more,
            ),
          ),
        schema: fc.oneof(
          { maxDepth: 2 },
          { arbitrary: leaf, weight: 4 },
          tie('members'),
          inner.map((items) => ({ type: 'array', items })),
          fc
            .tuple(fc.constantFrom('anyOf', 'oneOf', 'allOf'), several)
            .map(([keyword, parts]) => ({ [keyword]: parts })),
        ),
      };
    }) as Record<string, fc.Arbitrary<Json>>;
    let checked = 0;
    const property = fc.asyncProperty(
      members as fc.Arbitrary<Json>,
      members as fc.Arbitrary<Json>,
      fc.infiniteStream(fc.nat(59)),
      async (root, d, numbers) => {
        const original = JSON.parse(JSON.stringify({ ...root, type: 'object', $defs: { d } }));
        const { isStrict, parameters, restore } = await formsOf(original);
        if (!isStrict) return;
        expectStrict(parameters);
        for (let round = 0; round < 8; round++) {
          const value = sampleOf(parameters, () => numbers.next().value);
          if (!fits(parameters, value)) continue;
          checked++;
          expect(fits(original, await restore(value)), JSON.stringify(value)).toBe(true);
        }
      },
    );
    await fc.assert(property, { seed: 17, numRuns: 600 });
    expect(checked).toBeGreaterThan(500);
  });
});

describe('the plain form', () => {
  test('leaves an ordinary schema as it is, and gives a bare one its properties', async () => {
    const schema = object({ a: text, b: { type: 'object' } }, ['a']);
    expect((await formsOf(schema)).plain).toEqual(schema);
    expect((await formsOf({ type: 'object' })).plain).toEqual({ type: 'object', properties: {} });
  });

  test('gathers the arguments of a root that combines schemas', async () => {
    const { plain, parameters } = await formsOf({
      type: 'object',
      allOf: [object({ repo: text }, ['repo'])],
      oneOf: [object({ id: text, by: { const: 'id' } }, ['id']), object({ url: text, by: { const: 'url' } }, ['url'])],
    });
    const by = { anyOf: [{ const: 'id' }, { const: 'url' }] };
    expect(plain).toEqual(
      object({ repo: text, id: text, by, url: text }, ['repo'], { description: 'Give id, or url.' }),
    );
    expect(parameters).toEqual(plain);
  });

  test('renames arguments and maps them back, and references keep their meaning', async () => {
    const original = object({ 'ids[]': text, same: { $ref: '#/properties/ids[]' }, child: { $ref: '#' } }, ['ids[]']);
    const before = structuredClone(original);
    const { plain, restorePlain } = await formsOf(original);
    const value = { ids__: 'a', same: 'b', child: { 'ids[]': 'c' } };
    expect([fits(plain, value), fits(plain, { ...value, same: 1 })]).toEqual([true, false]);
    expect(await restorePlain(value)).toEqual({ 'ids[]': 'a', same: 'b', child: { 'ids[]': 'c' } });
    expect(original).toEqual(before);
  });

  test('mends lists, and drops a pattern that would be refused', async () => {
    const { plain } = await formsOf(
      object({ any: { type: 'array' }, pair: { type: 'array', items: [text] }, mail: { ...text, pattern: '^(?!a)' } }),
    );
    expect(plain.properties).toEqual({
      any: { type: 'array', items: {} },
      pair: { type: 'array', prefixItems: [text], items: {} },
      mail: text,
    });
  });
});
