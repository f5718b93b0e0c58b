import { EventEmitter, once } from 'node:events';
import type { Page } from 'playwright-core';
import { defineServer, text } from 'tenon-mcp';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { libraryServer } from './library-server.js';
import { button, call, choose, expectText, inspectorOf, resultOf, switchRevision } from './page.js';
import { digits, openMounted, openScripted, tool } from './scripted-server.js';

const askOf = (page: Page) => page.locator('.ask');
const asking = (properties: object, required: string[] = []) => ({
  resultType: 'input_required',
  inputRequests: {
    k: {
      method: 'elicitation/create',
      params: { message: 'Who?', requestedSchema: { type: 'object', properties, required } },
    },
  },
});

test.each(['', '2025-11-25'])('a double-click answers one question, not the next (%s)', async (revision) => {
  const schema = z.object({});
  const server = defineServer({ name: 'files', version: '1' }).tool('wipe', { replay: true }, async (_, ctx) => {
    await ctx.elicit('first', { message: 'Delete one?', schema });
    return `Second: ${(await ctx.elicit('second', { message: 'Really delete all?', schema })).action}`;
  });
  const page = await openMounted(server);
  await switchRevision(page, revision);
  await call(page, 'wipe');
  await button(page, 'Accept').click();
  await expectText(askOf(page), 'Really delete all?');
  // The second half of the slowest double-click, which comes when the buttons work again.
  await page.locator('.ask .primary[aria-disabled=false]').waitFor();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await button(page, 'Decline').click();
  await expectText(resultOf(page), 'Second: decline');

  // A click that lands the moment that a question appears.
  await button(page, 'Call').click();
  await expectText(askOf(page), 'Delete one?');
  await page.evaluate(() => {
    const eager = new MutationObserver(() => {
      if (!document.querySelector('.ask')?.textContent?.includes('Really')) return;
      eager.disconnect();
      document.querySelector<HTMLElement>('.ask .primary')?.click();
    });
    eager.observe(document.body, { childList: true, subtree: true });
  });
  await button(page, 'Accept').click();
  await expectText(askOf(page), 'Really delete all?');
  await button(page, 'Dismiss').click();
  await expectText(resultOf(page), 'Second: cancel');
});

test.each(['', '2025-06-18'])('an ask stays with its own tool, and keeps its input (%s)', async (revision) => {
  const page = await openMounted(libraryServer());
  await switchRevision(page, revision);
  await call(page, 'lend');
  await page.getByRole('textbox', { name: 'reader' }).fill('Ada');
  await choose(page, 'stops');
  await expectText(page.getByRole('main'), 'lend is waiting for your answer');
  expect(await askOf(page).count()).toBe(0);
  await button(page, 'Show').click();
  await button(page, 'Accept').click();
  await expectText(resultOf(page), 'Lent to Ada');
});

test('an ask goes when its call fails', async () => {
  const fate = new EventEmitter();
  const { page } = await openScripted({
    revision: '2025-06-18',
    tools: [tool('impatient')],
    async onCall(_, send) {
      send('elicitation/create', { message: 'Well?', requestedSchema: { type: 'object', properties: {} } }, 'q');
      await once(fate, 'fail');
      return { content: [], isError: true };
    },
  });
  await call(page, 'impatient');
  await expectText(askOf(page), 'Well?');
  fate.emit('fail');
  await expectText(resultOf(page), 'Tool error');
  await expect.poll(() => askOf(page).count()).toBe(0);
});

