import { ToolError } from 'tenon-mcp';
import { connect } from 'tenon-mcp/client';
import { definitionOf, replaying } from 'tenon-mcp/middleware';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { errorOf, resultOf, testServer } from '../support/server.js';
import { capabilitiesKey } from '../support/wire.js';

/** As in the middleware reference. */
const confirming = replaying(async (request, ctx, next) => {
  const found = await definitionOf(request, ctx);
  if (found && !found.annotations.destructiveHint) return next();
  const key = await ctx.once('confirm', () => crypto.randomUUID());
  const answer = await ctx.elicit(key, { message: `Run ${request.params.name}?`, schema: z.object({}) });
  if (answer.action !== 'accept') throw new ToolError('The user declined.');
  return next();
});

test('a key from `once` has each nested call confirmed for itself', async () => {
  const annotations = { destructiveHint: true };
  const deleted = new Set<number>();
  const { server } = testServer();
  server
    .use('tools/call', confirming)
    .tool('delete', { annotations, input: z.object({ id: z.number() }) }, ({ id }) => `${deleted.add(id).size} gone`)
    .tool('tidy', { annotations, replay: true }, async (_, ctx) => {
      for (const id of [1, 2, 3]) {
        const result = await ctx.server.callTool('delete', { id }, ctx);
        if (result.isError) return result;
      }
      return 'Tidy';
    });
  const asked: string[] = [];
  await using client = await connect(server, {
    onElicit: ({ message }) => (asked.push(message) < 4 ? { action: 'accept', content: {} } : { action: 'decline' }),
  });
  expect((await client.callTool('tidy')).content).toMatchObject([{ text: 'The user declined.' }]);
  expect([asked, [...deleted]]).toEqual([
    ['Run tidy?', ...Array(3).fill('Run delete?')],
    [1, 2],
  ]);
});

test.each(['own', 'mounted'])('one confirmation runs a singleUse tool once: %s', async (where) => {
  let runs = 0;
  const { server } = testServer();
  const owner = where === 'own' ? server : testServer().server;
  owner.tool('pay', { annotations: { destructiveHint: true }, singleUse: true }, () => `Paid ${++runs}`);
  if (owner !== server) server.mount('', owner);
  server.use('tools/call', confirming);
  const call = { name: 'pay', _meta: { [capabilitiesKey]: { elicitation: {} } } };
  const { requestState, inputRequests } = await resultOf(server, 'tools/call', call);
  const inputResponses = { [Object.keys(inputRequests as object)[0] as string]: { action: 'accept', content: {} } };
  const retry = { ...call, requestState, inputResponses };
  expect(await resultOf(server, 'tools/call', retry)).toMatchObject({ content: [{ text: 'Paid 1' }] });
  expect([(await errorOf(server, 'tools/call', retry)).code, runs]).toEqual([-32602, 1]);
});
