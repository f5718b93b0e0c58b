/** Runs in a regenerated project: serves today's program over HTTP, and exercises the servers that it is told of. */
import { defineServer } from 'tenon-mcp';
import { serveHttp } from 'tenon-mcp/node';
import type { Revision } from 'tenon-mcp/protocol';
import { serveStdio } from 'tenon-mcp/stdio';
import { exercise, failure, todaysServer } from './today.js';

const { url, close } = await serveHttp(todaysServer(), { port: 0 });
const input = {
  type: 'object',
  properties: { at: { type: 'string' }, revision: { type: 'string' } },
  required: ['at'],
} as const;

await serveStdio(
  defineServer({ name: 'driver', version: '1' })
    .tool('url', {}, () => `${url}`)
    .tool('exercise', { input }, async ({ at, revision }) =>
      JSON.stringify(await exercise(at, revision as Revision | undefined).catch(failure)),
    ),
);
process.stdin.once('end', close);
