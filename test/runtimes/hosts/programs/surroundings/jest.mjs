import { defineServer } from 'tenon-mcp';
import { testClient } from 'tenon-mcp/testing';

test('a handshake loads its tables', async () => {
  const server = defineServer({ name: 'shop', version: '1' }).tool('oak', {}, () => 'in stock');
  const client = await testClient(server, { protocolVersion: '2025-06-18' });
  expect((await client.callTool('oak')).content[0].text).toBe('in stock');
  await client.close();
});
