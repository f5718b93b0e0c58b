/** New things in place of old ones, which a client that names no revision must not take for what it uses. */
import { message, object, text } from '../../codegen/small-schema.js';
import { add, at, type Change, constant, drop, failed, join, remove, thrice } from './edits.js';

export const replacements: Change[] = [
  {
    name: 'an ask that needs no capability, in place of sampling',
    edit(schema) {
      remove(schema, 'CreateMessageRequest', 'CreateMessageRequestParams', 'CreateMessageResult', 'SamplingMessage');
      drop(at(schema, 'ClientCapabilities'), 'sampling');
      join(schema, 'InputRequest', 'PickRequest', message('files/pick', object({})));
      join(schema, 'InputResponse', 'PickResult', object({ path: text }, 'path'));
    },
    lines: { methods: { 'files/pick': { capability: [] } } },
    differs: { sample: failed('sampling/createMessage') },
    use: `const client = await open({ protocolVersion: undefined, onAsk: { 'files/pick': () => ({ path: 'a' }) } });
      return client.protocolVersion === next;`,
    gives: thrice(true),
  },
  {
    name: 'a renamed ask that keeps its capability',
    edit: (schema) => add(at(schema, 'ListRootsRequest'), 'method', constant('folders/list')),
    lines: { methods: { 'folders/list': { capability: ['roots'] } } },
    differs: { roots: failed('roots/list') },
    use: `const roots = () => ({ roots: [] });
      const clients = [{ onListRoots: roots }, { onAsk: { 'folders/list': roots } }];
      return Promise.all(clients.map(async (each) => (await open({ ...each, protocolVersion: undefined })).protocolVersion === next));`,
    gives: thrice([false, true]),
  },
  {
    name: 'one size for an icon, which an ask can hold too',
    edit: (schema) => add(at(schema, 'Icon'), 'sizes', text),
    lines: { merged: { '/Icon/properties/sizes': { type: 'array', items: text } } },
  },
];
