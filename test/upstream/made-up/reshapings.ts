/** Made-up changes to a method's columns, to where a value stands, and to types that contain themselves. */
import { readFileSync } from 'node:fs';
import { refTo, type Schema } from '../../../codegen/schema.js';
import { object, text } from '../../codegen/small-schema.js';
import { add, at, type Change, constant, drop, failed, flag, join, prefix, thrice } from './edits.js';

const listOf = (items: Schema): Schema => ({ type: 'array', items });
const leftOut = (what: string) => `[${what} content left out: this client's protocol revision cannot carry it]`;

/** The types that the two entries with the model's definitions export by name. */
const exportedTypes = ['index', 'protocol'].flatMap(
  (entry) =>
    readFileSync(new URL(`../../../src/${entry}.ts`, import.meta.url), 'utf8').match(/(?<=[{,]\s+(type )?)[A-Z]\w+/g) ??
    [],
);

const completing = `server.resource('a://{id}', { name: 'a', complete: { id: () => [String(++runs)] } }, () => '');
  const params = { ref: { type: 'ref/resource', uri: 'a://{id}' }, argument: { name: 'id', value: '' } } as const;`;

const lost = failed('/sandbox: would be lost');

export const reshapings: Change[] = [
  {
    name: 'a param that is an object',
    edit: (schema) =>
      add(at(schema, 'CallToolRequestParams'), 'sandbox', object({ disk: { ...text, enum: ['own', 'shared'] } })),
  },
  {
    name: 'definitions with the names that the entries export',
    edit(schema) {
      for (const name of ['Revision', 'ModernRevision', 'Validator', ...exportedTypes])
        schema[name] ??= object({ madeUp: text });
    },
    use: `const spoken: protocol.Revision = revision;
      const defined: import('tenon-mcp/protocol/2097-03-01').Revision = { madeUp: typeof spoken };
      return defined.madeUp;`,
    gives: ['string', 'string', 'string'],
  },
  {
    name: "cache hints on a tool's result",
    edit(schema) {
      for (const hint of ['ttlMs', 'cacheScope']) {
        add(at(schema, 'CallToolResult'), hint, at(schema, `ReadResourceResult.${hint}`));
        add(at(schema, 'CompleteResult'), hint, at(schema, `ReadResourceResult.${hint}`));
      }
    },
    use: `let runs = 0;
      server.tool('count', {}, () => ({ content: [{ type: 'text', text: String(++runs) }], ttlMs: 60_000 }));
      const client = await open();
      await client.callTool('count');
      const again = await client.callTool('count');
      return [said(again), again.ttlMs ?? null];`,
    gives: [
      ['1', 60_000],
      ['2', 60_000],
      ['2', null],
    ],
  },
  {
    name: "those on a completion, in a server's cache",
    edit: () => undefined,
    use: `let runs = 0;
      ${completing}
      server.use((await import('tenon-mcp/middleware')).responseCache({ ttlMs: 60_000, key: () => 'all' }));
      const client = await open();
      await client.request('completion/complete', params);
      return (await client.request('completion/complete', params)).completion.values;`,
    gives: [['1'], ['2'], ['2']],
  },
  {
    name: 'asks while a completion is made',
    edit(schema) {
      for (const param of ['inputResponses', 'requestState'])
        add(at(schema, 'CompleteRequestParams'), param, at(schema, `CallToolRequestParams.${param}`));
    },
    use: `let runs = 0;
      ${completing}
      let token = '';
      const fetch = rewriting(({ method, params }) => method === 'completion/complete' && (token = typeof params._meta?.progressToken));
      await (await open({ fetch })).request('completion/complete', params);
      return token;`,
    gives: ['string', 'undefined', 'undefined'],
  },
  {
    name: 'a progress token that is only text',
    edit: (schema) => void Object.assign(schema, { ProgressToken: text }),
    use: `server.tool('slow', {}, (_, ctx) => ctx.reportProgress(1).then(() => typeof ctx.progressToken));
      const heard: number[] = [];
      const result = await (await open()).callTool('slow', {}, { onProgress: ({ progress }) => heard.push(progress) });
      return [said(result), heard];`,
    gives: [
      ['string', [1]],
      ['number', [1]],
      ['number', [1]],
    ],
  },
  {
    name: 'an ask that no longer needs a capability',
    edit: (schema) => drop(at(schema, 'ClientCapabilities'), 'roots'),
  },
  {
    name: 'a single value that is now a list',
    edit: (schema) => add(at(schema, 'PromptMessage'), 'content', listOf(refTo('ContentBlock'))),
    lines: { merged: { '/PromptMessage/properties/content': refTo('ContentBlock') } },
    advice: 'a list of one and its item stand for each other',
    use: `server.prompt('one', {}, () => 'One');
      let isList = false;
      const fetch = rewriting(({ result }) => result?.messages && (isList = Array.isArray(result.messages[0].content)));
      const { messages } = await (await open({ fetch })).getPrompt('one');
      return [isList, messages[0]?.content.type];`,
    gives: [
      [true, 'text'],
      [false, 'text'],
      [false, 'text'],
    ],
  },
  {
    name: 'a list that is now a single value',
    edit: (schema) => add(at(schema, 'Annotations'), 'audience', refTo('Role')),
    lines: { merged: { '/Annotations/properties/audience': listOf(refTo('Role')) } },
    advice: 'a list of one and its item stand for each other',
    use: `const block = (...audience: protocol.Role[]) => ({ type: 'text' as const, text: '', annotations: { audience } });
      server.tool('heard', {}, () => ({ content: [block('user'), block('user', 'assistant')] }));
      const { content } = await (await open()).callTool('heard');
      return content.map((each) => (each.type === 'text' && each.annotations?.audience?.join()) ?? null);`,
    gives: [
      ['user', null],
      ['user', 'user,assistant'],
      ['user', 'user,assistant'],
    ],
  },
  {
    name: 'a key of _meta that is now a member of the result',
    edit(schema) {
      drop(at(schema, 'ResultMetaObject'), `${prefix}serverInfo`);
      add(at(schema, 'DiscoverResult'), 'serverInfo', refTo('Implementation'), true);
    },
    lines: {
      moved: { [`DiscoverResult._meta.${prefix}serverInfo`]: 'serverInfo' },
      supplied: { [`DiscoverResult._meta.${prefix}serverInfo`]: { value: { name: '', version: '' } } },
    },
    advice: `add "DiscoverResult._meta.${prefix}serverInfo": "serverInfo" under \`moved\``,
    use: 'return (await open()).serverInfo?.name;',
    gives: ['new', 'new', 'new'],
  },
  {
    name: 'a content type that holds content',
    edit: (schema) =>
      join(
        schema,
        'ContentBlock',
        'Group',
        object({ type: constant('group'), content: listOf(refTo('ContentBlock')) }, 'type', 'content'),
      ),
  },
];

export const deepenings: Change[] = [
  {
    name: 'a member and a value that a new param has gained',
    edit(schema) {
      add(at(schema, 'CallToolRequestParams.sandbox'), 'offline', flag);
      at(schema, 'CallToolRequestParams.sandbox.disk').enum?.push('none');
    },
    use: `const client = await open({}, server.tool('t', {}, () => 'ran'));
      const boxes = [{ disk: 'own' }, { disk: 'none' }, { disk: 'own', offline: true }] as const;
      return Promise.all(boxes.map((sandbox) => client.request('tools/call', { name: 't', sandbox }).then(said, failure)));`,
    gives: [['ran', lost, lost], thrice(lost), thrice(lost)],
  },
  {
    name: 'a content type, deep inside one that holds content',
    edit: (schema) => join(schema, 'ContentBlock', 'Film', object({ type: constant('film') }, 'type')),
    use: `let block: protocol.ContentBlock = { type: 'film' };
      for (let depth = 0; depth < 20; depth++) block = { type: 'group', content: [block] };
      server.tool('deep', {}, () => ({ content: [block] }));
      let [inner] = (await (await open()).callTool('deep')).content;
      while (inner?.type === 'group') [inner] = inner.content;
      return inner?.type === 'text' && inner.text;`,
    gives: [leftOut('film'), leftOut('group'), leftOut('group')],
  },
];
