/** Made-up revisions. Changes that do not touch each other share one, as each takes a while to generate and compile. */
import { expect } from 'vitest';
import { refTo } from '../../../codegen/schema.js';
import { message, object, text } from '../../codegen/small-schema.js';
import {
  add,
  addNotification,
  addRequest,
  at,
  type Change,
  constant,
  drop,
  everyResult,
  flag,
  integer,
  join,
  loosen,
  prefix,
  remove,
  rename,
  renameMember,
  require,
} from './edits.js';
import { gateways } from './gateways.js';
import { moves } from './moves.js';
import { ownMoves, secondMoves } from './own-moves.js';
import { refinements } from './refinements.js';
import { replacements } from './replacements.js';
import { deepenings, reshapings } from './reshapings.js';
import { resultShapes } from './result-shapes.js';
import { unpinned } from './unpinned.js';

const leftOut = (what: string) => `[${what} content left out: this client's protocol revision cannot carry it]`;
/** A failure that names what the revision lacks, and the revision. */
const lacks = (what: string) => expect.stringMatching(new RegExp(`^failed: (?=.*${what})(?=.*20\\d\\d-\\d\\d-\\d\\d)`));

const additions: Change[] = [
  {
    name: 'a method, whose capability is a flag',
    edit(schema) {
      addRequest(schema, 'WriteResource', 'resources/write', { uri: text }, { written: flag });
      add(at(schema, 'ServerCapabilities.resources'), 'write', flag);
    },
    lines: { methods: { 'resources/write': { capability: ['resources', 'write'] } } },
    use: `server.method('resources/write', {}, ({ uri }) => ({ written: uri === 'a://b' }));
      const client = await open();
      return [client.serverCapabilities.resources?.write, (await client.request('resources/write', { uri: 'a://b' })).written];`,
    gives: [[true, true], lacks('resources/write'), lacks('resources/write')],
  },
  {
    name: 'a paged method, whose items share a name',
    edit(schema) {
      schema.Clock = object({ id: text, name: text }, 'id', 'name');
      addRequest(
        schema,
        'ListClocks',
        'clocks/list',
        { cursor: text },
        { clocks: { type: 'array', items: refTo('Clock') }, nextCursor: text },
      );
    },
    lines: { methods: { 'clocks/list': { capability: [], key: 'id' } } },
    use: `const clocks = (...ids: string[]) => ids.map((id) => ({ id, name: 'hall' }));
      server.method('clocks/list', {}, ({ cursor }) => (cursor ? { clocks: clocks('2', '3') } : { clocks: clocks('1', '2'), nextCursor: 'on' }));
      return (await (await open()).list(serverTable.requests['clocks/list'], {})).map(({ id }) => id);`,
    gives: [['1', '2', '3'], lacks('clocks/list'), lacks('clocks/list')],
  },
  {
    name: 'that method, in a mounted server',
    edit: () => undefined,
    use: `server.mount('inner', defineServer({ name: 'inner', version: '1' }).method('resources/write', {}, () => ({ written: true })));
      const client = await open();
      return [client.serverCapabilities.resources?.write, (await client.request('resources/write', { uri: 'a://b' })).written];`,
    gives: [[true, true], lacks('resources/write'), lacks('resources/write')],
  },
  {
    name: 'a notification that is listened for by a list',
    edit(schema) {
      addNotification(schema, 'ServerNotification', 'ClockStruckNotification', 'notifications/clocks/struck', {
        clock: text,
      });
      add(at(schema, 'SubscriptionFilter'), 'clocks', { type: 'array', items: text });
    },
    lines: { methods: { 'notifications/clocks/struck': { capability: [], filter: 'clocks' } } },
    use: `server.tool('any', {}, () => '');
      const changes = await (await open()).listen({ clocks: ['hall'], toolsListChanged: true });
      for (const clock of ['tower', 'hall']) await server.notify.send('notifications/clocks/struck', { clock });
      await server.notify.toolsListChanged();
      const heard = [];
      for await (const change of changes) {
        if (change.method !== 'notifications/clocks/struck') break;
        heard.push(change.params.clock);
      }
      return heard;`,
    gives: [['hall'], [], []],
  },
  {
    name: 'a notification that belongs to a request',
    edit: (schema) =>
      addNotification(schema, 'ServerNotification', 'PartialNotification', 'notifications/partial', { text }),
    lines: { methods: { 'notifications/partial': { capability: [] } } },
    use: `server.tool('talk', {}, async (_, ctx) => ctx.notify('notifications/partial', { text: 'so far' }).then(() => 'done'));
      const heard: string[] = [];
      const client = await open();
      client.onNotification('notifications/partial', ({ text }) => void heard.push(text));
      await client.callTool('talk');
      return heard;`,
    gives: [['so far'], [], []],
  },
  {
    name: 'a notification from the client',
    edit: (schema) =>
      addNotification(schema, 'ClientNotification', 'IdleNotification', 'notifications/idle', { seconds: integer }),
    lines: { methods: { 'notifications/idle': { capability: [] } } },
    use: `const heard = new Promise((resolve) => server.onNotification('notifications/idle', ({ seconds }) => resolve(seconds)));
      await (await open()).notify('notifications/idle', { seconds: 5 });
      return heard;`,
    gives: [5, lacks('notifications/idle'), lacks('notifications/idle')],
  },
  {
    name: 'an ask',
    edit(schema) {
      join(schema, 'InputRequest', 'PickColorRequest', message('colors/pick', object({ hint: text }, 'hint')));
      join(schema, 'InputResponse', 'PickColorResult', object({ color: text }, 'color'));
      add(at(schema, 'ClientCapabilities'), 'colors', { type: 'object' });
    },
    lines: { methods: { 'colors/pick': { capability: ['colors'] } } },
    use: `server.tool('paint', { replay: true }, async (_, ctx) => (await ctx.ask('c', 'colors/pick', { hint: 'sky' })).color);
      return said(await (await open({ onAsk: { 'colors/pick': ({ hint }) => ({ color: hint + ' blue' }) } })).callTool('paint'));`,
    gives: ['sky blue', lacks('colors/pick'), lacks('colors/pick')],
  },
  {
    name: 'a content type',
    edit: (schema) =>
      join(
        schema,
        'ContentBlock',
        'VideoContent',
        object({ type: constant('video'), data: text, mimeType: text }, 'type', 'data', 'mimeType'),
      ),
    use: `server.tool('film', {}, () => ({ content: [{ type: 'video', data: 'AA==', mimeType: 'video/mp4' }] }));
      return said(await (await open()).callTool('film'));`,
    gives: ['video', leftOut('video/mp4'), leftOut('video/mp4')],
  },
  {
    name: 'a content type that has no member in common with the others',
    edit: (schema) =>
      join(schema, 'ContentBlock', 'TableContent', object({ type: constant('table'), rows: integer }, 'type')),
    use: `server.tool('sheet', {}, () => ({ content: [{ type: 'table', rows: 2 }] }));
      return said(await (await open()).callTool('sheet'));`,
    gives: ['table', leftOut('table'), leftOut('table')],
  },
  {
    name: 'alternatives of the other tagged unions',
    edit(schema) {
      join(schema, 'PrimitiveSchemaDefinition', 'FileSchema', object({ type: constant('file') }, 'type'));
      join(
        schema,
        'ElicitRequestParams',
        'VoiceParams',
        object({ mode: constant('voice'), message: text }, 'mode', 'message'),
      );
      join(schema, 'SamplingMessageContentBlock', 'Thought', object({ type: constant('thought') }, 'type'));
      schema.ToolReference = object({ type: constant('ref/tool'), tool: text }, 'type', 'tool');
      const { anyOf = [] } = schema.CompleteRequestParams?.properties?.ref ?? {};
      anyOf.push(refTo('ToolReference'));
    },
  },
  {
    name: 'an identity field',
    edit: (schema) => add(at(schema, 'Implementation'), 'vendor', text),
    use: `return (await open({}, defineServer({ name: 'a', version: '1', vendor: 'Acme' }))).serverInfo?.vendor ?? null;`,
    gives: ['Acme', null, null],
  },
  {
    name: 'a field of a tool',
    edit: (schema) => add(at(schema, 'Tool'), 'costCents', integer),
    use: `server.tool('dear', { costCents: 3 }, () => '');
      return (await (await open()).listTools())[0]?.costCents ?? null;`,
    gives: [3, null, null],
  },
  {
    name: "fields with the names of a definition's options",
    edit(schema) {
      add(at(schema, 'Tool'), 'tags', { type: 'array', items: text });
      add(at(schema, 'Resource'), 'cache', text);
    },
    lines: { definitions: { leftOut: ['Tool.tags', 'Resource.cache'] } },
    advice: 'Add "Tool.tags", "Resource.cache" to `definitions.leftOut`',
    use: `server.tool('labelled', { tags: ['private'] }, () => '');
      return (await (await open()).listTools()).map((tool) => 'tags' in tool);`,
    gives: [[false], [false], [false]],
  },
  {
    name: 'a param of one of the methods that shared their params',
    edit(schema) {
      schema.ListToolsRequestParams = structuredClone(at(schema, 'PaginatedRequestParams'));
      add(at(schema, 'ListToolsRequestParams'), 'query', text);
      add(at(schema, 'ListToolsRequest'), 'params', refTo('ListToolsRequestParams'));
    },
    use: `let heard: unknown = null;
      server.tool('any', {}, () => '').use((request, _, next) => {
        if (request.method === 'tools/list') heard = request.params.query ?? null;
        return next();
      });
      await (await open()).request('tools/list', { query: 'oak' });
      return heard;`,
    gives: ['oak', null, null],
  },
  {
    name: 'a _meta key',
    edit: (schema) => add(at(schema, 'RequestMetaObject'), `${prefix}timeZone`, text),
    use: `server.tool('zone', {}, (_, ctx) => ctx.timeZone ?? 'none');
      return said(await (await open()).callTool('zone', {}, { meta: { '${prefix}timeZone': 'UTC' } }));`,
    gives: ['UTC', 'UTC', 'UTC'],
  },
  {
    name: 'a value of an enum that is required in places',
    edit: (schema) => void at(schema, 'Role').enum?.push('system'),
    lines: { substitutes: { Role: { system: 'user' } } },
    advice:
      'Under `substitutes`, add "Role": { "system": null } to refuse such messages, or give the nearest of ["assistant","user"]',
    use: `server.prompt('rules', {}, () => ({ messages: [{ role: 'system', content: { type: 'text', text: 'Be brief' } }] }));
      return (await (await open()).getPrompt('rules')).messages[0]?.role;`,
    gives: ['system', 'user', 'user'],
  },
  {
    name: 'a value of an optional enum',
    edit: (schema) => void at(schema, 'Icon.theme').enum?.push('sepia'),
    use: `server.tool('old', { icons: [{ src: 'a:b', theme: 'sepia' }] }, () => '');
      return (await (await open()).listTools())[0]?.icons;`,
    gives: [[{ src: 'a:b', theme: 'sepia' }], [{ src: 'a:b' }], [{ src: 'a:b' }]],
  },
];

