import { defineServer } from 'tenon-mcp';
import { expect, test } from 'vitest';
import { toolCall } from '../support/messages.js';
import { stdioInProcess } from '../support/raw-stdio.js';
import { request } from '../support/wire.js';

// Each test file has its own modules, so nothing has been loaded for an earlier read.
test('the first read is not overtaken by a call that follows it', async () => {
  let state = 'before';
  const server = defineServer({ name: 'state', version: '1' })
    .resource('state://{name}', { name: 'state' }, () => state)
    .tool('change', {}, () => (state = 'after'));
  const { send, through } = await stdioInProcess(server);
  send(request('resources/read', { uri: 'state://now' }, 'read'), toolCall('change'));
  expect((await through('read')).at(-1)).toHaveProperty('result.contents.0.text', 'before');
});
