/** Prints how many of a provider's servers are still held by what they mounted. */
import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'tenon-mcp/client';
import { provider, proxy } from 'tenon-mcp/compose';
import { testServer } from '../support/server.js';

const shared = testServer().server.tool('t', {}, () => 'ran');
const link = await connect(shared);
const upstream = proxy(link);
const made: WeakRef<object>[] = [];
const tenants = provider(({ server }) => {
  // The handler lives as long as any part of the server that has it.
  const handler = () => '';
  made.push(new WeakRef(handler));
  server
    .tool('own', {}, handler)
    .mount('a', shared)
    .mount('b', upstream)
    .mount(
      'c',
      proxy(async () => link),
    );
});
const gateway = testServer().server.mount('', tenants);
const results = [];
for (let count = 0; count < 50; count++) results.push(await gateway.callTool(`${'abc'[count % 3]}_t`));
await sleep(10);
globalThis.gc?.();
const ran = results.filter(({ isError }) => !isError).length;
console.log(JSON.stringify({ ran, held: made.filter((each) => each.deref()).length }));