const removals: Change[] = [
  {
    name: 'no roots/list',
    edit(schema) {
      remove(schema, 'ListRootsRequest', 'ListRootsResult', 'Root');
      drop(at(schema, 'ClientCapabilities'), 'roots');
    },
    differs: { roots: lacks('roots/list') },
  },
  {
    name: 'no sampling',
    edit(schema) {
      remove(schema, 'CreateMessageRequest', 'CreateMessageRequestParams', 'CreateMessageResult', 'SamplingMessage');
      drop(at(schema, 'ClientCapabilities'), 'sampling');
    },
    differs: { sample: lacks('sampling/createMessage') },
  },
  {
    name: 'no completion/complete',
    edit(schema) {
      remove(schema, 'CompleteRequest', 'CompleteRequestParams', 'CompleteResult', 'CompleteResultResponse');
      drop(at(schema, 'ServerCapabilities'), 'completions');
    },
    differs: { complete: lacks('completion/complete') },
  },
  {
    name: 'no audio',
    edit: (schema) => remove(schema, 'AudioContent'),
    differs: { audio: [leftOut('audio/wav')], task: [leftOut('audio/wav')] },
  },
  {
    name: 'no logging',
    edit(schema) {
      remove(schema, 'LoggingMessageNotification', 'LoggingMessageNotificationParams', 'LoggingLevel');
      drop(at(schema, 'RequestMetaObject'), `${prefix}logLevel`);
      drop(at(schema, 'ServerCapabilities'), 'logging');
    },
    differs: { log: [] },
  },
  {
    name: 'no notification that prompts changed',
    edit(schema) {
      remove(schema, 'PromptListChangedNotification');
      drop(at(schema, 'SubscriptionFilter'), 'promptsListChanged');
      drop(at(schema, 'ServerCapabilities.prompts'), 'listChanged');
    },
    differs: { changes: ['notifications/resources/updated'] },
  },
  {
    name: 'no asks while a prompt is got',
    edit(schema) {
      for (const param of ['inputResponses', 'requestState']) drop(at(schema, 'GetPromptRequestParams'), param);
    },
    use: `server.prompt('sure', { replay: true }, async (_, ctx) => (await ctx.elicit('a', { message: '?', schema: { type: 'object', properties: {} } })).action);
      const { messages } = await (await open({ onElicit: () => ({ action: 'decline' }) })).getPrompt('sure');
      return messages.map(({ content }) => content.type === 'text' && content.text);`,
    gives: [lacks('prompts/get'), ['decline'], ['decline']],
  },
  {
    name: 'no pages of prompts',
    edit(schema) {
      drop(at(schema, 'ListPromptsResult'), 'nextCursor');
      add(at(schema, 'ListPromptsRequest'), 'params', refTo('RequestParams'));
    },
    lines: { dropped: ['RequestParams.cursor', 'ListPromptsResult.nextCursor'] },
    advice: 'add "ListPromptsResult.nextCursor" to `dropped`',
    use: `const paged = () => defineServer({ name: 'paged', version: '1', pageSize: 1 }).prompt('a', {}, () => '').prompt('b', {}, () => '');
      const count = async (served: Server) => (await (await open({}, served)).listPrompts()).length;
      return [await count(paged()), await count(paged().mount('inner', paged()))];`,
    gives: [
      [2, 4],
      [2, 4],
      [2, 4],
    ],
  },
  {
    name: 'no optional field',
    edit: (schema) => drop(at(schema, 'Resource'), 'size'),
    use: `server.resource('a://b', { name: 'b', size: 1 }, () => 'b');
      return (await (await open()).listResources())[0]?.size ?? null;`,
    gives: [null, 1, 1],
  },
  {
    name: 'no required field',
    edit: (schema) => drop(at(schema, 'Resource'), 'name'),
    lines: { supplied: { 'Resource.name': { from: 'uri' } } },
    advice: 'Under `supplied`, add "Resource.name": { value: "" }',
    differs: { resources: ['note://one note://one'] },
  },
  {
    name: 'no cache hints on a result',
    edit: (schema) => ['ttlMs', 'cacheScope'].forEach((hint) => void drop(at(schema, 'ReadResourceResult'), hint)),
  },
];

