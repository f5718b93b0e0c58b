import type { OpenApiOptions } from 'tenon-mcp/openapi';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/tenon.js';
import { serve, writeFiles } from './support.js';

const folder = scratchFolder();
const start = `openapi: 3.0.3
paths:
  /run:
    get:
      parameters:
        - { name: a, in: query, schema: { $ref: '#/x-schema' } }
`;
const schemaOf = async (rest: string, options?: OpenApiOptions) => {
  const { tools } = await serve(writeFiles(folder, { 'api.yaml': start + rest }), options);
  return Object.values(tools[0]?.inputSchema.properties ?? {})[0];
};

test.each([
  ['a bracket that closes under its key', 'x-schema:\n  enum: [\n    oak\n  ]', { enum: ['oak'] }],
  ['tags', 'x-a: !Ref { b: !!binary aGk= }\nx-schema:\n  enum: [!!timestamp 2020-01-01]', { enum: ['2020-01-01'] }],
  ['a control character', 'x-a: it\u0092s\nx-schema: { type: string }', { type: 'string' }],
  ["a template's braces", 'x-a: {{id}}\nx-schema: { type: string }', { type: 'string' }],
  ['keys like numbers', 'x-schema: { properties: { 1.0: {}, 010: {} } }', { properties: { '1.0': {}, '010': {} } }],
  [
    'two merges, under which its own keys win',
    'x-a: &a { type: string, minLength: 1 }\nx-b: &b { maxLength: 9 }\nx-schema:\n  minLength: 2\n  <<: *a\n  <<: [*b]',
    { type: 'string', minLength: 2, maxLength: 9 },
  ],
])('YAML is read with %s', async (_, rest, schema) => {
  expect(await schemaOf(rest)).toMatchObject(schema);
});

test('merges within merges are not copied', async () => {
  const levels = Array.from(
    { length: 60 },
    (_, at) => `x-${at + 1}: &a${at + 1} { l: { <<: *a${at} }, r: { <<: *a${at} } }`,
  );
  expect(await schemaOf(`x-0: &a0 {}\n${levels.join('\n')}\nx-schema: { type: string }`)).toEqual({ type: 'string' });
});

test.each([
  ['x-a: *b', {}, 'there is no anchor "b"'],
  [`x-a: ${'['.repeat(20_000)}${']'.repeat(20_000)}`, {}, 'limits.documentDepth'],
  [`x-a:\n${'- '.repeat(20_000)}a\nx-b: 1`, {}, 'limits.documentDepth'],
  ['', { yamlBytes: 10 }, 'limits.yamlBytes'],
])('faulty YAML gets a clear error (%#)', async (rest, limits, cause) => {
  await expect(schemaOf(rest, { limits })).rejects.toThrow(cause);
});

test('a path that is written twice keeps the operations of both', async () => {
  const { tools } = await serve(writeFiles(folder, { 'api.yaml': `${start}  /run:\n    post: {}\nx-schema: {}` }));
  expect(tools.map(({ name }) => name)).toEqual(['get_run', 'post_run']);
});

test('a path overrides one that was merged in', async () => {
  const paths = start.replace('paths:\n', 'paths:\n  <<: { /run: { delete: {} } }\n');
  const { tools } = await serve(writeFiles(folder, { 'api.yaml': `${paths}x-schema: {}` }));
  expect(tools.map(({ name }) => name)).toEqual(['get_run']);
});
