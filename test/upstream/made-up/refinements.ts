/** Made-up changes to what may be asked, to a tool's result, and to what a proxy passes on. */
import { message, object, text } from '../../codegen/small-schema.js';
import { add, at, type Change, constant, drop, failed, join, remove, settings, thrice } from './edits.js';

const calling = (tool: string) =>
  `const call = async (options: ClientOptions, served = server) =>
    (await open(options, served)).callTool('${tool}').then(said, failure);`;

export const refinements: Change[] = [
  {
    name: 'a mode of elicitation',
    edit(schema) {
      const params = object({ mode: constant('payment'), message: text, amount: text }, 'mode', 'message', 'amount');
      join(schema, 'ElicitRequestParams', 'ElicitRequestPaymentParams', params);
      add(at(schema, 'ClientCapabilities.elicitation'), 'payment', settings);
    },
    use: `${calling('pay')}
      server.tool('pay', { replay: true }, async (_, ctx) =>
        (await ctx.ask('pay', 'elicitation/create', { mode: 'payment', message: 'Pay?', amount: '5' })).action);
      const onElicit = () => ({ action: 'decline' as const });
      const onAsk = { 'elicitation/create': () => ({ action: 'accept' as const }) };
      return [await call({ onElicit }), await call({ capabilities: { elicitation: { payment: {} } }, onElicit, onAsk })];`,
    gives: [
      [failed('{"elicitation":{"payment":{}}}'), 'accept'],
      [failed('2026-07-28 cannot carry'), failed('2026-07-28 cannot carry')],
      [failed('2025-11-25 cannot carry'), failed('2025-11-25 cannot carry')],
    ],
  },
  {
    name: 'a param that a question can do without',
    edit: (schema) => add(at(schema, 'ElicitRequestFormParams'), 'title', text),
    lines: { methods: { 'elicitation/create': { capability: ['elicitation'], dispensable: ['title'] } } },
    use: `const form = { message: '?', title: 'Sure?', requestedSchema: { type: 'object', properties: {} } } as const;
      server.tool('sure', { replay: true }, async (_, ctx) => (await ctx.ask('sure', 'elicitation/create', form)).action);
      let title: unknown;
      const client = await open({ onElicit: (params) => ((title = params.title ?? null), { action: 'decline' }) });
      return [said(await client.callTool('sure')), title];`,
    gives: [
      ['decline', 'Sure?'],
      ['decline', null],
      ['decline', null],
    ],
  },
  {
    name: "a format of a form's field",
    edit: (schema) => void at(schema, 'StringSchema.format').enum?.push('time'),
    use: `const properties = { at: { type: 'string', format: 'time' }, to: { type: 'string', format: 'email' } } as const;
      server.tool('when', { replay: true }, async (_, ctx) =>
        (await ctx.elicit('when', { message: '?', schema: { type: 'object', properties } })).action);
      let formats: unknown;
      const onElicit: ClientOptions['onElicit'] = ({ requestedSchema }) => {
        formats = Object.values(requestedSchema.properties).map((field) => 'format' in field && field.format);
        return { action: 'decline' };
      };
      await (await open({ onElicit })).callTool('when');
      return formats;`,
    gives: [
      ['time', 'email'],
      [false, 'email'],
      [false, 'email'],
    ],
  },
  {
    name: 'sampling with no context, and with tools that need no capability',
    edit(schema) {
      drop(at(schema, 'CreateMessageRequestParams'), 'includeContext');
      for (const feature of ['context', 'tools']) drop(at(schema, 'ClientCapabilities.sampling'), feature);
    },
    use: `${calling('think')}
      server.tool('think', { replay: true }, async (_, ctx) =>
        (await ctx.sample('think', { messages: [], maxTokens: 1, includeContext: 'none', tools: [] })).model);
      const onSample = () => ({ role: 'assistant', model: 'm', content: { type: 'text', text: '' } }) as const;
      return call({ capabilities: { sampling: { tools: {} } }, onSample });`,
    gives: thrice('m'),
  },
  {
    name: "an ask under a member of another's capability",
    edit(schema) {
      join(schema, 'InputRequest', 'TellRequest', message('elicitation/tell', object({ news: text }, 'news')));
      join(schema, 'InputResponse', 'TellResult', object({ reply: text }, 'reply'));
      add(at(schema, 'ClientCapabilities.elicitation'), 'tell', settings);
    },
    lines: { methods: { 'elicitation/tell': { capability: ['elicitation', 'tell'] } } },
    use: `${calling('tell')}
      server.tool('tell', { replay: true }, async (_, ctx) => (await ctx.ask('tell', 'elicitation/tell', { news: '' })).reply);
      const refused = await call({ onElicit: () => ({ action: 'decline' }) });
      return [refused, await call({ onAsk: { 'elicitation/tell': () => ({ reply: 'Oh' }) } })];`,
    gives: [
      [failed('{"elicitation":{"tell":{}}}'), 'Oh'],
      [failed('cannot carry elicitation/tell'), failed('cannot carry elicitation/tell')],
      [failed('cannot carry elicitation/tell'), failed('cannot carry elicitation/tell')],
    ],
  },
  {
    name: 'an ask that needs no capability',
    edit(schema) {
      join(schema, 'InputRequest', 'NudgeRequest', message('user/nudge', object({})));
      join(schema, 'InputResponse', 'NudgeResult', object({ mood: text }, 'mood'));
    },
    lines: { methods: { 'user/nudge': { capability: [] } } },
    use: `${calling('nudge')}
      server.tool('nudge', { replay: true }, async (_, ctx) => (await ctx.ask('nudge', 'user/nudge', {})).mood);
      return call({ onAsk: { 'user/nudge': () => ({ mood: 'awake' }) } });`,
    gives: ['awake', failed('cannot carry user/nudge'), failed('cannot carry user/nudge')],
  },
  {
    name: 'a new ask, through a proxy',
    edit(schema) {
      join(schema, 'InputRequest', 'SignRequest', message('signature/create', object({})));
      join(schema, 'InputResponse', 'SignResult', object({ signature: text }, 'signature'));
      add(at(schema, 'ClientCapabilities'), 'signature', settings);
    },
    lines: { methods: { 'signature/create': { capability: ['signature'] } } },
    use: `${calling('up_sign')}
      server.tool('sign', { replay: true }, async (_, ctx) => (await ctx.ask('sign', 'signature/create', {})).signature);
      const upstream = (await import('tenon-mcp/compose')).proxy(await open({ protocolVersion: next }));
      const gateway = defineServer({ name: 'gateway', version: '1', secret: 'y'.repeat(32) }).mount('up', upstream);
      return call({ onAsk: { 'signature/create': () => ({ signature: 'X' }) } }, gateway);`,
    gives: ['X', failed('signature'), failed('signature')],
  },
  {
    name: 'an upstream that has no list of templates',
    edit: (schema) =>
      remove(
        schema,
        'ListResourceTemplatesRequest',
        'ListResourceTemplatesResult',
        'ListResourceTemplatesResultResponse',
      ),
    differs: { templates: failed('resources/templates/list') },
    use: `server.resource('a://{id}', { name: 'theirs' }, () => '');
      const upstream = (await import('tenon-mcp/compose')).proxy(await open({ protocolVersion: next }));
      const gateway = defineServer({ name: 'gateway', version: '1' }).resource('b://{id}', { name: 'ours' }, () => '');
      return (await (await open({}, gateway.mount('up', upstream))).listResourceTemplates()).map(({ name }) => name);`,
    gives: [failed('resources/templates/list'), ['ours'], ['ours']],
  },
  {
    name: "a field of a tool's result, beside its structured value",
    edit: (schema) => add(at(schema, 'CallToolResult'), 'warning', text),
    use: `server.tool('sum', { output: { type: 'object' } }, () => ({ content: [], structuredContent: {}, warning: 'Rounded' }));
      return (await (await open()).callTool('sum')).warning ?? null;`,
    gives: ['Rounded', 'Rounded', null],
  },
  {
    name: 'a renamed field of the filter',
    edit(schema) {
      const filter = at(schema, 'SubscriptionFilter');
      add(filter, 'resourceUris', at(schema, 'SubscriptionFilter.resourceSubscriptions'));
      drop(filter, 'resourceSubscriptions');
    },
    lines: { moved: { 'SubscriptionFilter.resourceSubscriptions': 'resourceUris' } },
    use: `server.resource('a://b', { name: 'b' }, () => '');
      const changes = await (await open()).listen({ resourceSubscriptions: ['a://b'] });
      await server.notify.resourceUpdated('a://b');
      return (await changes.next()).value?.method;`,
    gives: thrice('notifications/resources/updated'),
  },
];
