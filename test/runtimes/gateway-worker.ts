/** A Worker that uses what keeps working between requests: guarded listens, proxies and optional mounts. */
import { defineServer } from 'tenon-mcp';
import { connect } from 'tenon-mcp/client';
import { proxy, searchable } from 'tenon-mcp/compose';
import { createFetchHandler } from 'tenon-mcp/fetch';
import { deadline } from 'tenon-mcp/middleware';

/** The origin of the test's own upstream. */
declare const UPSTREAM: string;

const named = (name: string) =>
  defineServer({ name, version: '1.0.0', secret: 'a secret for tests that is long enough' });
const notes = defineServer({ name: 'notes', version: '1.0.0', secret: 'x'.repeat(32), subscriptions: true });
notes
  .resource('note://a', { name: 'a', authorize: async () => (await fetch(`${UPSTREAM}/allowed`)).ok }, () => 'A')
  .tool('touch', {}, () => notes.notify.resourceUpdated('note://a').then(() => 'touched'));

const servers = {
  notes,
  search: named('search').mount('', searchable(named('inner').tool('plane', {}, () => 'planed'))),
  older: named('older').mount(
    '',
    proxy(() => connect(`${UPSTREAM}/mcp`, { protocolVersion: '2025-11-25', capabilities: { elicitation: {} } })),
  ),
  hurried: named('hurried')
    .use(deadline(300))
    .mount(
      '',
      proxy(() => connect(`${UPSTREAM}/cold`)),
    ),
  optional: named('optional').mount(
    '',
    proxy(() => connect(`${UPSTREAM}/slow`)),
    { optional: true, waitMs: 1_500 },
  ),
};
const handlers = new Map(Object.entries(servers).map(([name, server]) => [`/${name}`, createFetchHandler(server)]));

export default {
  fetch: (request: Request, ...more: unknown[]) => handlers.get(new URL(request.url).pathname)?.(request, ...more),
};
