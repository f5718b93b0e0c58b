import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { getRequestListener } from '@hono/node-server';
import express from 'express';
import { defineServer, image } from 'tenon-mcp';
import { bearer } from 'tenon-mcp/auth';
import { createFetchHandler } from 'tenon-mcp/http';
import { createNodeHandler } from 'tenon-mcp/node';
import { tasks } from 'tenon-mcp/tasks';
import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { browse, startProvider } from '../oauth/provider.js';
import { startDev } from '../support/dev.js';
import { listen } from '../support/raw-http.js';
import { libraryServer } from './library-server.js';
import { button, call, choose, expectText, inspectorOf, resultOf } from './page.js';
import { openConnected, openMounted, openScripted, tool } from './scripted-server.js';

const info = { name: 'comfort', version: '1' };

test('a blob of text is readable, and any blob can be saved', async () => {
  const files = {
    'notes.json': ['application/json', Buffer.from('{"café":1}')],
    'old.txt': ['text/plain; charset=iso-8859-1', Buffer.from('naïve', 'latin1')],
    'core.bin': ['application/octet-stream', Buffer.of(0, 255, 1)],
  } as const;
  const content = Object.entries(files).map(([name, [mimeType, bytes]]) => ({
    type: 'resource',
    resource: { uri: `file:///${name}`, mimeType, blob: bytes.toString('base64') },
  }));
  const { page } = await openScripted({ tools: [tool('files')], onCall: () => ({ content }) });
  await call(page, 'files');
  await expectText(resultOf(page), /{"café":1}.*naïve.*3 B of binary data/s);
  for (const [at, [name, [, bytes]]] of Object.entries(files).entries()) {
    const [saved] = await Promise.all([page.waitForEvent('download'), button(page, 'Save').nth(at).click()]);
    expect([saved.suggestedFilename(), readFileSync(await saved.path())]).toEqual([name, bytes]);
  }
});

test('Enter opens the exact match, and a reload keeps it and the theme, in which a clear image shows', async () => {
  const clear = new TextEncoder().encode('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>');
  const server = defineServer(info)
    .tool('draw_all', { description: 'Like draw' }, () => '')
    .tool('draw', {}, () => ({ content: [image(clear, 'image/svg+xml')] }));
  const page = await openMounted(server);
  await page.getByLabel('Search').fill('draw');
  await page.keyboard.press('Enter');
  await button(page, 'Switch theme').click();
  await page.reload();
  await expectText(page.getByRole('main').getByRole('heading', { level: 2 }), /^draw$/);
  expect(await page.evaluate('getComputedStyle(document.body).backgroundColor')).toBe('rgb(23, 24, 27)');
  await button(page, 'Call').click();
  const backdrop = await page.locator('img').evaluate((img) => getComputedStyle(img).backgroundImage);
  expect(backdrop).toContain('rgb(228, 228, 228)');
});

test('arguments that the server completes get suggestions, which know the other arguments', async () => {
  const starting = (all: string[], typed: string) => all.filter((each) => each.startsWith(typed));
  const server = defineServer(info)
    .prompt(
      'trip',
      {
        input: z.object({ land: z.string(), town: z.string() }),
        complete: {
          land: (typed) => starting(['France', 'Finland', 'Peru'], typed),
          town: (_typed, _ctx, { land }) => [`Capital of ${land}`],
        },
      },
      ({ town }) => `Go to ${town}`,
    )
    .resource('shelf://{row}', { name: 'shelf', complete: { row: () => ['top'] } }, ({ row }) => `Row ${row}`);
  const page = await openMounted(server);
  await choose(page, 'trip');
  await page.getByLabel('land').fill('F');
  await expect.poll(() => page.getByRole('main').getByRole('option').allTextContents()).toEqual(['France', 'Finland']);
  for (const key of ['ArrowDown', 'ArrowDown', 'Enter', 'Tab']) await page.keyboard.press(key);
  await page.getByRole('option', { name: 'Capital of Finland' }).click();
  await button(page, 'Get').click();
  await expectText(resultOf(page), 'Go to Capital of Finland');
  await choose(page, 'shelf');
  await page.getByLabel('row').focus();
  await page.getByRole('option', { name: 'top' }).click();
  await button(page, 'Read').click();
  await expectText(resultOf(page), 'Row top');
});

