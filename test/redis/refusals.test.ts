import { redisBus } from 'tenon-mcp/redis';
import { expect, onTestFinished, test, vi } from 'vitest';
import { patiently, startRedis } from './redis-server.js';

test('a bus whose listening connection is refused says so, and recovers', async () => {
  const logged = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const client = await (await startRedis('--requirepass', 'old')).connect({ password: 'old' });
  const bus = redisBus(client);
  const heard: string[] = [];
  await bus.subscribe('topic', (message) => heard.push(message));
  await client.configSet('requirepass', 'new');
  await client.sendCommand(['CLIENT', 'KILL', 'TYPE', 'pubsub']);
  await expect.poll(() => logged.mock.calls.join(), patiently).toMatch(/hears nothing.*WRONGPASS/);
  await client.configSet('requirepass', 'old');
  await expect.poll(() => bus.publish('topic', 'back').then(() => heard), patiently).toContain('back');
});