const tightenings: Change[] = [
  {
    name: 'a required _meta key',
    edit: (schema) => add(at(schema, 'RequestMetaObject'), `${prefix}tenant`, text, true),
    lines: { supplied: { [`RequestMetaObject.${prefix}tenant`]: { value: 'public' } } },
    advice: `Under \`supplied\`, add "RequestMetaObject.${prefix}tenant": { value: "" }`,
    use: `server.tool('whose', {}, (_, ctx) => ctx.tenant ?? 'none');
      const client = await open();
      return [said(await client.callTool('whose')), said(await client.callTool('whose', {}, { meta: { '${prefix}tenant': 'acme' } }))];`,
    gives: [
      ['public', 'acme'],
      ['none', 'acme'],
      ['none', 'acme'],
    ],
  },
  {
    name: 'a field that every result requires',
    edit: (schema) => everyResult(schema).forEach((result) => void add(result, 'region', text, true)),
    lines: { supplied: { '*.region': { value: 'earth' } } },
    advice: 'Under `supplied`, add "*.region": { value: "" }',
    use: `server.tool('here', {}, () => 'Here');
      return (await (await open()).callTool('here')).region ?? null;`,
    gives: ['earth', null, null],
  },
  {
    name: "a required key of a result's _meta",
    edit: (schema) => add(at(schema, 'ResultMetaObject'), `${prefix}trace`, text, true),
    lines: { supplied: { [`ResultMetaObject.${prefix}trace`]: { value: 'none' } } },
    advice: `add "ResultMetaObject.${prefix}trace"`,
  },
  {
    name: 'a required key and field, in the messages of a custom method',
    edit: () => undefined,
    use: `const anything = (value: unknown): value is object => typeof value === 'object';
      const row = { method: 'acme/whose', direction: 'clientToServer', params: anything, result: anything } as const;
      server.method(row, {}, (_, ctx) => ({ tenant: ctx.tenant ?? null }));
      const { tenant, region = null }: Record<string, unknown> = { ...(await (await open()).request(row, {})) };
      return [tenant, region];`,
    gives: [
      ['public', 'earth'],
      [null, null],
      [null, null],
    ],
  },
  {
    name: 'a required param',
    edit: (schema) => add(at(schema, 'ReadResourceRequestParams'), 'fresh', flag, true),
    lines: { supplied: { 'ReadResourceRequestParams.fresh': { value: false } } },
    advice: 'add "ReadResourceRequestParams.fresh": { value: false }',
  },
  {
    name: 'an optional field that is now required, in one alternative',
    edit: (schema) => require(at(schema, 'TextResourceContents'), 'mimeType'),
    lines: { supplied: { 'TextResourceContents.mimeType': { value: 'text/x-unknown' } } },
    advice: 'add "TextResourceContents.mimeType"',
    use: `server.tool('both', {}, () => ({ content: [{ type: 'resource', resource: { uri: 'a:b', text: '' } }, { type: 'resource', resource: { uri: 'a:b', blob: '' } }] }));
      return (await (await open()).callTool('both')).content.map((block) => block.type === 'resource' && block.resource.mimeType);`,
    gives: [
      ['text/x-unknown', null],
      [null, null],
      [null, null],
    ],
  },
  {
    name: 'required fields of an ask, its answer and a notification',
    edit(schema) {
      add(at(schema, 'ElicitRequestFormParams'), 'urgent', flag, true);
      add(at(schema, 'ElicitResult'), 'urgent', flag, true);
      add(at(schema, 'ProgressNotificationParams'), 'urgent', flag, true);
      add(at(schema, 'ResourceUpdatedNotificationParams'), 'urgent', flag, true);
    },
    lines: { supplied: { '*.urgent': { value: false } } },
    advice: 'add "*.urgent": { value: false }',
    differs: { ask: [expect.stringContaining('"urgent":false')] },
    differsUnpinned: { ask: [expect.stringContaining('"urgent":false')] },
  },
  {
    name: 'a required identity field',
    edit: (schema) => add(at(schema, 'Implementation'), 'licence', text, true),
    lines: { supplied: { 'Implementation.licence': { value: 'unknown' } } },
    advice: 'add "Implementation.licence"',
  },
  { name: 'one enum value fewer', edit: (schema) => void at(schema, 'Icon.theme').enum?.shift() },
  {
    name: 'a bound that one item of a list is over',
    edit: (schema) => add(at(schema, 'Prompt'), 'name', { ...text, maxLength: 8 }),
    use: `const listing = defineServer({ name: 'long', version: '1', onError() {} }).prompt('far_too_long', {}, () => '');
      const count = async (options: ClientOptions) => (await open(options, listing)).listPrompts().then(({ length }) => length, failure);
      return [await count({}), await count({ protocolVersion: undefined })];`,
    gives: [
      ['failed: Internal error', 1],
      [1, 1],
      [1, 1],
    ],
  },
  {
    name: 'a lower bound',
    edit: (schema) => void Object.assign(at(schema, 'CompleteResult.completion.values'), { maxItems: 2 }),
    use: `server.resource('a://{id}', { name: 'a', complete: { id: () => ['1', '2', '3'] } }, () => '');
      const params = { ref: { type: 'ref/resource', uri: 'a://{id}' }, argument: { name: 'id', value: '' } } as const;
      return (await (await open()).request('completion/complete', params)).completion.values.length;`,
    gives: [expect.stringMatching(/^failed/), 3, 3],
  },
];

