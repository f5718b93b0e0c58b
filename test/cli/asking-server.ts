/** Tools that ask a person, and give back the answers as JSON. */
import { setTimeout as sleep } from 'node:timers/promises';
import { defineServer } from 'tenon-mcp';
import { serveStdio } from 'tenon-mcp/stdio';
import * as z from 'zod';

const nothing = z.object({});
const fields = z.object({
  email: z.email(),
  pin: z.string().regex(/^\d{4}$/),
  note: z.string(),
  tags: z.array(z.enum(['x', 'y'])).default(['x']),
});
const messages = [{ role: 'user', content: { type: 'text', text: 'Hi' } }] as const;

await serveStdio(
  defineServer({ name: 'asking', version: '1' })
    .tool('pair', { replay: true }, async (_, ctx) => {
      const first = await ctx.elicit('a', { message: 'Keep a backup?', schema: nothing });
      const second = await ctx.elicit('b', { message: 'Delete these?\n- a\n- b', schema: nothing });
      return JSON.stringify([first.action, second.action]);
    })
    .tool('slow-pair', { replay: true }, async (_, ctx) => {
      await ctx.elicit('a', { message: 'Keep a backup?', schema: nothing });
      await ctx.once('work', async () => {
        await ctx.info('Working');
        await sleep(3_000);
      });
      return (await ctx.elicit('b', { message: 'Delete all?', schema: nothing })).action;
    })
    .tool('form', { replay: true }, async (_, ctx) =>
      JSON.stringify((await ctx.elicit('a', { message: 'Who?', schema: fields })).content),
    )
    .tool('sample', { replay: true }, async (_, ctx) => {
      const { content } = await ctx.sample('a', { messages: [...messages], maxTokens: 10 });
      const kept = await ctx.elicit('b', { message: 'Keep it?', schema: nothing });
      return JSON.stringify({ content, kept: kept.action });
    }),
);
