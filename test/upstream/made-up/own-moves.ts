/** Made-up moves of the members that Tenon itself reads or edits, in one revision and again in the next. */
import { expect } from 'vitest';
import type { Definitions } from '../../../codegen/schema.js';
import { object, text } from '../../codegen/small-schema.js';
import { add, at, type Change, drop, renameMember } from './edits.js';

const failed = (why: string) => expect.stringMatching(new RegExp(`^failed: .*${why}`));
const thrice = (value: unknown) => [value, value, value] as const;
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

export const ownMoves: Change[] = [
  renaming('*', 'requestState', 'state'),
  renaming('*', 'inputResponses', 'answers'),
  renaming('DiscoverResult', 'supportedVersions', 'versions'),
  renaming('ElicitRequestFormParams', 'message', 'prompt'),
  {
    ...renaming('ElicitResult', 'content', 'values'),
    use: `const schema = { type: 'object', properties: { size: { type: 'number' } } } as const;
      server.tool('form', { replay: true }, async (_, ctx) => JSON.stringify(await ctx.elicit('form', { message: '?', schema })));
      const client = await open({ onElicit: () => ({ action: 'accept', content: { size: 1.5 } }) });
      return JSON.parse(String(said(await client.callTool('form')))).content;`,
    // The erratum that allows fractions names the old place.
    gives: [failed('/values/size: must be'), { size: 1.5 }, { size: 1.5 }],
  },
  renaming('CallToolResult', 'content', 'blocks'),
  renaming('CallToolResult', 'isError', 'failed'),
  renaming('ServerCapabilities', 'resources', 'data'),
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
