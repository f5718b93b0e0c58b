/** Asks for one of several numbers, and holds a timer as a server with a pool does. */
import { defineServer } from 'tenon-mcp';
import { serveStdio } from 'tenon-mcp/stdio';

const schema = { type: 'object', properties: { cpus: { type: 'string', enum: ['2', '4', '8'] } } } as const;
setTimeout(() => process.exit(), 120_000);
await serveStdio(
  defineServer({ name: 'menu', version: '1' })
    .tool('pid', {}, () => String(process.pid))
    .tool('size', { replay: true }, async (_, ctx) => {
      const { content } = await ctx.elicit('size', { message: 'How many?', schema });
      return `${content?.cpus} CPUs`;
    })
    .resource('note://a', { name: 'a' }, () => 'No line end'),
  { exit: false },
);
