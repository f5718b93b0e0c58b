/** What a client that names no revision makes of the additions and removals. */
import { expect } from 'vitest';
import { add, addNotification, at, type Change, failed, flag, thrice } from './edits.js';

const start = `const { proxy } = await import('tenon-mcp/compose');
  const { followExchange } = await import('./src/protocol/check-message.js');
  const { spawnServer } = await import('tenon-mcp/stdio');
  const { todaysServer } = await import('./today.js');
  const any = { protocolVersion: undefined };
  const onListRoots = () => ({ roots: [{ uri: 'file:///a' }] });
  const completion = { ref: { type: 'ref/resource', uri: 'note://by/{id}' }, argument: { name: 'id', value: '' } } as const;`;

const using = (name: string, use: string, gives: Change['gives']): Change => ({
  name,
  edit: () => undefined,
  use: `${start}\n${use}`,
  ...(gives && { gives }),
});

export const unpinned: Change[] = [
  {
    ...using(
      'a new notification and a removed one, through one proxy',
      `const upstream = todaysServer();
      const gateway = server.mount('', proxy(await open(any, upstream)));
      const added = await (await open({ protocolVersion: next }, gateway)).listen({ rang: true });
      const removed = await (await open({ protocolVersion: '2026-07-28' }, gateway)).listen({ promptsListChanged: true });
      const timer = setInterval(() => [upstream.notify.send('notifications/rang', {}), upstream.notify.promptsListChanged()], 50);
      const heard = await Promise.all([added.next(), removed.next()]);
      clearInterval(timer);
      return heard.map(({ value }) => value?.method);`,
      thrice(['notifications/rang', 'notifications/prompts/list_changed']),
    ),
    edit(schema) {
      addNotification(schema, 'ServerNotification', 'RangNotification', 'notifications/rang', {});
      add(at(schema, 'SubscriptionFilter'), 'rang', flag);
    },
    lines: { methods: { 'notifications/rang': { capability: [], filter: 'rang' } } },
  },
  using(
    'the newest revision, by a client that uses nothing removed',
    `server.tool('film', {}, () => ({ content: [{ type: 'video', data: 'AA==', mimeType: 'video/mp4' }] }));
    const client = await open({ ...any, onElicit: () => ({ action: 'decline' }) });
    return [client.protocolVersion === next, said(await client.callTool('film'))];`,
    thrice([true, 'video']),
  ),
  using(
    'a removed method, whose capability still shows',
    `const client = await open(any, todaysServer());
    return [client.serverCapabilities.completions, (await client.complete(completion)).completion.values];`,
    thrice([{}, ['a', 'b']]),
  ),
  using(
    "removed asks and logs, by one call's callbacks, beside calls under the newest revision",
    `const given = [];
    const child = spawnServer({ command: process.execPath, args: ['--import', 'tsx', 'serve.ts'] });
    for (const target of [(await serveHttp(todaysServer(), { port: 0 })).url, child]) {
      const exchange = await followExchange();
      const findings: unknown[] = [];
      await using client = await connect(target, {
        strict: true,
        onMessage: (direction, text) => findings.push(...exchange.check(text, direction === 'sent' ? 'client' : 'server').findings),
      });
      const logs: unknown[] = [];
      const results = await Promise.all([
        client.callTool('roots', {}, { onListRoots }),
        client.callTool('report', {}, { onLog: ({ data }) => logs.push(data) }),
        client.callTool('text'),
      ]);
      given.push([...results.map(said), logs, findings]);
    }
    return given;`,
    thrice(Array(2).fill(['file:///a', 'reported', 'hello', ['working'], []])),
  ),
  using(
    'a removed notification',
    `const client = await open(any, todaysServer());
    const changes = await client.listen({ promptsListChanged: true });
    await client.callTool('touch');
    return (await changes.next()).value?.method;`,
    thrice('notifications/prompts/list_changed'),
  ),
  using(
    'a new method, by a client that keeps to an earlier revision for its callbacks',
    `server.method('resources/write', {}, () => ({ written: true }));
    const client = await open({ ...any, onListRoots });
    return [client.protocolVersion, client.serverCapabilities.resources?.write, (await client.request('resources/write', { uri: 'a://b' })).written];`,
    thrice(['2026-07-28', true, true]),
  ),
  using(
    "what was removed, through a proxy, by the caller's revision",
    `const client = await open({ onListRoots }, server.mount('', proxy(await open(any, todaysServer()))));
    const values = await client.complete(completion).then(({ completion }) => completion.values, failure);
    return [said(await client.callTool('audio')), await client.callTool('roots').then(said, failure), values];`,
    [
      [expect.stringContaining('left out'), expect.stringMatching(/^failed|roots/), failed('completion/complete')],
      ['audio', 'file:///a', ['a', 'b']],
      ['audio', 'file:///a', ['a', 'b']],
    ],
  ),
  using(
    "a removed field of a list, through a proxy, by the caller's revision",
    `const client = await open({}, server.mount('', proxy(await open(any, todaysServer()))));
    return (await client.listResources()).map(({ name }) => name);`,
    [['note://one'], ['one'], ['one']],
  ),
  using(
    'a new param of a list, whatever the callbacks, and not given up when the list fails',
    `const heard: unknown[] = [];
    const searched = defineServer({ name: 'searched', version: '1', onError() {} }).tool('any', {}, () => '');
    searched.use((request, _, next) => {
      if (request.method === 'tools/list' && heard.push(request.params.query) > 1) throw new Error('No index');
      return next();
    });
    const client = await open({ ...any, onListRoots }, searched);
    const list = () => client.request('tools/list', { query: 'oak' }).then(({ tools }) => tools.length, failure);
    return [await list(), await list(), heard];`,
    thrice([1, 'failed: Internal error', ['oak', 'oak']]),
  ),
  using(
    'a removed method, while the server gives up the earlier revision and takes it up again',
    `const [both, newest] = await Promise.all([undefined, [next] as const].map(async (revisions) => {
      const served = defineServer({ name: 'changing', version: '1', ...(revisions && { revisions }) });
      served.resource('note://by/{id}', { name: 'any', complete: { id: () => ['a'] } }, () => '');
      return String((await serveHttp(served, { port: 0 })).url);
    }));
    let url = String(both);
    const client = await connect(url, { fetch: (_, init) => fetch(url, init) });
    const given = [];
    for (const each of [both, newest, both]) {
      url = String(each);
      given.push(await client.complete(completion).then(({ completion }) => completion.values, failure));
    }
    return given;`,
    thrice([['a'], failed('has no "completion/complete"'), ['a']]),
  ),
  using(
    'a server that has only the newest revision, or that lists another and refuses it',
    `const only = () => defineServer({ name: 'only', version: '1', revisions: [next] }).prompt('p', {}, () => '');
    const fetch = rewriting((message) => void message.result?.supportedVersions?.push('2026-07-28'));
    const given = [];
    for (const options of [{}, { fetch }]) {
      const client = await open({ ...any, ...options }, only());
      given.push([client.protocolVersion === next, await client.complete(completion).catch(failure)]);
    }
    return given;`,
    thrice(Array(2).fill([true, failed('Revision 2097-03-01 has no "completion/complete"')])),
  ),
];