const loosenings: Change[] = [
  {
    name: 'a required field that is now optional',
    edit: (schema) => loosen(at(schema, 'CallToolResult'), 'content'),
    use: `const fetch = rewriting((message) => void delete message.result?.content);
      server.tool('mute', {}, () => 'Lost');
      return (await (await open(revision === next ? { fetch } : {})).callTool('mute')).content.length;`,
    gives: [0, 1, 1],
  },
  {
    name: 'a required field that is now optional, and has no line yet',
    edit: (schema) => loosen(at(schema, 'GetPromptResult'), 'messages'),
    lines: { supplied: { 'GetPromptResult.messages': { value: [] } } },
    advice: 'Under `supplied`, add "GetPromptResult.messages": { value: [] }',
  },
  {
    name: 'a required _meta key that is now optional',
    edit: (schema) => loosen(at(schema, 'RequestMetaObject'), `${prefix}clientCapabilities`),
    lines: { supplied: { [`RequestMetaObject.${prefix}clientCapabilities`]: { value: {} } } },
    advice: `add "RequestMetaObject.${prefix}clientCapabilities": { value: {} }`,
    use: `const fetch = rewriting((message) => message.method === 'tools/call' && delete message.params._meta?.['${prefix}clientCapabilities']);
      server.tool('able', {}, (_, ctx) => JSON.stringify(ctx.clientCapabilities));
      return said(await (await open({ fetch })).callTool('able'));`,
    gives: ['{}', expect.stringMatching(/^failed.*clientCapabilities/), '{}'],
  },
  {
    name: 'a field that may be null',
    edit: (schema) => add(at(schema, 'Tool'), 'description', { type: ['string', 'null'] }),
    use: `const fetch = rewriting((message) => void Object.assign(message.result?.tools?.[0] ?? {}, { description: null }));
      server.tool('plain', {}, () => '');
      return (await (await open(revision === next ? { fetch } : {})).listTools()).map((tool) => 'description' in tool);`,
    gives: [[false], [false], [false]],
  },
  {
    name: 'a field of one more type',
    edit: (schema) => add(at(schema, 'Prompt'), 'title', { anyOf: [text, { type: 'object' }] }),
    lines: { merged: { '/Prompt/properties/title': text } },
    advice: 'Under `merged` in schema/overlay.ts, add "/Prompt/properties/title": {"type":"string"}',
  },
  {
    name: 'a higher bound',
    edit: (schema) => void Object.assign(at(schema, 'Annotations.priority'), { maximum: 10 }),
    use: `server.tool('loud', {}, () => ({ content: [{ type: 'text', text: '!', annotations: { priority: 5 } }] }));
      return (await (await open()).callTool('loud')).content[0]?.annotations?.priority;`,
    gives: [5, expect.stringMatching(/^failed/), expect.stringMatching(/^failed/)],
  },
];

