/** Made-up changes to what a result is made of. */
import { refTo } from '../../../codegen/schema.js';
import { object, text } from '../../codegen/small-schema.js';
import {
  add,
  addRequest,
  at,
  type Change,
  drop,
  everyResult,
  failed,
  loosen,
  prefix,
  require,
  thrice,
} from './edits.js';

export const resultShapes: Change[] = [
  {
    name: "a tool's result with either content or a structured value",
    edit(schema) {
      schema.ContentResult = structuredClone(at(schema, 'CallToolResult'));
      schema.ValueResult = structuredClone(at(schema, 'CallToolResult'));
      drop(schema.ContentResult, 'structuredContent');
      drop(schema.ValueResult, 'content');
      require(schema.ValueResult, 'structuredContent');
      schema.CallToolResult = { oneOf: [refTo('ContentResult'), refTo('ValueResult')] };
    },
    use: `const { proxy } = await import('tenon-mcp/compose');
      const upstream = defineServer({ name: 'far', version: '1' }).tool('count', { output: { type: 'object' } }, () => ({ n: 1 }));
      const { options, received } = watching();
      const client = await open(options, server.mount('', proxy(await open({ protocolVersion: next }, upstream))));
      const result = await client.callTool('count');
      return [said(result), result.structuredContent, 'content' in received().result];`,
    gives: [
      ['{"n":1}', { n: 1 }, false],
      ['{"n":1}', { n: 1 }, true],
      ['{"n":1}', { n: 1 }, true],
    ],
  },
  {
    name: 'content that says more than the structured value beside it',
    edit: () => undefined,
    use: `const served = defineServer({ name: 'both', version: '1', onError() {} });
      served.tool('both', {}, () => ({ content: [{ type: 'text', text: 'One.' }], structuredContent: { n: 1 } }));
      return said(await (await open({}, served)).callTool('both'));`,
    gives: [failed('Internal error'), 'One.', 'One.'],
  },
  {
    name: 'a resultType that complete results may leave out',
    edit(schema) {
      const asking = at(schema, 'InputRequiredResult');
      for (const result of everyResult(schema)) if (result !== asking) loosen(result, 'resultType');
    },
    use: `const fetch = rewriting((message) => void (revision === next && delete message.result?.resultType));
      server.tool('plain', {}, () => '');
      return (await (await open({ fetch })).callTool('plain')).resultType;`,
    gives: thrice('complete'),
  },
  {
    name: 'content without annotations',
    edit: (schema) => drop(at(schema, 'ImageContent'), 'annotations'),
    lines: { dropped: ['ImageContent.annotations'] },
    advice: 'has no annotations in ImageContent',
  },
  {
    name: "a key of a tool's _meta with a type of its own",
    edit(schema) {
      const groups = object({ [`${prefix}groups`]: { type: 'array', items: text } });
      add(at(schema, 'Tool'), '_meta', { allOf: [{ type: 'object', additionalProperties: {} }, groups] });
    },
    use: `const _meta = { 'io.modelcontextprotocol/groups': ['maps'], 'com.example/owner': 'ops' };
      const served = defineServer({ name: 'grouped', version: '1' }).tool('pan', { _meta }, () => '');
      return (await (await open({}, served)).listTools())[0]?._meta;`,
    gives: thrice({ [`${prefix}groups`]: ['maps'], 'com.example/owner': 'ops' }),
  },
  {
    name: 'a request whose response names its result',
    edit(schema) {
      addRequest(schema, 'Forget', 'memory/forget', { cursor: text }, {});
      delete schema.ForgetResult;
      schema.ForgetResultResponse = object({ result: refTo('EmptyResult') }, 'result');
    },
    lines: { methods: { 'memory/forget': { capability: [] } } },
    use: `server.method('memory/forget', {}, () => ({}));
      return (await (await open()).request('memory/forget', { cursor: '7' })).resultType;`,
    gives: ['complete', failed('memory/forget'), failed('memory/forget')],
  },
];
