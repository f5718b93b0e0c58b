import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { defineServer } from 'tenon-mcp';
import { bearer } from 'tenon-mcp/auth';
import { createNodeHandler, serveHttp } from 'tenon-mcp/node';
import { expect, onTestFinished, test } from 'vitest';
import { startDev } from '../support/dev.js';
import { listen } from '../support/raw-http.js';
import { scratchFolder, withTsx } from '../support/tenon.js';
import { libraryServer } from './library-server.js';
import { button, call, choose, expectText, inspectorOf, openPage, resultOf, switchRevision } from './page.js';
import { openConnected, openScripted, tool } from './scripted-server.js';

const scratch = scratchFolder();
const expectStatus = (page: Page, status: string) =>
  expectText(page.getByLabel('Connection'), new RegExp(`^${status}$`));
const rawOf = async (page: Page) => {
  await button(page, 'Raw').click();
  return JSON.parse((await resultOf(page).locator('pre').textContent()) ?? '');
};

async function serve(name: string, port = 0, subscriptions = false) {
  const server = defineServer({ name: 'changing', version: '1', subscriptions }).tool(name, {}, () => name);
  const http = await serveHttp(server, { port, playground: true });
  onTestFinished(() => http.close());
  return { close: () => http.close(), url: http.url, port: Number(new URL(http.url).port) };
}

test.each([
  ['', false],
  ['', true],
  ['2025-11-25', true],
])(
  'the header and the list follow a server that stops and returns (%s, announcing: %s)',
  async (revision, announces) => {
    const first = await serve('first', 0, announces);
    const page = await openConnected(first.url);
    await switchRevision(page, revision);
    await first.close();
    await expectStatus(page, 'Not connected');
    const second = await serve('second', first.port, announces);
    await expectText(page.getByRole('navigation'), 'second');
    await expectStatus(page, 'Connected');

    // A restart too quick to be seen.
    await second.close();
    await serve('third', first.port, announces);
    await expectText(page.getByRole('navigation'), 'third');
    await call(page, 'third');
    await expectText(resultOf(page), /Done.*third/s);
    await button(page, 'Findings').click();
    await expectText(inspectorOf(page), 'Every message so far fits');
  },
);

test('a server that says it is shutting down is gone, and is blamed for no list', async () => {
  const server = defineServer({ name: 'closing', version: '1', subscriptions: true }).tool('t', {}, () => '');
  const handler = createNodeHandler(server, { playground: true });
  const page = await openConnected(await listen(handler));
  // The port stays open, so every request from now on gets that answer.
  await handler.close();
  await expectStatus(page, 'Not connected');
  await button(page, 'Findings').click();
  await expectText(inspectorOf(page), 'Every message so far fits');
});

test('a token that is refused later shows, points to its field, and the first click after a new one works', async () => {
  let valid = 'first-token';
  const auth = bearer({ verify: (token) => (token === valid ? { subject: 'ada' } : undefined) });
  const http = await serveHttp(libraryServer({ auth }), { port: 0, playground: true });
  onTestFinished(() => http.close());
  const page = await openPage(http.url);
  await page.locator('[aria-label="Bearer token"][aria-invalid=true]:focus').waitFor();
  await page.keyboard.type(`Bearer ${valid}`);
  await page.keyboard.press('Tab');
  await choose(page, 'stops');

  valid = 'second-token';
  await expectStatus(page, 'Not connected');
  await expectText(page.getByRole('alert'), /bearer token.*401/s);
  await page.getByLabel('Bearer token').fill(valid);
  await button(page, 'Call').click({ delay: 400 });
  await expectText(resultOf(page), '0 stopped');
  await expectStatus(page, 'Connected');
});

test('the header says when tenon dev has stopped, in front of a URL too', async () => {
  const dev = await startDev([(await serve('first')).url]);
  const page = await openConnected(dev.url);
  await dev.stop();
  await expectStatus(page, 'Not connected');
  await expectText(page.getByRole('alert'), 'tenon dev cannot be reached');
});

test('a crash shows at the top as lines, and is blamed on no message, however often it comes', async () => {
  const file = join(scratch, 'crashing.mjs');
  writeFileSync(
    file,
    `import { defineServer } from 'tenon-mcp';
import { serveStdio } from 'tenon-mcp/stdio';
await serveStdio(defineServer({ name: 'crashing', version: '1' }).tool('crash', {}, () => {
  console.error('Traceback:\\n  File "server.py"\\nKeyError: 7');
  process.exit(3);
}));`,
  );
  const dev = await startDev(['--', process.execPath, ...withTsx(file)]);
  const page = await openConnected(dev.url);
  for (let crashes = 1; crashes <= 3; crashes++) {
    await call(page, 'crash');
    await expect.poll(() => dev.stderr().match(/KeyError/g)?.length, { timeout: 30_000 }).toBe(crashes);
    await expectText(resultOf(page), /Failed.*exited with code 3/s);
    await expectStatus(page, 'Not connected');
  }
  expect(await page.locator('main > :first-child pre').textContent()).toBe(
    'Traceback:\n  File "server.py"\nKeyError: 7',
  );
  await button(page, 'Findings').click();
  await expectText(inspectorOf(page), 'Every message so far fits');
});