test('a task shows its status, can be cancelled, asks, and gives its result', async () => {
  let isStopped = false;
  const server = defineServer({ ...info, extensions: [tasks({ pollIntervalMs: 50 })] })
    .tool('export', { task: 'required' }, async (_, ctx) => {
      await ctx.startTask();
      await ctx.reportProgress(1, 9, 'Page 1 of 9');
      await once(ctx.signal, 'abort');
      isStopped = true;
      return '';
    })
    .tool('sign', { task: 'required', replay: true, output: z.object({ action: z.string() }) }, async (_, ctx) => {
      await ctx.startTask();
      return { action: (await ctx.elicit('k', { message: 'Sign?', schema: z.object({}) })).action };
    });
  const page = await openMounted(server);
  await call(page, 'export');
  await expectText(resultOf(page), /Running.*Task \S+ working Page 1 of 9/s);
  await button(page, 'Cancel').click();
  await expectText(resultOf(page), /Cancelled.*Task \S+ cancelled/s);
  await expect.poll(() => isStopped).toBe(true);
  await call(page, 'sign');
  await expectText(resultOf(page), 'input_required');
  await button(page, 'Accept').click();
  await expectText(resultOf(page), /Done.*completed.*structured.*"action": "accept"/s);
  await button(page, 'Findings').click();
  await expectText(inspectorOf(page), 'Every message so far fits');
});

test.each([
  [
    'Express',
    () =>
      express()
        .use(express.json())
        .all('/mcp', createNodeHandler(libraryServer(), { playground: true })),
  ],
  [
    'the Fetch handler',
    () =>
      getRequestListener(createFetchHandler(libraryServer(), { playground: true }), { overrideGlobalObjects: false }),
  ],
])('mounted in %s, the page asks, streams and cancels', async (_, handler) => {
  const page = await openConnected(await listen(handler()));
  await call(page, 'lend');
  await page.getByRole('textbox', { name: 'reader' }).fill('Ada');
  await button(page, 'Accept').click();
  await expectText(resultOf(page), 'Lent to Ada');
  await call(page, 'reindex');
  await expectText(resultOf(page), 'Reading shelves');
  await button(page, 'Cancel').click();
  await call(page, 'stops');
  await expectText(resultOf(page), '1 stopped');
});

test('tenon dev signs in with a real issuer, and the page calls as that user', async () => {
  const provider = await startProvider();
  onTestFinished(provider.close);
  const target: string = await listen((request, response) => handler(request, response));
  const auth = bearer({ issuer: provider.issuer, audience: target, scopes: ['read'] });
  const handler = createNodeHandler(
    defineServer({ ...info, auth }).tool('whoami', {}, (_, ctx) => `I am ${ctx.subject}`),
  );
  const onStderr = (line: string) => {
    const [, address] = /Sign in at (\S+)\n/.exec(line) ?? [];
    if (address) browse(address);
  };
  const page = await openConnected((await startDev([target, '--sign-in'], { onStderr })).url);
  await call(page, 'whoami');
  await expectText(resultOf(page), 'I am user-1');
  expect(provider.signIns).toBe(1);
});

test('the Enter that confirms composed text does not call the tool', async () => {
  const input = z.object({ city: z.string() });
  const asked: string[] = [];
  const page = await openMounted(
    defineServer(info).tool('weather', { input }, ({ city }) => `${city} ${asked.push(city)}`),
  );
  await choose(page, 'weather');
  const field = page.locator('form textarea');
  await field.fill('東');
  await field.dispatchEvent('keydown', { key: 'Enter', keyCode: 229 });
  await field.fill('東京');
  await field.press('Enter');
  await expectText(resultOf(page), '東京');
  expect(asked).toEqual(['東京']);
});