test("an ask's form shows and checks its constraints, and sends only what it shows", async () => {
  const properties = {
    name: { type: 'string', minLength: 3 },
    mail: { type: 'string', format: 'email' },
    code: { type: 'string', pattern: '^[a-z-]+$' },
    slow: { type: 'string', pattern: '^(a+)+$' },
    weeks: { type: 'integer', default: 2 },
    id: { type: 'integer', default: digits('1234567890123456789') },
  };
  const { page, calls } = await openScripted({
    tools: [tool('join')],
    onCall: ({ inputResponses }) =>
      inputResponses ? { content: [], isError: calls.length === 2 } : asking(properties, ['name']),
  });
  const fill = async (values: Record<string, string>) => {
    for (const [name, value] of Object.entries(values)) await askOf(page).getByLabel(name, { exact: true }).fill(value);
  };
  await call(page, 'join');
  await expectText(askOf(page), /at least 3 characters.*email.*like \^\[a-z-\]/s);
  await fill({ name: 'Al', mail: 'nobody', code: 'A1', slow: `${'a'.repeat(60)}!` });
  await button(page, 'Accept').click();
  await expectText(page.getByRole('alert'), /\/name .*3.*\/mail must be an email.*\/code must be like.*\/slow/s);
  expect(calls).toHaveLength(1);

  await fill({ name: 'Ada', mail: 'ada@example.com', code: 'a-b', slow: '', weeks: '' });
  await button(page, 'Accept').click();
  await expectText(resultOf(page), 'Tool error');
  const content = '"content":{"name":"Ada","id":1234567890123456789,"mail":"ada@example.com","code":"a-b"}';
  expect(calls[1]).toContain(content);

  // The answers outlast a failed call, and not one that succeeds.
  await button(page, 'Call').click();
  await button(page, 'Accept').click();
  await expectText(resultOf(page), 'Done');
  expect(calls[3]).toContain(content);
  await button(page, 'Call').click();
  expect(await askOf(page).getByLabel('name', { exact: true }).inputValue()).toBe('');
});

test.each(['', '2025-11-25'])(
  'the JSON view of roots and sampling sends what it says, or nothing (%s)',
  async (revision) => {
    const server = defineServer({ name: 'echo', version: '1' }).tool('echo', { replay: true }, async (_, ctx) => {
      const { roots } = await ctx.listRoots('roots');
      const { model, content } = await ctx.sample('s', {
        messages: [{ role: 'user', content: text('Hi') }],
        maxTokens: 9,
      });
      return JSON.stringify([roots, model, content]);
    });
    const page = await openMounted(server);
    await switchRevision(page, revision);
    const answer = async (json: string) => {
      await button(askOf(page), 'JSON').click();
      await askOf(page).getByLabel('Input as JSON').fill(json);
      await button(page, 'Accept').click();
    };
    await call(page, 'echo');
    await answer('{"roots":[{"name":"x"}]}');
    await expectText(page.getByRole('alert'), '/roots/0/uri');
    await answer('{"roots":[{"uri":"file:///a","name":"A"},"file:///b"]}');
    await expectText(askOf(page), 'asks a model');
    for (const json of ['{}', '{"text":{"a":1}}']) {
      await answer(json);
      await expectText(page.getByRole('alert'), '/content');
    }
    await answer('{"model":"mine","content":{"type":"text","text":"Hello"}}');
    await expectText(
      resultOf(page),
      '[[{"uri":"file:///a","name":"A"},{"uri":"file:///b"}],"mine",{"type":"text","text":"Hello"}]',
    );

    // The person's own Decline is no fault of the server.
    await button(page, 'Call').click();
    await button(page, 'Decline').click();
    await expectText(resultOf(page), 'Declined');
    await button(page, 'Findings').click();
    await expectText(inspectorOf(page), 'Every message so far fits');
  },
);

test('the focus stays in the page when its question has been answered', async () => {
  const server = defineServer({ name: 'files', version: '1' }).tool('wipe', { replay: true }, async (_, ctx) => {
    return (await ctx.elicit('sure', { message: 'Delete?', schema: z.object({}) })).action;
  });
  const page = await openMounted(server);
  await call(page, 'wipe');
  await button(page, 'Decline').click();
  await expectText(resultOf(page), 'decline');
  await expect.poll(() => page.evaluate(() => document.activeElement?.tagName)).toBe('MAIN');
});
