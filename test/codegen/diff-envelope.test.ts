import { expect, test } from 'vitest';
import { diffDefinitions } from '../../codegen/diff/protocols.js';
import type { Definitions } from '../../codegen/schema.js';
import { object, smallSchema, text } from './small-schema.js';

const callWith = (members: Definitions) => {
  const all = { method: { type: 'string', const: 'tools/call' }, params: object({ name: text }), ...members };
  return smallSchema({}, { CallToolRequest: object(all, ...Object.keys(all)) });
};

test("a change beside a message's params is listed, and breaks its sender", () => {
  const changes = diffDefinitions(
    callWith({ id: { type: ['string', 'integer'] } }),
    callWith({ id: text, session: text }),
  );
  const about = { name: 'tools/call', breaksClients: true, breaksServers: false };
  expect(changes).toMatchObject([
    { ...about, path: 'id', message: 'can no longer be an integer' },
    { ...about, path: 'session', message: 'was added, and is required' },
  ]);
});

test("leaving JSON-RPC's own members unsaid is no change", () => {
  expect(diffDefinitions(callWith({ id: text, jsonrpc: text }), callWith({}))).toEqual([]);
});
