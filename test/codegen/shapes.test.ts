import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Definitions, refTo } from '../../codegen/schema.js';
import { writeFiles } from '../../codegen/write.js';
import { overlay } from '../../schema/overlay.js';
import { generateFrom, object, scratchProject, smallSchema, text } from './small-schema.js';

const listOf = (items: object) => ({ type: 'array', items });
const shapes = {
  Choice: { type: 'string', enum: ['a', 'b'] },
  Count: { type: ['string', 'integer'], minimum: 1, maximum: 2 },
  Pair: { ...listOf({ type: 'number' }), maxItems: 2 },
  Table: { type: 'object', additionalProperties: listOf(refTo('Choice')) },
  First: object({ kind: { const: 'a' }, a: refTo('Count'), 'b/~': { type: 'boolean' } }, 'kind', 'a'),
  Second: object({ kind: { const: 'b' }, a: false as never, b: object({ a: { type: 'null' } }, 'a') }, 'b'),
  Tagged: { anyOf: [refTo('First'), refTo('Second')] },
  Untagged: { anyOf: [object({ a: text }, 'a'), object({ b: text }, 'b'), refTo('Pair')] },
  Both: { allOf: [refTo('First'), object({ b: text }, 'b')] },
  Reordered: object({ a: text, b: text }, 'b', 'kind', 'a'),
  Forest: listOf(refTo('Tree')),
} as Definitions;
const beyondShapes = {
  Tree: object({ a: refTo('Tree'), b: refTo('Choice') }),
  Closed: { ...object({ a: text }), additionalProperties: false },
  Untyped: { required: ['a'] },
  Names: listOf({ type: 'string', minLength: 2 }),
  Marked: object({ 'a!': text }),
  Filled: { ...listOf(text), minItems: 1 },
} as Definitions;
const definitions = { ...shapes, ...beyondShapes };

async function checksWith(checkedOften: string[]) {
  const { files } = await generateFrom(
    { '2026-07-28': smallSchema({}, definitions) },
    { overlay: { ...overlay, httpStatusOfError: {}, checkedOften } },
  );
  const out = join(scratchProject(), 'generated');
  writeFiles(out, files);
  const source = files['2026-07-28/checks/rest.ts'] ?? '';
  return {
    checks: await import(join(out, '2026-07-28/checks/rest.ts')),
    asCode: Object.keys(definitions).filter((name) => source.includes(`function check${name}(`)),
  };
}

test('a shape gives the verdict and the errors that its code does', async () => {
  const [small, fast] = [await checksWith([]), await checksWith(Object.keys(definitions))];
  expect(small.asCode).toEqual(Object.keys(beyondShapes));
  expect(fast.asCode).toEqual(Object.keys(definitions));

  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, undefined, true, 0, 1, 3, 1.5, Number.NaN, 'a', 'b', 'ab'),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom('a', 'b', 'b/~'), tie('value')),
      fc.record({ kind: fc.constantFrom('a', 'b', 'c'), a: tie('value'), b: tie('value') }, { requiredKeys: [] }),
    ),
  }));
  const outcomes = ({ checks }: typeof small, given: unknown) =>
    JSON.stringify(
      Object.keys(definitions).map((name) => checks[`check${name}`](given) || checks[`check${name}`].errors),
    );
  fc.assert(
    fc.property(value, (given) => outcomes(small, given) === outcomes(fast, given)),
    { seed: 3, numRuns: 5000 },
  );
});