test.each(['2024-11-05', '2025-11-25'])('Raw and Content show what was sent, and no more (%s)', async (revision) => {
  const result = { content: [{ type: 'text', text: '{ "sum":5 }' }] };
  const { page } = await openScripted({ revision, tools: [tool('add')], onCall: () => result });
  await call(page, 'add');
  await expectText(resultOf(page), '{ "sum":5 }');
  expect(await resultOf(page).locator('figcaption').allTextContents()).toEqual(['text']);
  expect(await rawOf(page)).toEqual(result);
});

test('a result that the client refuses can still be seen', async () => {
  const result = { content: [], structuredContent: { sum: 'five' } };
  const outputSchema = { type: 'object', properties: { sum: { type: 'number' } } };
  const { page } = await openScripted({
    revision: '2025-06-18',
    tools: [{ ...tool('add'), outputSchema }],
    onCall: () => result,
  });
  await call(page, 'add');
  await expectText(resultOf(page), /Failed.*output schema/s);
  expect(await rawOf(page)).toEqual(result);
});

test('findings blame the right item, outlast a flood, and are marked after a restart', async () => {
  const script = {
    revision: '2025-06-18',
    tools: [{ name: 'broken' }, tool('good'), { ...tool('sloppy'), description: null }],
    onCall(_: unknown, notify: (method: string, params: object) => void) {
      for (let line = 0; line < 1_100; line++) notify('notifications/message', { level: 'info', data: line });
      return { content: [] };
    },
  };
  const { page } = await openScripted(script);
  const inspector = inspectorOf(page);
  await expectText(inspector, /2 findings.*\/tools\/0\/inputSchema.*\/tools\/2\/description/s);
  expect(await inspector.textContent()).not.toContain('/tools/1');
  await call(page, 'good');
  await expectText(resultOf(page), 'Done');
  await button(page, 'Findings').click();
  await expectText(inspector, '/tools/0/inputSchema');

  await button(page, 'Clear').click();
  await expectText(inspector, 'You cleared 2 findings');
  await button(page, 'Reconnect').click();
  await expectText(inspector, '/tools/0/inputSchema');
  script.tools = [tool('good')];
  await button(page, 'Reconnect').click();
  await expectText(inspector, /before a restart \/result\/tools\/0/);
  await expectStatus(page, 'Connected');
  expect(await inspector.textContent()).not.toMatch(/\d findings?/);
});

test('one list that breaks off is a finding, not a lost connection', async () => {
  const { page } = await openScripted({ tools: [tool('good')], dropsPrompts: true });
  await call(page, 'good');
  await expectText(resultOf(page), 'Done');
  await expectText(inspectorOf(page), 'A list could not be read');
});

test('under --watch a renamed field is no longer sent, and the call that was running says why it ended', async () => {
  const cwd = join(scratch, 'watched');
  mkdirSync(cwd);
  const save = (input: string, handler: string) =>
    writeFileSync(
      join(cwd, 'server.mjs'),
      `import { defineServer } from 'tenon-mcp';
import { serveStdio } from 'tenon-mcp/stdio';
import * as z from 'zod';
await serveStdio(defineServer({ name: 'echo', version: '1' }).tool('echo', { input: z.looseObject(${input}) }, ${handler}));`,
    );
  save('{ old: z.string() }', '() => new Promise(() => {})');
  const dev = await startDev(['--watch', '--', process.execPath, ...withTsx('server.mjs')], { cwd });
  const page = await openConnected(dev.url);
  await choose(page, 'echo');
  await page.getByLabel('old').fill('a');
  await button(page, 'Call').click();
  await expectText(inspectorOf(page), 'tools/call');
  save('{ renamed: z.string(), sure: z.boolean() }', '(input) => JSON.stringify(input)');
  await expectText(resultOf(page), 'A new connection ended it');
  await page.getByLabel('renamed').fill('b');
  await button(page, 'Call').click();
  await expectText(resultOf(page), '{"renamed":"b","sure":false}');
});

test('under tenon dev, a server that starts to refuse points to the flags', async () => {
  let isRefusing = false;
  const handler = createNodeHandler(libraryServer());
  const url = await listen((request, response) =>
    isRefusing ? response.writeHead(401).end() : handler(request, response),
  );
  const page = await openConnected((await startDev([url])).url);
  isRefusing = true;
  await expectText(page.getByRole('alert'), 'Start tenon dev again with --sign-in');
  await expectStatus(page, 'Not connected');
});
