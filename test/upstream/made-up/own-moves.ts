/** Made-up moves of the members that Tenon itself reads or edits, in one revision and again in the next. */
import { expect } from 'vitest';
import { type Definitions, refTo } from '../../../codegen/schema.js';
import { message, object, text } from '../../codegen/small-schema.js';
import { add, at, type Change, drop, failed, join, prefix, renameMember, tasking, thrice } from './edits.js';

const holding = (schema: Definitions, member: string) =>
  Object.values(schema).filter(({ properties }) => properties?.[member]);
const composing = `const { proxy, transform } = await import('tenon-mcp/compose');
  const upstream = defineServer({ name: 'far', version: '1', pageSize: 1 });
  const far = async () => proxy(await open({ protocolVersion: next }, upstream));`;

/** A change that only gives a member of one type, or of all, another name. */
const renaming = (type: string, from: string, to: string): Change => ({
  name: `${to} for ${type}.${from}`,
  edit(schema) {
    for (const holder of type === '*' ? holding(schema, from) : [at(schema, type)]) renameMember(holder, from, to);
  },
  lines: { moved: { [`${type}.${from}`]: to } },
});

/** An erratum refuses an ask with no question and no state, in the revision's terms and in the model's. */
const askingWith = (revision: string, state: object, none: object): Pick<Change, 'use' | 'gives'> => ({
  use: `const [own, model] = await Promise.all([import('tenon-mcp/protocol/${revision}'), import('tenon-mcp/protocol')]);
      const passes = (members: object, { validate }: typeof own | typeof model = own) => validate.InputRequiredResult({ resultType: 'input_required', ...members }).ok;
      return [passes(${JSON.stringify(state)}), passes(${JSON.stringify(none)}), passes({ requestState: 'sealed' }, model), passes({}, model)];`,
  gives: thrice([true, false, true, false]),
});

