import { defineServer, json } from 'tenon-mcp';
import { expect, test } from 'vitest';

test.each([false, null, undefined])('json() leaves out a _meta of %s', async (_meta) => {
  const server = defineServer({ name: 'sums', version: '1' }).tool('sum', {}, () => json(3, { _meta } as object));
  const result = await server.callTool('sum');
  expect(result.structuredContent).toBe(3);
  expect(result).not.toHaveProperty('_meta');
});