const renamings: Change[] = [
  {
    name: 'a renamed param of an ask',
    edit(schema) {
      drop(at(schema, 'CreateMessageRequestParams'), 'maxTokens');
      add(at(schema, 'CreateMessageRequestParams'), 'budget', integer, true);
    },
    lines: { moved: { 'CreateMessageRequestParams.maxTokens': 'budget' } },
  },
  {
    name: 'a renamed type that also grew',
    edit(schema) {
      rename(schema, 'Prompt', 'PromptTemplate');
      add(at(schema, 'PromptTemplate'), 'language', text);
    },
    use: `server.prompt('salut', { language: 'fr' }, () => 'Salut');
      const [prompt]: (protocol.Prompt & protocol.PromptTemplate)[] = await (await open()).listPrompts();
      return prompt?.language ?? null;`,
    gives: ['fr', null, null],
  },
  {
    name: 'renamed messages, params and results',
    edit(schema) {
      for (const part of ['Request', 'RequestParams', 'Result'])
        rename(schema, `GetPrompt${part}`, `RenderPrompt${part}`);
      rename(schema, 'RequestMetaObject', 'RequestMeta');
      rename(schema, 'ServerCapabilities', 'Offers');
    },
  },
  {
    name: 'a renamed field',
    edit(schema) {
      drop(at(schema, 'ResourceTemplate'), 'uriTemplate');
      add(at(schema, 'ResourceTemplate'), 'pattern', text, true);
    },
    lines: { moved: { 'ResourceTemplate.uriTemplate': 'pattern' } },
    advice: 'add "ResourceTemplate.uriTemplate": "pattern" under `moved`',
  },
];