export const ownMoves: Change[] = [
  {
    ...renaming('*', 'requestState', 'state'),
    ...askingWith('2097-03-01', { state: 'sealed' }, {}),
  },
  {
    ...renaming('Resource', 'mimeType', 'mediaType'),
    use: `const { skills, skillsOf } = await import('tenon-mcp/skills').then(async (serving) => ({ ...serving, ...(await import('tenon-mcp/skills/client')) }));
      const { mkdirSync, writeFileSync } = await import('node:fs');
      mkdirSync('skills/oak', { recursive: true });
      writeFileSync('skills/oak/SKILL.md', '---\\nname: oak\\ndescription: Trees\\n---\\nPlant one.');
      const { options, received } = watching();
      const client = await open(options, defineServer({ name: 'skilled', version: '1', extensions: [skills('skills')] }));
      const [listed] = await skillsOf(client).readDirectory('skill://oak');
      return [listed?.mimeType, Object.keys(received().result.resources[0]).filter((name) => name.endsWith('Type')).join()];`,
    gives: [
      ['text/markdown', 'mediaType'],
      ['text/markdown', 'mimeType'],
      ['text/markdown', 'mimeType'],
    ],
  },
  {
    ...renaming('*', 'inputResponses', 'answers'),
    use: `${composing}
      const { followExchange } = await import('./src/protocol/check-message.js');
      const schema = { type: 'object', properties: { note: { type: 'string' } } } as const;
      upstream.tool('form', { replay: true }, async (_, ctx) => (await ctx.elicit('form', { message: '?', schema })).action);
      const exchange = await followExchange();
      const seen: unknown[] = [];
      const onMessage: ClientOptions['onMessage'] = (_, text) => {
        seen.push(...Object.values(JSON.parse(text).params?.answers ?? {}));
        seen.push(...exchange.check(text.replace('"action":"accept"', '"action":"yes"')).findings.map(({ path }) => path));
      };
      server.mount('up', proxy(await open({ protocolVersion: next, onMessage }, upstream)));
      await (await open({ onElicit: () => ({ action: 'accept', content: { note: 'kept' } }) })).callTool('up_form');
      return seen;`,
    gives: thrice([
      { action: 'accept', values: { note: 'kept' } },
      expect.stringMatching(/^\/params\/answers\/.*\/action$/),
    ]),
  },
  {
    name: "a progress token under the protocol's prefix",
    edit: (schema) => renameMember(at(schema, 'RequestMetaObject'), 'progressToken', `${prefix}progressToken`),
    lines: { moved: { 'RequestMetaObject.progressToken': `${prefix}progressToken` } },
    advice: `add "RequestMetaObject.progressToken": "${prefix}progressToken" under \`moved\``,
  },
  {
    ...renaming('ProgressNotificationParams', 'progress', 'done'),
    use: `server.tool('t', {}, (_, ctx) => ctx.reportProgress(1).then(() => ''));
      const client = await (await import('tenon-mcp/testing')).testClient(server, { protocolVersion: revision });
      await client.callTool('t');
      return client.recorded.progress;`,
    gives: thrice([{ progress: 1 }]),
  },
  {
    name: 'renamed hints, in a renamed type in another place',
    edit(schema) {
      schema.Behavior = at(schema, 'ToolAnnotations');
      delete schema.ToolAnnotations;
      for (const hint of ['readOnly', 'destructive']) renameMember(schema.Behavior, `${hint}Hint`, hint);
      drop(at(schema, 'Tool'), 'annotations');
      add(at(schema, 'Tool'), 'behavior', refTo('Behavior'));
    },
    lines: {
      moved: {
        'Tool.annotations': 'behavior',
        'ToolAnnotations.readOnlyHint': 'readOnly',
        'ToolAnnotations.destructiveHint': 'destructive',
      },
    },
    use: `const { options, received } = watching();
      server.tool('t', { annotations: { readOnlyHint: true } }, () => '');
      return [(await (await open(options)).listTools())[0]?.annotations, received().result.tools[0].behavior ?? null];`,
    gives: [
      [{ readOnlyHint: true }, { readOnly: true }],
      [{ readOnlyHint: true }, null],
      [{ readOnlyHint: true }, null],
    ],
  },
  {
    ...renaming('DiscoverResult', 'supportedVersions', 'versions'),
    use: `const { createFetchHandler } = await import('tenon-mcp/fetch');
      const schema = { type: 'object', properties: { note: { type: 'string' } } } as const;
      const serving = (revisions: protocol.Revision[]) => createFetchHandler(
        defineServer({ name: 'rolled-back', version: '1', secret: 'x'.repeat(32), revisions })
          .tool('form', { replay: true }, async (_, ctx) => JSON.stringify(await ctx.elicit('form', { message: '?', schema }))));
      let handle = serving([next, '2026-07-28']);
      const onElicit = () => {
        handle = serving(['2026-07-28']);
        return { action: 'accept', content: { note: 'kept' } } as const;
      };
      const client = await connect('http://localhost/mcp', { onElicit, fetch: (url, init) => handle(new Request(url, init)) });
      return [JSON.parse(String(said(await client.callTool('form')))).content, client.protocolVersion];`,
    gives: thrice([{ note: 'kept' }, '2026-07-28']),
  },
  {
    ...renaming('ElicitRequestFormParams', 'message', 'prompt'),
    use: `${tasking}
      const schema = { type: 'object', properties: { echo: { type: 'string' } } } as const;
      served.tool('slow', { task: 'required', replay: true }, async (_, ctx) => {
        await ctx.startTask();
        const answer = await ctx.elicit('form', { message: 'why', schema });
        return { content: [{ type: 'text', text: answer.action === 'accept' ? String(answer.content.echo) : '' }], isError: true };
      });
      const answerTo = (echo: string) => ({ action: 'accept', content: { echo } }) as const;
      let update: unknown;
      const fetch = rewriting(({ method, params }) => method === 'tasks/update' && ([update = {}] = Object.values(params.inputResponses)));
      const client = await open({ fetch, extensions: [clientTasks()], onElicit: ({ message }) => answerTo(message) }, served);
      const seen: unknown[] = [said(await client.callTool('slow'))];
      const { taskId = '' } = (await tasksOf(client).start('slow')).task ?? {};
      for await (const task of tasksOf(client).watch([taskId])) {
        if (task.status === 'completed') seen.push(task.result.isError, Object.keys(Object(update)).sort().join());
        if (task.status !== 'input_required') continue;
        const [key = '', question] = Object.entries(task.inputRequests)[0] ?? [];
        seen.push(Object(question?.params).message);
        await tasksOf(client).answer(taskId, { [key]: answerTo('') });
      }
      return seen;`,
    gives: [['why', 'why', true, 'action,values'], ['why', 'why', true, 'action,content'], failed('tasks')],
  },
  {
    ...renaming('ElicitResult', 'content', 'values'),
    use: `const schema = { type: 'object', properties: { size: { type: 'number' } } } as const;
      server.tool('form', { replay: true }, async (_, ctx) => JSON.stringify(await ctx.elicit('form', { message: '?', schema })));
      const client = await open({ onElicit: () => ({ action: 'accept', content: { size: 1.5 } }) });
      return JSON.parse(String(said(await client.callTool('form')))).content;`,
    // An erratum allows the fraction.
    gives: thrice({ size: 1.5 }),
  },
  {
    ...renaming('CallToolResult', 'content', 'blocks'),
    use: `const fetch = rewriting(({ result }) => Object.assign(result?.blocks?.[0] ?? result?.content?.[0] ?? {}, { type: { toString: 1 } }));
      return (await open({ fetch }, server.tool('t', {}, () => ''))).callTool('t').catch(({ kind }) => kind);`,
    gives: thrice('invalid'),
  },
  {
    ...renaming('CallToolResult', 'structuredContent', 'structured'),
    use: `server.tool('object', {}, () => ({ content: [{ type: 'text', text: 'summary' }], structuredContent: { a: 1 } }));
      server.tool('list', {}, () => ({ content: [], structuredContent: [1] }));
      const client = await open();
      const results = [await client.callTool('object'), await client.callTool('list')];
      return results.map(({ content, structuredContent = null }) => [content.length, structuredContent]);`,
    // 2025-11-25 carries a list only as text, from which the client rebuilds it.
    gives: [
      [
        [1, { a: 1 }],
        [0, [1]],
      ],
      [
        [1, { a: 1 }],
        [0, [1]],
      ],
      [
        [1, { a: 1 }],
        [1, [1]],
      ],
    ],
  },
  {
    ...renaming('CallToolResult', 'isError', 'failed'),
    use: `${tasking}
      served.tool('slow', { task: 'required', replay: true }, async (_, ctx) => {
        await ctx.startTask();
        await ctx.elicit('form', { message: 'why', schema: { type: 'object', properties: {} } });
        return { content: [], isError: true };
      });
      const seen = new Set<unknown>();
      const client = await open({ strict: true, extensions: [clientTasks()], onElicit: () => ({ action: 'accept' }) }, served);
      client.use(async ({ params }, _, next) => {
        const task = await next();
        for (const question of Object.values(Object(task.inputRequests))) seen.add(Object(question).params.message);
        for (const answer of Object.values(Object(Object(params).inputResponses))) seen.add(Object.keys(Object(answer)).join());
        if (task.status === 'completed') seen.add(Object(task.result).isError);
        return task;
      });
      await client.callTool('slow');
      const fetch = rewriting(({ result }) => {
        for (const question of Object.values(result?.inputRequests ?? {})) Object(question).params = { prompt: 'why', requestedSchema: { type: 'object', properties: {} } };
      });
      const misled = await open({ fetch, strict: true, extensions: [clientTasks()], onElicit: () => ({ action: 'accept' }) }, served);
      const { taskId = '' } = (await tasksOf(misled).start('slow')).task ?? {};
      const status = async (): Promise<string> => {
        const task = await tasksOf(misled).get(taskId);
        return task.status === 'working' ? status() : task.status;
      };
      return [...seen, await status().catch(({ kind }) => kind)];`,
    gives: [
      ['why', 'action,content', true, 'input_required'],
      ['why', 'action,content', true, 'invalid'],
      failed('tasks'),
    ],
  },
  renaming('ServerCapabilities', 'resources', 'data'),
  { name: 'a hint with a page to open', edit: (schema) => add(at(schema, 'ElicitRequestURLParams'), 'hint', text) },
  {
    ...renaming('CallToolRequestParams', 'arguments', 'input'),
    use: `${composing}
      upstream.tool('t', { input: { type: 'object', properties: { tenant: { type: 'string' } } } }, ({ tenant }) => tenant ?? '');
      server.mount('up', transform(await far(), { edit: { t: { arguments: { tenant: 'ours' } } } }));
      const fetch = rewriting(({ method, params }) => method === 'tools/call' && (params.input = { tenant: 'theirs' }));
      return said(await (await open({ fetch })).callTool('up_t', { tenant: 'theirs' }));`,
    gives: thrice('ours'),
  },
  {
    ...renaming('CallToolRequestParams', 'name', 'tool'),
    use: `const input = { type: 'object', properties: { region: { type: 'string', 'x-mcp-header': 'Region' } } } as const;
      server.tool('a', { input }, ({ region }) => 'a ' + region).tool('b', { input }, () => 'b');
      const tampered = async (members: object) => {
        const fetch = rewriting(({ method, params }) => method === 'tools/call' && Object.assign(params, members));
        return (await open({ fetch })).callTool('a', { region: 'eu' }).then(said, failure);
      };
      const [name, args] = revision === next ? ['tool', 'input'] : ['name', 'arguments'];
      return [await tampered({}), await tampered({ [name]: 'b' }), await tampered({ [args]: { region: 'us' } })];`,
    gives: [
      ['a eu', failed('mcp-name'), failed('mcp-param-region')],
      ['a eu', failed('mcp-name'), failed('mcp-param-region')],
      ['a eu', 'b', 'a us'],
    ],
  },
  {
    ...renaming('TextContent', 'text', 'value'),
    use: `${composing}
      upstream.tool('t', {}, () => 'secret');
      server.mount('up', await far()).use('tools/call', async (_, __, next) => {
        const result = await next();
        return { ...result, content: (result.content as object[]).map((block) => ({ ...block, text: 'hidden' })) };
      });
      const { options, received } = watching();
      return [said(await (await open(options)).callTool('up_t')), JSON.stringify(received()).includes('secret')];`,
    gives: thrice(['hidden', false]),
  },
  {
    ...renaming('ClientCapabilities', 'elicitation', 'forms'),
    use: `const schema = { type: 'object', properties: {} } as const;
      server.tool('form', { replay: true }, async (_, ctx) => (await ctx.elicit('form', { message: '?', schema })).action);
      return (await open()).callTool('form').catch((error) => Object.keys(error.data.requiredCapabilities));`,
    gives: [['forms'], ['elicitation'], ['elicitation']],
  },
  {
    name: 'paging in an object',
    edit(schema) {
      for (const member of ['cursor', 'nextCursor']) {
        for (const holder of holding(schema, member)) {
          drop(holder, member);
          add(holder, 'page', object({ [member]: text }));
        }
      }
    },
    lines: { moved: { '*.cursor': 'page.cursor', '*.nextCursor': 'page.nextCursor' } },
    advice: 'add "*.nextCursor": "page.nextCursor" under `moved`',
    use: `${composing}
      for (const name of ['a', 'b', 'c']) upstream.tool(name, {}, () => '');
      const gateway = defineServer({ name: 'gateway', version: '1', pageSize: 2 }).mount('up', await far());
      const client = await open({}, gateway);
      return [(await client.request('tools/list')).tools.length, (await client.listTools()).length];`,
    gives: thrice([2, 3]),
  },
];

