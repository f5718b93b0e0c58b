import { expect, test } from 'vitest';
import { parsePair, toArguments } from '../../src/cli/arguments.js';
import { Shape } from '../../src/cli/shape.js';

const places = [{ type: 'integer' }, { type: 'string' }];
const decimal = { anyOf: [{ type: 'number' }, { type: 'string' }] };

test.each([
  [{ type: 'array', prefixItems: places }, ['1', '2'], [1, '2']],
  [{ type: 'array', items: places }, ['1', '2'], [1, '2']],
  [{ type: 'array', prefixItems: [{ type: 'string' }], items: { type: 'integer' } }, ['1', '2', '3'], ['1', 2, 3]],
  [decimal, ['0.123456789012345678'], '0.123456789012345678'],
  [
    {
      anyOf: [
        { type: 'array', prefixItems: places },
        { type: 'array', items: { type: 'string' } },
      ],
    },
    ['x', 'y'],
    ['x', 'y'],
  ],
  [decimal, ['0.25'], 0.25],
  [{ type: 'number' }, ['0.123456789012345678'], 0.12345678901234568],
])('%j takes %j as %j', (schema, texts, value) => {
  const pairs = texts.map((text) => parsePair(`a=${text}`));
  expect(toArguments(pairs, Shape.of({ properties: { a: schema } }), 'tool')).toEqual({ a: value });
});