/** Changes that keep a definition's name, and change how it is written or what it stands for. */
const recastings: Change[] = [
  {
    name: 'a method with a new name, in the same definition',
    edit: (schema) => add(at(schema, 'ListResourceTemplatesRequest'), 'method', constant('templates/list')),
    lines: { methods: { 'templates/list': { capability: ['resources'] } } },
    differs: { templates: lacks('resources/templates/list') },
    use: `server.method('templates/list', {}, () => ({ resourceTemplates: [{ name: 'a', uriTemplate: 'a:{b}' }] }));
      return (await (await open()).request('templates/list', {})).resourceTemplates.length;`,
    gives: [1, lacks('templates/list'), lacks('templates/list')],
  },
  {
    name: 'a content type with a new tag, in the same definition',
    edit: (schema) => add(at(schema, 'ResourceLink'), 'type', constant('link')),
    use: `const link = { uri: 'a:b', name: 'b' };
      server.tool('both', {}, () => ({ content: [{ type: 'link', ...link }, { type: 'resource_link', ...link }] }));
      return (await (await open()).callTool('both')).content.map(({ type }) => type);`,
    gives: [
      ['link', 'text'],
      ['text', 'resource_link'],
      ['text', 'resource_link'],
    ],
  },
  {
    name: 'a union that is written with oneOf, and grew',
    edit(schema) {
      join(schema, 'ContentBlock', 'Chart', object({ type: constant('chart') }, 'type'));
      schema.ContentBlock = { oneOf: at(schema, 'ContentBlock').anyOf };
    },
    use: `server.tool('plot', {}, () => ({ content: [{ type: 'chart' }] }));
      return said(await (await open()).callTool('plot'));`,
    gives: ['chart', leftOut('chart'), leftOut('chart')],
  },
  {
    name: 'a type and a result that inherit with allOf',
    edit(schema) {
      for (const member of ['name', 'title']) drop(at(schema, 'Tool'), member);
      schema.Tool = { allOf: [refTo('BaseMetadata'), at(schema, 'Tool')] };
      for (const member of ['_meta', 'resultType']) drop(at(schema, 'CallToolResult'), member);
      schema.CallToolResult = { allOf: [refTo('Result'), at(schema, 'CallToolResult')] };
    },
  },
  {
    name: 'a second list in a page',
    edit: (schema) => add(at(schema, 'ListToolsResult'), 'groups', { type: 'array', items: text }),
    use: `const paged = defineServer({ name: 'paged', version: '1', pageSize: 1 }).tool('a', {}, () => '').tool('b', {}, () => '');
      return (await (await open({}, paged)).listTools()).length;`,
    gives: [2, 2, 2],
  },
  {
    name: 'a second list that a page requires',
    edit: (schema) => add(at(schema, 'ListPromptsResult'), 'groups', { type: 'array', items: text }, true),
    lines: {
      methods: { 'prompts/list': { capability: ['prompts'], readOnly: true, key: 'name', list: 'prompts' } },
      supplied: { 'ListPromptsResult.groups': { value: [] } },
    },
    advice: 'as the `list` of "prompts/list"',
  },
  {
    name: 'an enum that is now any string',
    edit: (schema) => add(at(schema, 'Icon'), 'theme', text),
    lines: { merged: { '/Icon/properties/theme': { type: 'string', enum: ['dark', 'light'] } } },
    advice: 'lets /Icon/properties/theme be any value of its type',
  },
  {
    name: 'a required object',
    edit: (schema) => add(at(schema, 'DiscoverResult'), 'operator', refTo('Implementation'), true),
    lines: { supplied: { 'DiscoverResult.operator': { value: { name: '', version: '' } } } },
    advice: 'add "DiscoverResult.operator": { value: {"name":"","version":""} }',
  },
  {
    name: "an extension's method, taken into the core",
    edit(schema) {
      const task = { taskId: text, status: text, createdAt: text, lastUpdatedAt: text, ttlMs: integer };
      addRequest(schema, 'GetTask', 'tasks/get', { taskId: text }, task);
    },
    lines: { methods: { 'tasks/get': { capability: ['tasks'], readOnly: true, leftToExtension: true } } },
  },
];

