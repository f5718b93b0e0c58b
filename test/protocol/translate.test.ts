import fc from 'fast-check';
import { modernRevisions } from 'tenon-mcp/protocol';
import { expect, test } from 'vitest';
import { modernGaps } from '../../generated/gaps.js';
import type { Gaps, MessageGaps } from '../../src/protocol/gaps.js';
import { declarationOf } from '../../src/protocol/revisions/declaration.js';
import { toModel, toRevision, translate } from '../../src/protocol/revisions/translate.js';

const none: MessageGaps = {
  requests: {},
  clientNotifications: {},
  answers: {},
  results: {},
  params: {},
  requiredMetaKeys: [],
};
const adding = (member: string, value: unknown): Gaps => ({ supplies: [{ member, value }] });

test('with no gaps, a message is the very same object', () => {
  const gaps = modernGaps[modernRevisions[0]];
  const asking = { resultType: 'input_required', inputRequests: { a: { method: 'roots/list' } } };
  for (const result of [{ resultType: 'complete', content: [] }, asking]) {
    expect(toRevision(gaps, 'results', 'tools/call', result)).toBe(result);
    expect(toModel(gaps, 'results', 'tools/call', result)).toBe(result);
  }
});

test.each<[string, Gaps, unknown, unknown]>([
  ['a missing member is supplied', adding('a', 1), {}, { a: 1 }],
  ['one that is there is kept', adding('a', 1), { a: 0 }, { a: 0 }],
  ['one may be a copy of another', { lacks: ['a'], supplies: [{ member: 'b', from: 'a' }] }, { a: 1 }, { b: 1 }],
  ['a member moves into a new object', { movesOut: [{ from: ['a'], to: ['o', 'b'] }] }, { a: 1 }, { o: { b: 1 } }],
  ['it replaces what stood there', { movesOut: [{ from: ['a'], to: ['b'] }] }, { a: 1, b: 2 }, { b: 1 }],
  ['even when it is absent', { movesOut: [{ from: ['a'], to: ['b'] }] }, { b: 2 }, {}],
  ['it may stay too', { movesOut: [{ from: ['a'], to: ['b'], keeps: true }] }, { a: 1 }, { a: 1, b: 1 }],
  ['on the way in it leaves no copy', { movesIn: [{ from: ['o', 'b'], to: ['a'] }] }, { o: { b: 1 } }, { o: {}, a: 1 }],
  ['and an absent one changes nothing', { movesIn: [{ from: ['b'], to: ['a'] }] }, { a: 1 }, { a: 1 }],
  ['a supplied one is translated too', { ...adding('a', {}), members: { a: adding('b', 1) } }, {}, { a: { b: 1 } }],
  [
    'a value of another type makes way',
    { ...adding('a', ''), members: { a: { onlyTypes: ['string'] } } },
    { a: null },
    { a: '' },
  ],
  ['enum values are replaced or left out', { substitutes: [['x', 'y'], ['z']] }, ['x', 'z', 'w'], ['y', 'w']],
  [
    'a variant with no placeholder is left out',
    { lacksVariants: ['new'] },
    [{ type: 'new' }, { type: 'old' }],
    [{ type: 'old' }],
  ],
  ["a map's values are translated", { entries: { lacks: ['a'] } }, { one: { a: 1, b: 2 } }, { one: { b: 2 } }],
])('%s', (_, gaps, value, expected) => expect(translate(value, gaps)).toStrictEqual(expected));

test('the asks in a result are translated by their methods, and an extension by the base', () => {
  const gaps = {
    ...none,
    params: { ask: adding('urgent', false) },
    results: { it: {}, '*': adding('region', 'earth') },
  };
  const asking = { resultType: 'input_required', inputRequests: { a: { method: 'ask' }, b: { method: 'other' } } };
  expect(toRevision(gaps, 'results', 'it', asking).inputRequests).toEqual({
    a: { method: 'ask', params: { urgent: false } },
    b: { method: 'other' },
  });
  expect(toRevision(gaps, 'results', 'it', { resultType: 'complete' })).not.toHaveProperty('region');
  expect(toRevision(gaps, 'results', 'it', { resultType: 'task' })).toHaveProperty('region');
  expect(toRevision(gaps, 'results', 'constructor', {})).toHaveProperty('region');
});

test('any JSON passes through gaps that do not concern it, and is left unchanged', () => {
  const gaps: Gaps = { lacks: ['\0'], entries: { lacks: ['\0'] } };
  const property = fc.property(fc.json(), (json) => {
    const value = JSON.parse(`{"__proto__":${json}}`);
    const text = JSON.stringify(value);
    expect([translate(value, gaps), value].map((each) => JSON.stringify(each))).toEqual([text, text]);
  });
  fc.assert(property, { seed: 12 });
});

test('a flag is declared as true, also by a row that predates the column', () => {
  expect(declarationOf({ capability: ['resources', 'write'], capabilityFlag: true })).toBe(true);
  expect(declarationOf({ capability: ['resources', 'subscribe'] })).toBe(true);
  expect(declarationOf({ capability: ['resources'] })).toEqual({});
});
