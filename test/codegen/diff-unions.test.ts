import { expect, test } from 'vitest';
import { diffDefinitions } from '../../codegen/diff/protocols.js';
import { type Definitions, refTo } from '../../codegen/schema.js';
import { listTrees, message, object, smallSchema } from './small-schema.js';

const revision = (more: Definitions = {}) =>
  smallSchema(
    {},
    {
      ...listTrees,
      ClientCapabilities: object({}),
      PickRequest: message('trees/pick', object({})),
      PickResult: object({}),
      PruneRequest: message('trees/prune', object({})),
      PruneResult: object({}),
      InputRequest: { anyOf: [refTo('PickRequest'), refTo('PruneRequest')] },
      ...more,
    },
  );
const changesOf = (older: Definitions, newer: Definitions) =>
  diffDefinitions(older, newer).map(({ name, message }) => `${name} ${message}`);

test.each<[string, string, Definitions]>([
  ['trees/list', 'client', { ClientRequest: { anyOf: [refTo('CallToolRequest')] } }],
  ['trees/pick', 'server', { InputRequest: { anyOf: [refTo('PruneRequest')] } }],
])('%s is removed when it leaves its union, though it is still defined', (method, sender, unions) => {
  expect(changesOf(revision(), revision(unions))).toEqual([`${method} was removed: a request from the ${sender}`]);
  expect(changesOf(revision(unions), revision())).toEqual([`${method} was added: a request from the ${sender}`]);
  expect(changesOf(revision(unions), revision(unions))).toEqual([]);
});

test('a new request that is in no union yet is added', () => {
  const draft = revision({ FellRequest: message('trees/fell', refTo('Tree')) });
  expect(changesOf(revision(), draft)).toEqual(['trees/fell was added: a request from the client']);
});