const noPrompts: Change = {
  name: 'no prompts',
  edit(schema) {
    remove(schema, ...Object.keys(schema).filter((name) => /^(List|Get|Render)?Prompt/.test(name)));
    drop(at(schema, 'SubscriptionFilter'), 'promptsListChanged');
    drop(at(schema, 'Offers'), 'prompts');
  },
  differs: {
    prompts: lacks('prompts/list'),
    prompt: lacks('prompts/get'),
    changes: ['notifications/resources/updated'],
  },
};

const oneAskLeft: Change = {
  name: 'one ask, which upstream writes as a copy in place of a union',
  edit(schema) {
    remove(schema, 'ListRootsRequest', 'CreateMessageRequest');
    schema.InputRequest = at(schema, 'ElicitRequest');
    schema.InputResponse = at(schema, 'ElicitResult');
  },
  differs: { roots: lacks('roots/list'), sample: lacks('sampling/createMessage') },
};

/** For each rehearsal, the changes of each revision that follows today's, oldest first. */
export const rehearsals: Record<string, Change[][]> = {
  'additions and removals': [[...additions, ...removals, ...unpinned]],
  'tightenings and loosenings': [[...tightenings, ...loosenings]],
  'renamings, and then another revision': [renamings, [noPrompts, oneAskLeft]],
  recastings: [recastings],
  refinements: [refinements],
  replacements: [replacements],
  moves: [moves],
  'moves of what the runtime reads, and then more': [ownMoves, secondMoves],
  gateways: [gateways],
  'new shapes of results': [resultShapes],
  'reshapings, and then another revision': [reshapings, deepenings],
};

