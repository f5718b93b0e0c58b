import { expect, test } from 'vitest';
import { listing, mocked, tool } from './mock.js';

const nested = (depth: number): object => ({ type: 'object', ...(depth > 1 && { not: nested(depth - 1) }) });

test.each(['inputSchema', 'outputSchema'])('an %s may nest 100 deep, and no more', async (member) => {
  const tools = [100, 101].map((depth) => tool(`t${depth}`, { [member]: nested(depth) }));
  const { client } = await mocked({ 'tools/list': listing(...tools) });
  expect((await client.listTools()).map(({ name }) => name)).toEqual(['t100']);
});
