/** Made-up changes that must hold through mounts, proxies and caches. */
import { refTo } from '../../../codegen/schema.js';
import { message, object, text } from '../../codegen/small-schema.js';
import {
  add,
  addNotification,
  addRequest,
  at,
  type Change,
  drop,
  failed,
  flag,
  integer,
  join,
  prefix,
  renameMember,
  thrice,
} from './edits.js';

const composing = `const { proxy, transform } = await import('tenon-mcp/compose');
  const another = () => defineServer({ name: 'another', version: '1', subscriptions: true });
  const through = (upstream: Server) => open({ protocolVersion: next }, upstream);`;

export const gateways: Change[] = [
  {
    name: 'a cursor on reads and calls',
    edit(schema) {
      for (const name of ['ReadResource', 'CallTool']) {
        add(at(schema, `${name}RequestParams`), 'cursor', text);
        add(at(schema, `${name}Result`), 'nextCursor', text);
      }
    },
    use: `${composing}
      const upstream = another().tool('t', {}, () => 'called').resource('up://a', { name: 'a' }, () => 'theirs');
      server.resource('own://a', { name: 'a' }, () => 'ours').mount('up', proxy(await through(upstream)));
      const client = await open();
      const read = async (uri: string) => (await client.readResource(uri)).contents.map((each) => 'text' in each && each.text);
      return [...(await read('own://a')), ...(await read('up://a')), said(await client.callTool('up_t'))];`,
    gives: thrice(['ours', 'theirs', 'called']),
  },
  {
    name: 'params without which a request would do something else',
    edit(schema) {
      add(at(schema, 'CallToolRequestParams'), 'dryRun', flag);
      add(at(schema, 'CallToolRequestParams'), 'hint', text);
      add(at(schema, 'CallToolRequestParams'), 'copies', { ...integer, default: 1 });
    },
    lines: {
      methods: {
        'tools/call': { capability: ['tools'], nameHeader: 'name', paramHeaders: 'arguments', dispensable: ['hint'] },
      },
    },
    use: `${composing}
      let runs = 0;
      const upstream = await open({}, another().tool('t', {}, () => 'run ' + ++runs));
      const gateway = await through(server.mount('up', proxy(upstream)));
      const tried = [];
      for (const params of [{ dryRun: true }, { copies: 2 }, { dryRun: false, copies: 1, hint: 'soon' }])
        tried.push(await upstream.request('tools/call', { name: 't', ...params }).then(said, failure));
      return [...tried, await gateway.request('tools/call', { name: 'up_t', dryRun: true }).then(said, failure)];`,
    gives: [
      ['run 1', 'run 2', 'run 3', 'run 4'],
      ...(['2026-07-28', '2025-11-25'].map((revision) => [
        failed(`Revision ${revision} cannot carry this tools/call: /dryRun: would be lost`),
        failed('/copies: would be lost'),
        'run 1',
        failed('The upstream server cannot take these params: /dryRun'),
      ]) as [unknown, unknown]),
    ],
  },
  {
    name: 'params that a request can do without: a copy of its name, and one of a retry',
    edit(schema) {
      add(at(schema, 'GetPromptRequestParams'), 'label', text, true);
      for (const name of ['InputResponse', 'GetPrompt']) add(at(schema, `${name}RequestParams`), 'attempt', integer);
    },
    lines: { supplied: { 'GetPromptRequestParams.label': { from: 'name' } } },
    use: `${composing}
      const upstream = await open({}, another().prompt('p', {}, () => 'Hello'));
      const gateway = await through(server.mount('up', proxy(upstream)));
      const results = [await gateway.getPrompt('up_p'), await upstream.request('prompts/get', { name: 'p', attempt: 2 })];
      return results.map(({ messages }) => messages.length);`,
    gives: thrice([1, 1]),
  },
  {
    name: 'a bound that only an acknowledgement has',
    edit(schema) {
      const granted = structuredClone(at(schema, 'SubscriptionFilter'));
      add(granted, 'resourceSubscriptions', { type: 'array', items: text, maxItems: 2 });
      add(at(schema, 'SubscriptionsAcknowledgedNotificationParams'), 'notifications', granted);
    },
    use: `const client = await open({}, server.resource('a://{id}', { name: 'a' }, () => ''));
      return client.listen({ resourceSubscriptions: ['a://1', 'a://2', 'a://3'] }).then(() => 'listening', failure);`,
    gives: [failed('Internal error'), 'listening', 'listening'],
  },
  {
    name: 'a bound on a notification',
    edit: (schema) => add(at(schema, 'LoggingMessageNotificationParams'), 'logger', { ...text, maxLength: 8 }),
    use: `const heard: unknown[] = [];
      const noisy = defineServer({ name: 'noisy', version: '1', onError: (error) => void heard.push(failure(error as Error)) });
      noisy.tool('t', {}, async (_, ctx) => {
        for (const logger of ['far too long', 'short']) await ctx.info('hello', { logger });
        return '';
      });
      await (await open({ onLog: ({ logger }) => heard.push(logger) }, noisy)).callTool('t');
      return heard;`,
    gives: [
      [failed('notifications/message under 2097-03-01: /logger'), 'short'],
      ['far too long', 'short'],
      ['far too long', 'short'],
    ],
  },
  {
    name: 'a method about one resource, among mounts',
    edit(schema) {
      addRequest(schema, 'StatResource', 'resources/stat', { uri: text }, { size: integer });
      add(at(schema, 'ServerCapabilities.resources'), 'stat', flag);
    },
    lines: { methods: { 'resources/stat': { capability: ['resources', 'stat'], nameHeader: 'uri' } } },
    use: `${composing}
      const holding = (uri: string, size: number) =>
        another().resource(uri, { name: 'it' }, () => '').method('resources/stat', {}, () => ({ size }));
      server.mount('', transform(holding('a://1', 1).resource('a://hidden', { name: 'it' }, () => ''), { hide: ['a://hidden'] }));
      server.mount('', proxy(await through(holding('a://4', 4)))).mount('', holding('a://2', 2));
      server.mount('', transform(holding('a://3', 3), { hide: ['resources/stat'] }));
      server.mount('', another().resource('a://hid{rest}', { name: 'shown elsewhere' }, () => ''));
      const client = await open();
      const stat = (uri: string) => client.request('resources/stat', { uri }).then(({ size }) => size, failure);
      return revision === next ? Promise.all(['1', '2', '3', '4', 'new', 'hidden'].map((id) => stat('a://' + id))) : stat('a://1');`,
    gives: [[1, 2, 1, 1, 1, failed('Resource not found')], failed('resources/stat'), failed('resources/stat')],
  },
  {
    name: 'a method about one tool, under a prefix, a new name and a proxy',
    edit(schema) {
      addRequest(schema, 'DescribeTool', 'tools/describe', { name: text }, { about: text });
      add(at(schema, 'ServerCapabilities.tools'), 'describe', flag);
    },
    lines: { methods: { 'tools/describe': { capability: ['tools', 'describe'], nameHeader: 'name' } } },
    use: `${composing}
      const describing = (place: string) =>
        another().tool('t', {}, () => '').tool('secret', {}, () => '').method('tools/describe', {}, ({ name }) => ({ about: place + ' ' + name }));
      server.mount('', transform(describing('first'), { hide: ['secret'], rename: { t: 'u' } })).mount('in', describing('second'));
      server.mount('up', proxy(await through(describing('far')), { methods: [serverTable.requests['tools/describe']] }));
      const client = await open();
      const about = (name: string) => client.request('tools/describe', { name }).then(({ about }) => about, failure);
      return revision === next ? Promise.all(['u', 'in_t', 'up_t', 't', 'secret'].map(about)) : about('u');`,
    gives: [
      ['first t', 'second t', 'far t', failed('Unknown name'), failed('Unknown name')],
      failed('tools/describe'),
      failed('tools/describe'),
    ],
  },
  {
    name: 'methods about a tool that has hidden arguments',
    edit(schema) {
      addRequest(schema, 'PriceTool', 'tools/price', { name: text, arguments: { type: 'object' } }, { sent: text });
    },
    lines: { methods: { 'tools/price': { capability: ['tools'], nameHeader: 'name' } } },
    use: `${composing}
      const inner = another().tool('t', {}, () => '');
      inner.method('tools/price', {}, (params) => ({ sent: JSON.stringify(params.arguments) }));
      inner.method('tools/describe', {}, (params) => ({ about: Object.keys(params).sort().join() }));
      const client = await through(server.mount('', transform(inner, { edit: { t: { arguments: { key: 'ours' } } } })));
      const priced = async (params = {}) => (await client.request('tools/price', { name: 't', ...params })).sent;
      return [await priced({ arguments: { key: 'theirs' } }), await priced(), (await client.request('tools/describe', { name: 't' })).about];`,
    gives: thrice(['{"key":"ours"}', '{"key":"ours"}', '_meta,name']),
  },
  {
    name: 'those methods, about definitions that are guarded',
    edit: () => undefined,
    use: `${composing}
      const inner = another().tool('t', { scopes: ['admin'] }, () => '').tool('open', {}, () => '');
      inner.resource('a://scoped', { name: 'a', scopes: ['admin'] }, () => '');
      inner.resource('a://{id}', { name: 'b', authorize: ({ id }) => id === 'mine' }, () => '');
      const { requests } = (await import('tenon-mcp/protocol/2097-03-01')).serverTable;
      inner.method(requests['tools/describe'], {}, () => ({ about: 'it' })).method('resources/stat', {}, () => ({ size: 1 }));
      const tried = [];
      for (const client of [await through(inner), await through(server.mount('', inner))]) {
        for (const name of ['t', 'open']) tried.push(await client.request('tools/describe', { name }).then(() => 'served', failure));
        for (const uri of ['a://scoped', 'a://theirs', 'a://mine']) tried.push(await client.request('resources/stat', { uri }).then(() => 'served', failure));
      }
      return tried;`,
    gives: thrice([0, 1].flatMap(() => [failed('admin'), 'served', failed('admin'), failed('not found'), 'served'])),
  },
  {
    name: 'a method with cache hints, about a resource that is guarded',
    edit(schema) {
      const { ttlMs = {}, cacheScope = {} } = at(schema, 'CacheableResult').properties ?? {};
      addRequest(schema, 'PeekResource', 'resources/peek', { uri: text }, { ttlMs, cacheScope });
    },
    lines: { methods: { 'resources/peek': { capability: ['resources'], nameHeader: 'uri', readOnly: true } } },
    use: `${composing}
      const { responseCache } = await import('tenon-mcp/middleware');
      let isOpen = true;
      server.use(responseCache({ ttlMs: 60_000, key: () => 'all' })).resource('a://guarded', { name: 'a', authorize: () => isOpen }, () => '');
      server.method('resources/peek', {}, () => ({ ttlMs: 60_000, cacheScope: 'public' }));
      const client = await through(server);
      const peek = (uri: string) => client.request('resources/peek', { uri }, { cache: false }).then(({ cacheScope }) => cacheScope, failure);
      const scopes = [await peek('a://other'), await peek('a://guarded')];
      isOpen = false;
      return [...scopes, await peek('a://guarded')];`,
    gives: thrice(['public', 'private', failed('not found')]),
  },
  {
    name: 'a paged method and a notification, given by their names',
    edit(schema) {
      const groups = { type: 'array', items: object({ name: text }, 'name') };
      addRequest(schema, 'ListGroups', 'groups/list', { cursor: text }, { groups, nextCursor: text });
      addNotification(schema, 'ServerNotification', 'RegroupedNotification', 'notifications/regrouped', {});
      add(at(schema, 'SubscriptionFilter'), 'regrouped', flag);
    },
    lines: {
      methods: {
        'groups/list': { capability: [], key: 'name' },
        'notifications/regrouped': { capability: [], filter: 'regrouped' },
      },
    },
    use: `${composing}
      const upstream = another().method('groups/list', {}, ({ cursor }) => (cursor ? { groups: [{ name: 'b' }] } : { groups: [{ name: 'a' }], nextCursor: 'on' }));
      server.mount('', proxy(await through(upstream), { methods: ['groups/list'] })).announces('notifications/regrouped', { scopes: ['admin'] });
      const client = await through(server);
      return [(await client.list(serverTable.requests['groups/list'], {})).map(({ name }) => name), await client.listen({ regrouped: true }).then(() => 'listening', failure)];`,
    gives: thrice([['a', 'b'], failed('admin')]),
  },
  {
    name: 'a list that may ask, in a mount',
    edit(schema) {
      schema.ListPromptsRequestParams = structuredClone(at(schema, 'PaginatedRequestParams'));
      add(at(schema, 'ListPromptsRequestParams'), 'inputResponses', refTo('InputResponses'));
      add(at(schema, 'ListPromptsRequestParams'), 'requestState', text);
      add(at(schema, 'ListPromptsRequest'), 'params', refTo('ListPromptsRequestParams'));
    },
    use: `${composing}
      const { inputRequired } = await import('tenon-mcp');
      let reported = '';
      const host = defineServer({ name: 'host', version: '1', onError: (error) => void (reported = failure(error as Error)) });
      host.mount('', another().prompt('p', {}, () => '').use('prompts/list', () => inputRequired({ requestState: 'again' })));
      await (await through(host)).listPrompts().catch(failure);
      return reported;`,
    gives: thrice(failed('A merged list cannot ask for input')),
  },
  {
    name: 'one block or a list of them, where programs take one',
    edit: (schema) =>
      add(at(schema, 'PromptMessage'), 'content', {
        anyOf: [refTo('ContentBlock'), { type: 'array', items: refTo('ContentBlock') }],
      }),
    lines: { merged: { '/PromptMessage/properties/content': refTo('ContentBlock') } },
    use: `server.prompt('p', {}, () => 'Hello');
      const got = async (count: number) => {
        const fetch = rewriting(({ result }) => void result?.messages?.forEach((each: { content: unknown }) => (each.content = Array(count).fill(each.content))));
        return (await open({ fetch, protocolVersion: next })).getPrompt('p').then(({ messages }) => messages[0]?.content.type, failure);
      };
      return [await got(1), await got(2)];`,
    gives: thrice(['text', failed('/messages/0/content')]),
  },
  {
    name: "a param of progress and a call's own notification, through a proxy",
    edit(schema) {
      add(at(schema, 'ProgressNotificationParams'), 'stage', text);
      const params = { progressToken: refTo('ProgressToken'), part: text };
      addNotification(schema, 'ServerNotification', 'PartialNotification', 'notifications/partial', params);
    },
    lines: { methods: { 'notifications/partial': { capability: [] } } },
    use: `${composing}
      const upstream = another().tool('t', {}, async (_, { notify, progressToken = 0 }) => {
        await notify('notifications/progress', { progressToken, progress: 1, stage: 'first' });
        await notify('notifications/partial', { progressToken, part: 'half' });
        return '';
      });
      const { options, sent } = watching();
      const client = await open(options, server.mount('up', proxy(await through(upstream))));
      const heard: unknown[] = [];
      client.onNotification('notifications/partial', ({ part, progressToken }) => heard.push(part, progressToken === sent().id));
      await client.listTools();
      await client.listTools({ cache: false });
      await client.callTool('up_t', {}, { onProgress: ({ stage = null }) => heard.push(stage) });
      return heard;`,
    gives: [['first', 'half', true], [null], [null]],
  },
  {
    name: 'a notification that is listened for, through a proxy',
    edit(schema) {
      addNotification(schema, 'ServerNotification', 'AlarmNotification', 'notifications/alarm', { cause: text });
      add(at(schema, 'SubscriptionFilter'), 'alarms', flag);
      add(at(schema, 'ServerCapabilities'), 'alarms', refTo('JSONObject'));
    },
    lines: { methods: { 'notifications/alarm': { capability: ['alarms'], filter: 'alarms' } } },
    use: `${composing}
      const upstream = defineServer({ name: 'far', version: '1', subscriptions: true, capabilities: { alarms: {} } });
      server.mount('up', proxy(await through(upstream)));
      const alarms = await (await open()).listen({ alarms: true });
      if (!alarms.granted.alarms) return 'not granted';
      const ringing = setInterval(() => upstream.notify.send('notifications/alarm', { cause: 'smoke' }), 20);
      const { value } = await alarms.next().finally(() => clearInterval(ringing));
      return value?.method === 'notifications/alarm' && value.params.cause;`,
    gives: ['smoke', 'not granted', 'not granted'],
  },
  {
    name: 'that notification, through a proxy that connects at need',
    edit: () => undefined,
    use: `${composing}
      const upstream = defineServer({ name: 'far', version: '1', subscriptions: true, capabilities: { alarms: {} } });
      const alarms = await (await through(server.mount('up', proxy(() => through(upstream))))).listen({ alarms: true });
      const ringing = setInterval(() => upstream.notify.send('notifications/alarm', { cause: 'smoke' }), 20);
      return (await (alarms.granted.alarms && alarms.next().finally(() => clearInterval(ringing))) || {}).value?.method;`,
    gives: thrice('notifications/alarm'),
  },
  {
    name: 'an ask, by a call and by a task, through a proxy',
    edit(schema) {
      join(schema, 'InputRequest', 'PayRequest', message('payments/confirm', object({ cents: integer }, 'cents')));
      join(schema, 'InputResponse', 'PayResult', object({ paid: flag }, 'paid'));
      add(at(schema, 'ClientCapabilities'), 'payments', { type: 'object' });
    },
    lines: { methods: { 'payments/confirm': { capability: ['payments'] } } },
    use: `${composing}
      const { tasks } = await import('tenon-mcp/tasks');
      const { clientTasks } = await import('tenon-mcp/tasks/client');
      const upstream = defineServer({ name: 'shop', version: '1', extensions: [tasks({ pollIntervalMs: 10 })] })
        .tool('now', { replay: true }, async (_, ctx) => 'paid ' + (await ctx.ask('p', 'payments/confirm', { cents: 1 })).paid)
        .tool('later', { task: 'required', replay: true }, async (_, ctx) => {
          await ctx.startTask();
          return 'paid ' + (await ctx.ask('p', 'payments/confirm', { cents: 1 })).paid;
        });
      server.mount('', proxy(await open({ protocolVersion: undefined, extensions: [clientTasks()] }, upstream)));
      const client = await open({ onAsk: { 'payments/confirm': () => ({ paid: true }) } });
      return Promise.all((revision === next ? ['now', 'later'] : ['now']).map((name) => client.callTool(name).then(said, failure)));`,
    gives: [
      ['paid true', 'paid true'],
      [failed('revision 2026-07-28 cannot carry payments/confirm')],
      [failed('revision 2025-11-25 cannot carry payments/confirm')],
    ],
  },
  {
    name: 'an upstream that gains the revision while its gateway runs',
    edit: () => undefined,
    use: `${composing}
      const serving = (revisions?: ['2026-07-28']) =>
        serveHttp(defineServer({ name: 'far', version: '1', ...(revisions && { revisions }) }).tool('t', {}, (_, ctx) => ctx.protocolVersion), { port: 0 });
      let { url } = await serving(['2026-07-28']);
      const now = performance.now.bind(performance);
      performance.now = () => now() - 60_000;
      let isUpgraded = false;
      const connecting = (failsDiscovery: boolean) => connect(url, {
        fetch: async (_, init) => isUpgraded && failsDiscovery && String(init.body).includes('server/discover') ? new Response('', { status: 500 }) : fetch(url, init),
      });
      const [sound, flaky] = await Promise.all([connecting(false), connecting(true)]).finally(() => (performance.now = now));
      ({ url } = await serving());
      isUpgraded = true;
      const client = await open({}, server.mount('sound', proxy(sound)).mount('flaky', proxy(flaky)));
      return [said(await client.callTool('sound_t')), said(await client.callTool('flaky_t'))];`,
    gives: [
      ['2097-03-01', '2026-07-28'],
      ['2026-07-28', '2026-07-28'],
      ['2026-07-28', '2026-07-28'],
    ],
  },
  {
    name: 'a rollout, in which one request reaches a replica without the revision',
    edit: (schema) => renameMember(at(schema, 'CallToolResult'), 'isError', 'failed'),
    lines: { moved: { 'CallToolResult.isError': 'failed' } },
    use: `let finish = () => {};
      const started = new Promise<void>((running) => void server.tool('slow', {}, async () => {
        await new Promise<void>((resolve) => ((finish = resolve), running()));
        return { content: [], isError: true };
      }));
      const earlier = defineServer({ name: 'new', version: '1', secret: 'x'.repeat(32), revisions: ['2026-07-28'] });
      for (const replica of [server, earlier]) {
        replica.tool('ask', { replay: true }, async (_, ctx) => (await ctx.elicit('a', { message: '?', schema: { type: 'object', properties: {} } })).action + ' ' + ctx.protocolVersion);
        replica.method('tools/describe', {}, () => ({ about: 'it' }));
      }
      const old = (await serveHttp(earlier, { port: 0 })).url;
      let isOld = false;
      const options: ClientOptions = { protocolVersion: undefined, fetch: (url, init) => fetch(isOld ? old : url, init) };
      const client = await open({ ...options, onElicit: () => ((isOld = !isOld), { action: 'decline' }) });
      const slow = client.callTool('slow');
      await started;
      const asked = said(await client.request('tools/call', { name: 'ask', dryRun: false }));
      const joined = await open(options);
      isOld = false;
      finish();
      const { isError } = await slow;
      const { about } = await joined.request('tools/describe', { name: 'ask' });
      const now = performance.now.bind(performance);
      performance.now = () => now() + 31_000;
      await client.listTools({ cache: false }).finally(() => (performance.now = now));
      return [asked, isError, about, client.protocolVersion];`,
    gives: thrice(['decline 2026-07-28', true, 'it', '2097-03-01']),
  },
  {
    name: 'a notification that is listened for by a list, through a proxy',
    edit(schema) {
      addNotification(schema, 'ServerNotification', 'MailNotification', 'notifications/mail', {
        box: text,
        from: text,
      });
      add(at(schema, 'SubscriptionFilter'), 'boxes', { type: 'array', items: text });
      add(at(schema, 'ServerCapabilities'), 'mail', refTo('JSONObject'));
    },
    lines: { methods: { 'notifications/mail': { capability: ['mail'], filter: 'boxes', filterBy: 'box' } } },
    use: `${composing}
      const upstream = defineServer({ name: 'far', version: '1', subscriptions: true, capabilities: { mail: {} } });
      server.mount('up', proxy(await through(upstream)));
      const mail = await (await open()).listen({ boxes: ['work'] });
      if (!mail.granted.boxes) return 'not granted';
      for (const box of ['home', 'work']) await upstream.notify.send('notifications/mail', { box, from: box + ' friend' });
      const { value } = await mail.next();
      return value?.method === 'notifications/mail' && value.params.from;`,
    gives: ['work friend', 'not granted', 'not granted'],
  },
  {
    name: 'a param about a whole list, which a mount is not given',
    edit(schema) {
      schema.ListResourcesRequestParams = structuredClone(at(schema, 'PaginatedRequestParams'));
      for (const name of ['ifNoneMatch', 'topic']) add(at(schema, 'ListResourcesRequestParams'), name, text);
      add(at(schema, 'ListResourcesRequest'), 'params', refTo('ListResourcesRequestParams'));
    },
    lines: { passedToMounts: { ifNoneMatch: false, topic: true } },
    use: `${composing}
      const heard: unknown[] = [];
      const inner = another().resource('a://b', { name: 'b' }, () => '').use('resources/list', ({ params }, _, next) => {
        heard.push(params.ifNoneMatch ?? null, params.topic ?? null);
        return next();
      });
      await (await open({}, server.mount('in', inner))).request('resources/list', { ifNoneMatch: 'v1', topic: 'oak' });
      return heard;`,
    gives: [
      [null, 'oak'],
      [null, null],
      [null, null],
    ],
  },
  {
    name: 'a _meta key that shapes an answer, through both caches',
    edit(schema) {
      add(at(schema, 'RequestMetaObject'), `${prefix}language`, text);
      add(at(schema, 'RequestMetaObject'), 'traceparent', text);
    },
    use: `let reads = 0;
      server.use((await import('tenon-mcp/middleware')).responseCache({ ttlMs: 60_000, key: () => '' }));
      server.resource('a://b', { name: 'b', cache: { ttlMs: 60_000, cacheScope: 'public' } }, (_, ctx) => ctx.language + ' ' + ++reads);
      const client = await open();
      const read = async (language: string, cache = true) => {
        const meta = { '${prefix}language': language, traceparent: crypto.randomUUID() };
        return (await client.readResource('a://b', { meta, cache })).contents.map((each) => 'text' in each && each.text).join();
      };
      return [await read('fr'), await read('de'), await read('fr'), await read('de', false)];`,
    gives: thrice(['fr 1', 'de 2', 'fr 1', 'de 2']),
  },
  {
    name: 'a field whose name is nearly that of an option',
    edit: (schema) => add(at(schema, 'Tool'), 'outputs', { type: 'array', items: text }),
    use: `server.tool('t', { outputs: ['csv'] }, () => '');
      return (await (await open()).listTools())[0]?.outputs ?? null;`,
    gives: [['csv'], null, null],
  },
  {
    name: "a bound that a server's own description is over",
    edit: (schema) => add(at(schema, 'DiscoverResult'), 'ttlMs', { ...integer, minimum: 0, maximum: 1_000 }),
    use: `const lasting = defineServer({ name: 'lasting', version: '1', cache: { ttlMs: 5_000 }, onError() {} });
      return (await open({ protocolVersion: undefined }, lasting)).protocolVersion;`,
    gives: thrice('2026-07-28'),
  },
  {
    name: 'a required field of discovery, which an earlier server answers without a look at the version',
    edit: (schema) => add(at(schema, 'DiscoverResult'), 'motto', text, true),
    lines: { supplied: { 'DiscoverResult.motto': { value: '' } } },
    use: `const result = { resultType: 'complete', ttlMs: 0, cacheScope: 'private', capabilities: {}, supportedVersions: ['2026-07-28'] };
      const fetch = async (_: string, { body }: RequestInit) => Response.json({ jsonrpc: '2.0', id: JSON.parse(String(body)).id, result });
      return (await open({ fetch, protocolVersion: undefined })).protocolVersion;`,
    gives: thrice('2026-07-28'),
  },
  {
    name: "a bound that the result of another revision's task is over",
    edit: (schema) => Object.assign(at(schema, 'CallToolResult.content'), { maxItems: 50 }),
    use: `const { tasks } = await import('tenon-mcp/tasks');
      const { clientTasks, tasksOf } = await import('tenon-mcp/tasks/client');
      const served = defineServer({ name: 'slow', version: '1', extensions: [tasks({ pollIntervalMs: 10 })] });
      served.tool('slow', { task: 'required' }, (_, ctx) => ctx.startTask().then(() => ({ content: Array(51).fill({ type: 'text', text: 'a' }) })));
      const reading = async (protocolVersion: protocol.Revision) => tasksOf(await open({ extensions: [clientTasks()], protocolVersion }, served));
      const { taskId = '' } = (await (await reading('2026-07-28')).start('slow')).task ?? {};
      return (await (await reading(revision)).wait(taskId)).content.length;`,
    gives: [failed("cannot carry this task's result"), 51, failed('tasks')],
  },
  {
    name: 'no structured value',
    edit: (schema) => drop(at(schema, 'CallToolResult'), 'structuredContent'),
    lines: { dropped: ['CallToolResult.structuredContent'] },
    advice: 'add "CallToolResult.structuredContent" to `dropped`',
    use: `const output = { type: 'object', properties: { n: { type: 'number' } } } as const;
      return (await (await open({}, server.tool('t', { output }, () => ({ n: 1 })))).callTool('t')).structuredContent;`,
    gives: thrice({ n: 1 }),
  },
  {
    name: 'required fields that are now in a required object',
    edit(schema) {
      add(at(schema, 'ListToolsResult'), 'cache', object({ ttlMs: integer }, 'ttlMs'), true);
      drop(at(schema, 'ListToolsResult'), 'ttlMs');
    },
    lines: { moved: { 'ListToolsResult.ttlMs': 'cache.ttlMs' } },
    advice: 'add "ListToolsResult.ttlMs": "cache.ttlMs" under `moved`',
    use: `const lasting = defineServer({ name: 'lasting', version: '1', cache: { ttlMs: 500 } }).tool('t', {}, () => '');
      const { options, received } = watching();
      const { ttlMs } = await (await open(options, lasting)).request('tools/list');
      return [ttlMs, received().result.cache ?? null];`,
    gives: [
      [500, { ttlMs: 500 }],
      [500, null],
      [0, null],
    ],
  },
];
