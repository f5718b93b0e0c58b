import { expect, test } from 'vitest';
import { compiled } from './program.js';

test('content whose type has widened to string is reported as that', () => {
  const { errors } = compiled(`
    import { defineModule, defineServer } from 'tenon-mcp';
    import * as z from 'zod';
    const server = defineServer({ name: 'a', version: '1' });
    const reply = { content: [{ type: 'text', text: 'x' }] };
    server.tool('a', {}, () => reply);
    server.tool('b', {}, async () => reply);
    server.tool('c', {}, () => ({ ...reply, isError: true }));
    server.tool('d', { output: z.number() }, () => ({ ...reply, structuredContent: 1 }));
    defineModule().tool('e', {}, () => reply);`);
  expect(errors).toEqual(Array(5).fill(expect.stringMatching(/'string' is not assignable to type '"text"'\.$/)));
});
