/** Asks for one of several numbers, and holds a timer as a server with a pool does. */
import { setTimeout as sleep } from 'node:timers/promises';
import { defineServer } from 'tenon-mcp';
import { serveStdio } from 'tenon-mcp/stdio';

const schema = { type: 'object', properties: { cpus: { type: 'string', enum: ['2', '4', '8'] } } } as const;
setTimeout(() => process.exit(), 120_000);
await serveStdio(
  defineServer({ name: 'menu', version: '1' })
    .tool('revision', {}, (_, ctx) => ctx.protocolVersion)
    .tool('pid', {}, () => String(process.pid))
    .tool('slow', {}, (_, ctx) => {
      ctx.reportProgress(1, 2, `pid ${process.pid}`);
      return sleep(1_500, 'Finished');
    })
    .tool('version', { replay: true }, async (_, ctx) => {
      const version = { type: 'string', enum: ['3.0', '2.1', '2.0'] } as const;
      const { content } = await ctx.elicit('version', {
        message: 'Which?',
        schema: { ...schema, properties: { version } },
      });
      return `Version ${content?.version}`;
    })
    .tool('size', { replay: true }, async (_, ctx) => {
      const { content } = await ctx.elicit('size', { message: 'How many?', schema });
      return `${content?.cpus} CPUs`;
    })
    .resource('note://a', { name: 'a' }, () => 'No line end'),
  { exit: false },
);
