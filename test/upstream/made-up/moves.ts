/** Made-up changes that put a value in another place, and fields that the runtime must carry for a handler. */
import { refTo } from '../../../codegen/schema.js';
import { object, text } from '../../codegen/small-schema.js';
import {
  add,
  addNotification,
  addRequest,
  at,
  type Change,
  constant,
  drop,
  failed,
  integer,
  join,
  prefix,
  renameMember,
  settings,
  tasking,
} from './edits.js';

const tasksId = `${prefix}tasks`;
const taskMethods = ['tasks/get', 'tasks/update', 'tasks/cancel', 'notifications/tasks'];

export const moves: Change[] = [
  {
    name: 'tasks, taken into the core with their capability',
    edit(schema) {
      const task = { taskId: text, status: text, createdAt: text, lastUpdatedAt: text, ttlMs: integer };
      schema.Task = object(task, ...Object.keys(task));
      schema.CreateTaskResult = object({ resultType: constant('task'), ...task }, 'resultType', ...Object.keys(task));
      at(schema, 'CallToolResultResponse.result').anyOf?.push(refTo('CreateTaskResult'));
      addRequest(schema, 'GetTask', 'tasks/get', { taskId: text }, task);
      addRequest(schema, 'UpdateTask', 'tasks/update', { taskId: text, inputResponses: refTo('InputResponses') }, {});
      addRequest(schema, 'CancelTask', 'tasks/cancel', { taskId: text }, {});
      addNotification(schema, 'ServerNotification', 'TaskStatusNotification', 'notifications/tasks', task);
      add(at(schema, 'SubscriptionFilter'), 'taskIds', { type: 'array', items: text });
      for (const side of ['Client', 'Server']) add(at(schema, `${side}Capabilities`), 'tasks', settings);
    },
    lines: {
      methods: Object.fromEntries(taskMethods.map((method) => [method, { capability: [], leftToExtension: true }])),
      definitions: { leftOut: ['SubscriptionFilter.taskIds'] },
      moved: { [`*.extensions.${tasksId}`]: 'tasks' },
    },
    use: `const { tasks } = await import('tenon-mcp/tasks');
      const { clientTasks } = await import('tenon-mcp/tasks/client');
      const served = defineServer({ name: 'slow', version: '1', extensions: [tasks()] });
      served.tool('slow', { task: 'required' }, (_, ctx) => ctx.startTask().then(() => 'done'));
      // A peer of the new revision knows nothing of the extension.
      const fetch = rewriting(({ params, result }) => {
        const declared = params?._meta?.['${prefix}clientCapabilities'] ?? result?.capabilities;
        if (revision === next) delete declared?.extensions;
      });
      const done = await (await open({ fetch, extensions: [clientTasks()] }, served)).callTool('slow').then(said, failure);
      const refusal = await (await open({}, served)).callTool('slow').catch((error) => error.data?.requiredCapabilities);
      return [done, 'tasks' in Object(refusal)];`,
    gives: [
      ['done', true],
      ['done', false],
      [failed('2025-11-25 cannot use'), false],
    ],
  },
  {
    name: 'a task that is read under another revision than the one that started it',
    edit: () => undefined,
    use: `${tasking}
      let finish = () => {};
      served.tool('slow', { task: 'required' }, async (_, ctx) => {
        await ctx.startTask();
        await new Promise<void>((resolve) => (finish = resolve));
        return { content: [], isError: true };
      });
      const extensions = [clientTasks()];
      const starter = await open({ extensions, protocolVersion: revision === next ? '2026-07-28' : next }, served);
      const { taskId = '' } = (await tasksOf(starter).start('slow')).task ?? {};
      const { options, received } = watching();
      const reader = await open({ ...options, extensions }, served);
      if (revision === '2025-11-25') return tasksOf(reader).get(taskId);
      const changes = await reader.listen({ taskIds: [taskId] } as protocol.SubscriptionFilter);
      finish();
      await changes.next();
      const heard = received().params.result;
      await tasksOf(reader).get(taskId);
      return [heard, received().result.result].map(({ isError = null, failed = null }) => [isError, failed]);`,
    gives: [Array(2).fill([null, true]), Array(2).fill([true, null]), failed('tasks')],
  },
  {
    name: 'a field that is now a key of _meta',
    edit: (schema) => drop(at(schema, 'Tool'), 'title'),
    lines: { moved: { 'Tool.title': `_meta.${prefix}title` } },
    use: `server.tool('titled', { title: 'Titled', _meta: { 'com.example/own': 1 } }, () => '');
      const { options, received } = watching();
      const [tool] = await (await open(options)).listTools();
      const { title = null, _meta } = received().result.tools[0];
      return [tool?.title, title, _meta];`,
    gives: [
      ['Titled', null, { 'com.example/own': 1, [`${prefix}title`]: 'Titled' }],
      ['Titled', 'Titled', { 'com.example/own': 1 }],
      ['Titled', 'Titled', { 'com.example/own': 1 }],
    ],
  },
  {
    name: 'a key of _meta that is now a param',
    edit(schema) {
      add(at(schema, 'CallToolRequestParams'), 'logLevel', refTo('LoggingLevel'));
      drop(at(schema, 'RequestMetaObject'), `${prefix}logLevel`);
    },
    lines: { moved: { [`CallToolRequestParams._meta.${prefix}logLevel`]: 'logLevel' } },
    use: `server.tool('level', {}, (_, ctx) => ctx.logLevel ?? 'none');
      const { options, sent } = watching();
      return [said(await (await open({ ...options, logLevel: 'notice' })).callTool('level')), sent().params.logLevel ?? null];`,
    gives: [
      ['notice', 'notice'],
      ['notice', null],
      ['notice', null],
    ],
  },
  {
    name: 'required fields that are now grouped in an object',
    edit(schema) {
      const result = at(schema, 'ReadResourceResult');
      add(result, 'cache', object({ ttlMs: integer, scope: at(schema, 'ReadResourceResult.cacheScope') }));
      for (const hint of ['ttlMs', 'cacheScope']) drop(result, hint);
    },
    lines: { moved: { 'ReadResourceResult.ttlMs': 'cache.ttlMs', 'ReadResourceResult.cacheScope': 'cache.scope' } },
    use: `server.resource('a://b', { name: 'b', cache: { ttlMs: 5, cacheScope: 'public' } }, () => '');
      const { options, received } = watching();
      const { ttlMs, cacheScope } = await (await open(options)).readResource('a://b');
      return [ttlMs, cacheScope, received().result.cache ?? null];`,
    gives: [
      [5, 'public', { ttlMs: 5, scope: 'public' }],
      [5, 'public', null],
      [0, 'private', null],
    ],
  },
  {
    name: 'a new name for the sign that a tool failed',
    edit: (schema) => renameMember(at(schema, 'CallToolResult'), 'isError', 'failed'),
    lines: { moved: { 'CallToolResult.isError': 'failed' } },
    advice: 'add "CallToolResult.isError": "failed" under `moved`',
    use: `server.tool('fails', {}, () => ({ content: [], isError: true }));
      const { options, received } = watching();
      const { isError } = await (await open(options)).callTool('fails');
      return [isError, received().result.failed ?? null];`,
    gives: [
      [true, true],
      [true, null],
      [true, null],
    ],
  },
  {
    name: "a renamed member of a client's capability",
    edit: (schema) => renameMember(at(schema, 'ClientCapabilities.sampling'), 'tools', 'toolUse'),
    lines: { moved: { 'ClientCapabilities.sampling.tools': 'sampling.toolUse' } },
    use: `server.tool('think', { replay: true }, async (_, ctx) =>
        (await ctx.sample('think', { messages: [], maxTokens: 1, tools: [] })).model);
      const onSample = () => ({ role: 'assistant', model: 'm', content: { type: 'text', text: '' } }) as const;
      const declaring = async (sampling: { tools?: {} }) => {
        const client = await open({ capabilities: { sampling }, onSample });
        return client.callTool('think').then(said, (error) => error.data.requiredCapabilities.sampling);
      };
      return [await declaring({}), await declaring({ tools: {} })];`,
    gives: [
      [{ toolUse: {} }, 'm'],
      [{ tools: {} }, 'm'],
      [{ tools: {} }, 'm'],
    ],
  },
  {
    name: 'a client that has only a new mode of elicitation',
    edit(schema) {
      join(schema, 'ElicitRequestParams', 'ElicitRequestVoiceParams', object({ mode: constant('voice') }, 'mode'));
      add(at(schema, 'ClientCapabilities.elicitation'), 'voice', settings);
    },
    use: `const schema = { type: 'object', properties: {} } as const;
      server.tool('form', { replay: true }, async (_, ctx) => (await ctx.elicit('form', { message: '?', schema })).action);
      const client = await open({ capabilities: { elicitation: { voice: {} } } });
      return client.request('tools/call', { name: 'form' }, { manualInput: true }).then(({ resultType }) => resultType, failure);`,
    gives: [failed('{"elicitation":{"form":{}}}'), 'input_required', failed('the client has no onElicit')],
  },
  {
    name: 'a code for a resource that is not found',
    edit(schema) {
      schema.ResourceNotFoundError = structuredClone(at(schema, 'InvalidParamsError'));
      add(schema.ResourceNotFoundError, 'code', { type: 'integer', const: -32023 });
    },
    use: `server.resource('a://b', { name: 'b' }, () => '');
      const { options, received } = watching();
      const code = await (await open(options)).readResource('a://c').catch((error) => error.code);
      return [code, received().error.code];`,
    gives: [
      [-32602, -32023],
      [-32602, -32602],
      [-32602, -32002],
    ],
  },
  {
    name: "fields of a prompt's argument",
    edit(schema) {
      add(at(schema, 'PromptArgument'), 'default', text);
      add(at(schema, 'PromptArgument'), 'placeholder', text);
    },
    use: `const properties = {
        tone: { type: 'string', default: 'dry', placeholder: 'A tone' },
        note: { type: ['string', 'null'], default: null },
      } as const;
      server.prompt('write', { input: { type: 'object', properties } }, () => '');
      const [prompt] = await (await open()).listPrompts();
      return prompt?.arguments?.map((each) => [each.default, each.placeholder].join());`,
    gives: [
      ['dry,A tone', ','],
      [',', ','],
      [',', ','],
    ],
  },
  {
    name: 'a field of a result that asks',
    edit: (schema) => add(at(schema, 'InputRequiredResult'), 'retryAfterMs', integer),
    use: `const { inputRequired } = await import('tenon-mcp');
      server.tool('later', {}, (_, ctx) => ctx.requestState ?? inputRequired({ requestState: 'again', retryAfterMs: 7 }));
      const result = await (await open()).request('tools/call', { name: 'later' }, { manualInput: true });
      return [result.resultType, 'retryAfterMs' in result && result.retryAfterMs];`,
    gives: [
      ['input_required', 7],
      ['input_required', false],
      ['complete', false],
    ],
  },
  {
    name: "a field of a tool's result, given to json",
    edit: (schema) => add(at(schema, 'CallToolResult'), 'costCents', integer),
    use: `const { json } = await import('tenon-mcp');
      server.tool('sum', {}, () => json({}, { costCents: 3 }));
      return (await (await open()).callTool('sum')).costCents ?? null;`,
    gives: [3, 3, null],
  },
  {
    name: 'a param of lists, through a mount and a proxy',
    edit: (schema) => add(at(schema, 'PaginatedRequestParams'), 'prefix', text),
    use: `const filtering = (...names: string[]) => {
        const each = defineServer({ name: 'filtering', version: '1' });
        for (const name of names) each.tool(name, {}, () => '');
        return each.use('tools/list', async ({ params }, _, next) => {
          const result = await next();
          return { ...result, tools: (result.tools as protocol.Tool[]).filter(({ name }) => name.startsWith(params.prefix ?? '')) };
        });
      };
      const upstream = (await import('tenon-mcp/compose')).proxy(await open({ protocolVersion: next }, filtering('oat', 'rye')));
      const client = await open({}, server.mount('in', filtering('oak', 'elm')).mount('up', upstream));
      const names = async (params: { prefix?: string }) =>
        (await client.request('tools/list', params)).tools.map(({ name }) => name).join();
      return [await names({ prefix: 'o' }), said(await client.callTool('up_rye')), await names({})];`,
    gives: [
      ['in_oak,up_oat', '', 'in_oak,in_elm,up_oat,up_rye'],
      ['in_oak,in_elm,up_oat,up_rye', '', 'in_oak,in_elm,up_oat,up_rye'],
      ['in_oak,in_elm,up_oat,up_rye', '', 'in_oak,in_elm,up_oat,up_rye'],
    ],
  },
];