export const secondMoves: Change[] = [
  {
    name: "a retry's params in an object",
    edit(schema) {
      for (const holder of holding(schema, 'answers')) {
        add(holder, 'retry', object({ answers: holder.properties?.answers ?? {}, state: text }));
        for (const member of ['answers', 'state']) drop(holder, member);
      }
    },
    lines: { moved: { '*.inputResponses': ['answers', 'retry.answers'], '*.requestState': ['state', 'retry.state'] } },
  },
  {
    name: "an ask's state in an object",
    edit(schema) {
      drop(at(schema, 'InputRequiredResult'), 'state');
      add(at(schema, 'InputRequiredResult'), 'retry', object({ state: text }));
    },
    ...askingWith('2098-03-01', { retry: { state: 'sealed' } }, { retry: {} }),
  },
  {
    name: 'optional fields in required objects',
    edit(schema) {
      drop(at(schema, 'Prompt'), 'title');
      add(at(schema, 'Prompt'), 'display', object({ names: object({ title: text }) }, 'names'), true);
    },
    lines: { moved: { 'Prompt.title': 'display.names.title' } },
    use: `${composing}
      upstream.prompt('a', { title: 'A' }, () => '').prompt('b', {}, () => '');
      server.mount('', proxy(await open({ protocolVersion: '2098-03-01' }, upstream)));
      return (await (await open()).listPrompts()).map((prompt) => [prompt.title ?? null, 'display' in prompt]);`,
    gives: thrice([
      ['A', false],
      [null, false],
    ]),
  },
  {
    name: 'a required object in one alternative of a union',
    edit(schema) {
      drop(at(schema, 'ElicitRequestFormParams'), 'prompt');
      add(at(schema, 'ElicitRequestFormParams'), 'wording', object({ prompt: text }, 'prompt'), true);
    },
    lines: { moved: { 'ElicitRequestFormParams.message': ['prompt', 'wording.prompt'] } },
    use: `server.tool('page', { replay: true }, async (_, ctx) =>
        (await ctx.ask('p', 'elicitation/create', { mode: 'url', message: '?', url: 'https://example.com/' })).action);
      let members = '';
      const onElicitUrl = () => ({ action: 'accept' }) as const;
      const onMessage: ClientOptions['onMessage'] = (_, text) => {
        for (const question of Object.values(JSON.parse(text).result?.inputRequests ?? {})) members = Object.keys(Object(question).params).sort().join();
      };
      await (await open({ protocolVersion: '2098-03-01', onElicitUrl, onMessage })).callTool('page');
      return members;`,
    gives: thrice('extras,message,mode,region,url'),
  },
  {
    name: "an ask whose answer has a form's shape",
    edit(schema) {
      join(schema, 'InputRequest', 'ConfirmRequest', message('confirm/ask', object({})));
      join(
        schema,
        'InputResponse',
        'ConfirmResult',
        object({ action: text, content: object({ note: text }) }, 'action'),
      );
      add(at(schema, 'ClientCapabilities'), 'confirm', { type: 'object' });
    },
    lines: { methods: { 'confirm/ask': { capability: ['confirm'] } } },
    use: `${composing}
      upstream.tool('t', { replay: true }, async (_, ctx) => (await ctx.ask('q', 'confirm/ask', {})).content?.note ?? 'lost');
      server.mount('up', proxy(await open({ protocolVersion: '2098-03-01' }, upstream)));
      const client = await open({ protocolVersion: '2098-03-01', onAsk: { 'confirm/ask': () => ({ action: 'accept', content: { note: 'kept' } }) } });
      return said(await client.callTool('up_t'));`,
    gives: thrice('kept'),
  },
  {
    name: 'a required object beside a newly required member, in one alternative',
    edit(schema) {
      const params = at(schema, 'ElicitRequestURLParams');
      drop(params, 'hint');
      add(params, 'extras', object({ hint: text }), true);
      add(params, 'region', text, true);
    },
    lines: {
      moved: { 'ElicitRequestURLParams.hint': 'extras.hint' },
      supplied: { 'ElicitRequestURLParams.region': { value: 'earth' } },
    },
  },
  {
    name: 'a third name for the sign that a tool failed',
    edit: (schema) => renameMember(at(schema, 'CallToolResult'), 'failed', 'errored'),
    lines: { moved: { 'CallToolResult.isError': ['failed', 'errored'] } },
    use: `server.tool('fails', {}, () => ({ content: [], isError: true }));
      const signs = async (protocolVersion: protocol.Revision) => {
        const { options, received } = watching();
        const { isError } = await (await open({ ...options, protocolVersion })).callTool('fails');
        return [isError, ['isError', 'failed', 'errored'].filter((name) => received().result[name]).join()];
      };
      return [await signs(revision), await signs('2098-03-01')];`,
    gives: [
      [
        [true, 'failed'],
        [true, 'errored'],
      ],
      ...(Array(2).fill([
        [true, 'isError'],
        [true, 'errored'],
      ]) as [unknown, unknown]),
    ],
  },
];
