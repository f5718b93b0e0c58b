/** Prints which calls fail, where a host has replaced `Promise` or `process`. */
import { defineServer } from 'tenon-mcp';
import { connect } from 'tenon-mcp/client';

if (process.argv[2] === 'zone.js') await import('zone.js/node');
// As on the edge runtime of Next.js.
else
  globalThis.process = {
    env: {},
    getBuiltinModule() {
      throw new Error('A Node.js API is used');
    },
  };

const literal = { type: 'object', properties: { n: { type: 'number', minimum: 0 } } };
const validate = async (value) => (value.n >= 0 ? { value } : { issues: [{ message: 'Too low' }] });
const later = { '~standard': { version: 1, vendor: 'own', validate, jsonSchema: { input: () => literal } } };
const server = defineServer({ name: 'guest', version: '1.0.0' })
  .tool('literal', { input: literal }, ({ n }) => `ran with ${n}`)
  .tool('later', { input: later }, ({ n }) => `ran with ${n}`);

for (const name of ['literal', 'later']) {
  for (const n of [1, -1]) {
    const { isError, content } = await server.callTool(name, { n });
    console.log(isError ? 'refused' : content[0].text);
  }
}
const client = await connect(server, { protocolVersion: '2025-11-25' });
console.log((await client.callTool('later', { n: 2 })).content[0].text);
await client.close();
