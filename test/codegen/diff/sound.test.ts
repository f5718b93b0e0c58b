import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareSchemas } from '../../../codegen/diff/compare.js';
import type { Schema } from '../../../codegen/schema.js';
import { compileSchema } from '../../../src/json-schema/check/compile.js';

const scalars = [null, true, -1, 0, 1, 2, 2.5, 4, '', 'a', 'ab', 'abc'];
const few = [0, 2, 'a', 'abc'];
const values = [
  ...scalars,
  ...[[], {}],
  ...few.flatMap((one) => [[one], { a: one }, { b: one }, ...few.flatMap((two) => [[one, two], { a: one, b: two }])]),
];
const types = fc.constantFrom('string', 'integer', 'number', 'array', 'object');
const count = fc.nat(2);

/** Each is one keyword, or keywords that only make sense together. */
const { rule } = fc.letrec<{ rule: object; schema: object }>((tie) => ({
  schema: fc.array(tie('rule'), { minLength: 1, maxLength: 2 }).map((rules) => Object.assign({}, ...rules)),
  rule: fc.oneof(
    { maxDepth: 2 },
    fc.oneof(
      fc.record({ type: types }),
      fc.record({ enum: fc.subarray(values.slice(0, 17), { minLength: 1, maxLength: 4 }) }),
      fc.record({ const: fc.constantFrom(...few) }),
      fc.record({ pattern: fc.constantFrom('^a$', 'b') }),
      fc.constantFrom({ uniqueItems: true }, { multipleOf: 2 }, { additionalProperties: false }, { items: false }),
      fc.record({ required: fc.subarray(['a', 'b']) }),
      fc
        .tuple(fc.constantFrom('min', 'max'), fc.constantFrom('imum', 'Length', 'Items', 'Properties'), count)
        .map(([end, of, limit]) => ({ [end + of]: limit })),
    ),
    fc.record({ items: tie('schema') }),
    fc.record({ prefixItems: fc.array(tie('schema'), { minLength: 1, maxLength: 2 }) }),
    fc.record({ properties: fc.record({ a: tie('schema') }) }),
    fc
      .tuple(fc.constantFrom('not', 'contains', 'additionalProperties', 'propertyNames'), tie('schema'))
      .map(([keyword, part]) => ({ [keyword]: part })),
    fc.record({ if: tie('schema'), else: tie('schema') }),
    fc
      .tuple(fc.constantFrom('allOf', 'anyOf', 'oneOf'), tie('schema'), tie('schema'))
      .map(([keyword, ...parts]) => ({ [keyword]: parts })),
  ),
}));

test('no value is lost or gained unreported when one rule takes the place of another', () => {
  fc.assert(
    fc.property(fc.array(rule, { maxLength: 3 }), rule, rule, (kept, was, now) => {
      const [before, after] = [was, now].map((changed) => ({ allOf: [...kept, changed] })) as [Schema, Schema];
      const [old, current] = [compileSchema(structuredClone(before)), compileSchema(structuredClone(after))];
      const changes = compareSchemas(before, after);
      // By design, an optional member may come or go without breaking anyone who does not use it.
      fc.pre(changes.every(({ kind }) => kind === 'changed'));
      const isLost = values.some((value) => old(value).length === 0 && current(value).length > 0);
      const isGained = values.some((value) => old(value).length > 0 && current(value).length === 0);
      if (isLost) expect(changes.some(({ breaksWriters }) => breaksWriters)).toBe(true);
      if (isGained) expect(changes.some(({ breaksReaders }) => breaksReaders)).toBe(true);
    }),
    { seed: 1, numRuns: 1500 },
  );
});
