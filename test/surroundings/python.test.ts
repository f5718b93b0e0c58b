/** Servers and clients of Python's SDK, and bridges, as they behave on stdio and read schemas. */
import { defineServer } from 'tenon-mcp';
import { spawnServer } from 'tenon-mcp/stdio';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { connected } from '../client/mock.js';
import { workspace } from '../config/support.js';
import { resultOf } from '../support/server.js';
import { tenon } from '../support/tenon.js';

test.each([
  ['is silent, and exits at the next line', '', 'process.exit(1)'],
  ['refuses it, and then the handshake', 'refuse()', 'refuse()'],
  ['is silent, and then refuses the handshake', '', 'refuse()'],
])('a child that discovery spoils is started again: it %s', async (_, atDiscovery, afterwards) => {
  const program = `
    let isSpoilt = false;
    require('node:readline').createInterface(process.stdin).on('line', (line) => {
      const { id, method } = JSON.parse(line);
      const answer = (outcome) => console.log(JSON.stringify({ jsonrpc: '2.0', id, ...outcome }));
      const refuse = () => answer({ error: { code: -32600, message: 'Already initialized' } });
      const result = { protocolVersion: '2025-03-26', capabilities: {}, serverInfo: { name: 'old', version: '1' } };
      if (isSpoilt) ${afterwards};
      else if (method === 'initialize') answer({ result });
      else if (method === 'server/discover') { isSpoilt = true; ${atDiscovery} }
    });`;
  const server = spawnServer({ command: process.execPath, args: ['-e', program] });
  const { client } = await connected(server, { limits: { probeMs: atDiscovery ? 20_000 : 50 } });
  expect(client.protocolVersion).toBe('2025-03-26');
});

test('a refused handshake is reported, though the server cannot be started a second time', async () => {
  const program = `
    require('node:fs').mkdirSync('lock');
    require('node:readline').createInterface(process.stdin).on('line', (line) => {
      const error = { code: -32603, message: 'Set API_KEY' };
      console.log(JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(line).id, error }));
    });`;
  const server = spawnServer({ command: process.execPath, args: ['-e', program], cwd: workspace().folder });
  await expect(connected(server)).rejects.toMatchObject({ code: -32603, message: 'Set API_KEY' });
});

test("a crashed server's last words are reported, though its second start says nothing", async () => {
  const program = `
    const fs = require('node:fs');
    const isFirst = !fs.existsSync('lock');
    fs.mkdirSync('lock', { recursive: true });
    process.stdin.on('data', (lines) => {
      if (isFirst && lines.includes('initialize')) throw new Error('No API_KEY');
    });`;
  const server = spawnServer({ command: process.execPath, args: ['-e', program], cwd: workspace().folder });
  await expect(connected(server, { limits: { probeMs: 50 }, timeout: { idleMs: 5000 } })).rejects.toThrow('No API_KEY');
});

test.each([
  ['in a group', '  + Exception Group Traceback\n    | KeyError: API_KEY\n    +-------', 'KeyError: API_KEY'],
  ['before a long report', `${'a_error'.padStart(3000, 'a')}\nIt is over`, 'It is over'],
])('the command names the cause of a crash %s', async (_, report, cause) => {
  const program = `console.error(${JSON.stringify(report)}); process.exitCode = 1`;
  const { stderr } = await tenon(['list', '--', process.execPath, '-e', program]);
  expect(stderr).toContain(`exited with code 1: ${cause}`);
});

test("an output's pattern is not published if Python could not compile it", async () => {
  const output = z.object({ named: z.string().regex(/^(?<year>\d{4})$/), plain: z.string().regex(/^(\d{4})$/) });
  const server = defineServer({ name: 'years', version: '1' }).tool('t', { output }, () => ({ named: '', plain: '' }));
  const { tools } = await resultOf(server, 'tools/list');
  expect(Object(tools)[0].outputSchema.properties).toEqual({
    named: { type: 'string' },
    plain: { type: 'string', pattern: '^(\\d{4})$' },
  });
});
