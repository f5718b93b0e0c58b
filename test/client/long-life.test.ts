import { setTimeout as sleep } from 'node:timers/promises';
import { serveHttp } from 'tenon-mcp/node';
import { expect, onTestFinished, test } from 'vitest';
import { clientOf, loggingServer, soon } from '../compose/support.js';

test('a client that is closed as its first call begins leaves no unhandled rejection', async () => {
  const client = await clientOf(loggingServer().server.tool('t', {}, () => ''));
  const failure = client.callTool('t').catch((error) => error);
  await client.close();
  expect(await failure).toMatchObject({ kind: 'closed' });
  await sleep(10);
});

test('a quiet listen outlives any number of cuts, if it stays open between them', async () => {
  const { url, close } = await serveHttp(
    loggingServer().server.tool('t', {}, () => ''),
    { port: 0 },
  );
  onTestFinished(close);
  let listens = 0;
  const cutting = (address: string, init: RequestInit) => {
    if (!String(init.body).includes('subscriptions/listen')) return fetch(address, init);
    listens++;
    return fetch(address, { ...init, signal: AbortSignal.timeout(2_500) });
  };
  const client = await clientOf(url, { fetch: cutting, limits: { reconnects: 1 } });
  await client.listen({ toolsListChanged: true });
  await soon(() => expect(listens).toBe(3));
});