/** Changes that no value bridges. */
export const deadEnds: Change[] = [
  {
    name: 'a move to a place that is misspelt',
    edit: (schema) => renameMember(at(schema, 'CallToolRequestParams'), 'arguments', 'input'),
    lines: { moved: { 'CallToolRequestParams.arguments': 'inputs' } },
    advice: 'No revision moves CallToolRequestParams.arguments to inputs',
  },
  {
    name: 'a move to a place that is taken',
    edit: (schema) => drop(at(schema, 'Tool'), 'title'),
    lines: { moved: { 'Tool.title': 'annotations.title' } },
    advice: 'Tool.title cannot move to annotations.title',
  },
  {
    name: 'a move of what says which kind a result is',
    edit: (schema) => renameMember(at(schema, 'CallToolResult'), 'resultType', 'kind'),
    lines: { moved: { 'CallToolResult.resultType': 'kind' } },
    advice: 'is read before a message is translated',
  },
  {
    name: 'a move of what says which request is cancelled',
    edit: (schema) => renameMember(at(schema, 'CancelledNotificationParams'), 'requestId', 'id'),
    lines: { moved: { 'CancelledNotificationParams.requestId': 'id' } },
    advice: 'is read before a message is translated',
  },
  {
    name: 'no way to say which revision a request is of, whatever constant is given',
    edit: (schema) => drop(at(schema, 'RequestMetaObject'), `${prefix}protocolVersion`),
    lines: { supplied: { [`RequestMetaObject.${prefix}protocolVersion`]: { value: '2026-07-28' } } },
    advice: `has no ${prefix}protocolVersion in RequestMetaObject`,
  },
  {
    name: "a tool's content in another shape, whatever constants are given",
    edit(schema) {
      drop(at(schema, 'CallToolResult'), 'content');
      add(at(schema, 'CallToolResult'), 'outputs', { type: 'array', items: object({ audience: text }) }, true);
    },
    lines: { supplied: { 'CallToolResult.content': { value: [] }, 'CallToolResult.outputs': { value: [] } } },
    advice: 'has no content in CallToolResult',
  },
  {
    name: 'a filter that lists objects',
    edit(schema) {
      addNotification(schema, 'ServerNotification', 'FiredNotification', 'notifications/fired', { name: text });
      add(at(schema, 'SubscriptionFilter'), 'events', { type: 'array', items: object({ name: text }) });
    },
    lines: { methods: { 'notifications/fired': { capability: [], filter: 'events' } } },
    advice: 'lists something other than strings',
  },
  {
    name: 'no way to say that a tool failed',
    edit: (schema) => drop(at(schema, 'CallToolResult'), 'isError'),
    advice: 'has no isError in CallToolResult',
  },
  {
    name: 'a cursor with nothing to follow',
    edit: (schema) => drop(at(schema, 'ListToolsResult'), 'nextCursor'),
    advice: 'has no nextCursor in ListToolsResult',
  },
  {
    name: 'a third kind of resource contents, with no tag to tell it by',
    edit(schema) {
      schema.LinkContents = object({ uri: text, href: text }, 'uri', 'href');
      at(schema, 'ReadResourceResult.contents').items?.anyOf?.push(refTo('LinkContents'));
    },
    advice: 'lets /ReadResourceResult/properties/contents be LinkContents',
  },
  {
    name: 'an object that is now one alternative of a tagged union',
    edit(schema) {
      schema.FunctionTool = at(schema, 'Tool');
      add(schema.FunctionTool, 'kind', constant('function'));
      schema.AgentTool = object({ kind: constant('agent'), name: text }, 'kind', 'name');
      schema.Tool = { anyOf: [refTo('FunctionTool'), refTo('AgentTool')] };
    },
    advice: 'lets /Tool be FunctionTool or AgentTool',
  },
  {
    name: "a request's result whose alternatives disagree about a member",
    edit(schema) {
      schema.PlainResult = at(schema, 'CallToolResult');
      schema.BriefResult = object({ resultType: text, content: text }, 'resultType', 'content');
      schema.CallToolResult = { anyOf: [refTo('PlainResult'), refTo('BriefResult')] };
    },
    advice: 'lets /CallToolResult be PlainResult or BriefResult',
  },
  {
    name: 'a field of another type',
    edit: (schema) => add(at(schema, 'CallToolResult'), 'isError', text),
    advice: 'lets /CallToolResult/properties/isError be string',
  },
  {
    name: 'a single value that may now be a list',
    edit: (schema) =>
      add(at(schema, 'PromptMessage'), 'content', {
        anyOf: [refTo('ContentBlock'), { type: 'array', items: refTo('ContentBlock') }],
      }),
    advice: 'lets /PromptMessage/properties/content be array',
  },
  {
    name: 'an identity field with the name of a setting',
    edit: (schema) => add(at(schema, 'Implementation'), 'secret', text),
    advice: 'Add "secret" to `identity.leftOut`',
  },
  {
    name: 'a supplied value of the wrong type',
    edit: (schema) => add(at(schema, 'Tool'), 'rank', integer, true),
    lines: { supplied: { 'Tool.rank': { value: 'first' } } },
    advice: 'Tool.rank cannot be "first"',
  },
  {
    name: 'a list filter that could mean either of two params',
    edit(schema) {
      addNotification(schema, 'ServerNotification', 'MovedNotification', 'notifications/moved', {
        from: text,
        to: text,
      });
      add(at(schema, 'SubscriptionFilter'), 'moves', { type: 'array', items: text });
    },
    lines: { methods: { 'notifications/moved': { capability: [], filter: 'moves' } } },
    advice: 'as its `filterBy`',
  },
];
