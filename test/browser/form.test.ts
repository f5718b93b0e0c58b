import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { button, choose, expectText, inspectorOf, resultOf } from './page.js';
import { digits, openScripted, tool } from './scripted-server.js';

const orNull = (schema: object) => ({ anyOf: [schema, { type: 'null' }], default: null });
const field = (page: Page, label: string) =>
  page
    .locator('.field')
    .filter({ has: page.getByText(label, { exact: true }) })
    .last();
const input = (page: Page, label: string) => page.getByLabel(label, { exact: true });

/** Opens the one tool. `send` calls it, and gives the arguments that the server got. */
async function openForm(properties: object, rest: object = {}) {
  const script = { tools: [tool('try', properties, rest)] };
  const { page, calls } = await openScripted(script);
  await choose(page, 'try');
  const send = async () => {
    const before = calls.length;
    await button(page, 'Call').click();
    await expect.poll(() => calls.length, { timeout: 30_000 }).toBe(before + 1);
    await expectText(resultOf(page), 'Done');
    return JSON.parse(calls.at(-1) ?? '').params.arguments;
  };
  return { page, send, script };
}

test('null, empty and left out are three values, and each can be chosen', async () => {
  const place = { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] };
  const { page, send } = await openForm(
    {
      name: { type: 'string' },
      note: orNull({ type: 'string' }),
      place: orNull({ $ref: '#/$defs/Place' }),
      size: { type: ['integer', 'null'] },
      sure: { type: ['boolean', 'null'] },
      tags: { type: 'array', items: { type: 'string' } },
    },
    { required: ['name', 'size', 'sure'], $defs: { Place: place } },
  );
  expect(await input(page, 'note').inputValue()).toBe('');
  await button(field(page, 'size'), 'null').click();
  await input(page, 'sure').selectOption({ label: 'null' });
  expect(await send()).toEqual({ name: '', note: null, place: null, size: null, sure: null });

  await input(page, 'note').pressSequentially('abc');
  await input(page, 'size').pressSequentially('007');
  await button(page, 'Add place').click();
  await button(field(page, 'tags'), 'empty').click();
  expect(await send()).toEqual({ name: '', note: 'abc', place: { city: '' }, size: 7, sure: null, tags: [] });

  await button(field(page, 'note'), 'empty').click();
  await button(field(page, 'size'), 'null').click();
  await button(page, 'Remove place').click();
  await button(field(page, 'tags'), 'empty').click();
  expect(await input(page, 'size').inputValue()).toBe('');
  expect(await send()).toEqual({ name: '', note: '', size: null, sure: null });
});

test('what the JSON view entered and the fields cannot hold is shown and flagged', async () => {
  const { page, send } = await openForm(
    { count: { type: 'integer' }, sure: { type: 'boolean' } },
    { required: ['sure'] },
  );
  await button(page, 'JSON').click();
  await input(page, 'Input as JSON').fill('{"count":"7","count":8}');
  await button(page, 'Form').click();
  await input(page, 'Input as JSON').fill('{"count":"7","typo":1}');
  await button(page, 'Form').click();
  expect([await input(page, 'count').inputValue(), await input(page, 'typo').inputValue()]).toEqual(['"7"', '1']);
  await expectText(page.getByRole('main'), /does not fit.*is left out.*does not list this/s);
  expect(await send()).toEqual({ count: '7', typo: 1 });

  await input(page, 'count').clear();
  await page.keyboard.type('75');
  await button(page, 'Remove typo').click();
  await input(page, 'sure').check();
  expect(await page.locator('.flag').count()).toBe(0);
  expect(await send()).toEqual({ count: 75, sure: true });
});

test('when the schema changes, lost members go, new ones start, and the rest stay', async () => {
  const text = { type: 'string' };
  const { page, send, script } = await openForm({ old: text, kept: text, limit: { type: 'integer', default: 5 } });
  await input(page, 'old').fill('a');
  await input(page, 'kept').fill('b');
  const properties = { renamed: text, kept: text, limit: { type: 'integer', default: 9 }, sure: { type: 'boolean' } };
  script.tools = [tool('try', properties, { required: ['sure'] })];
  await button(page, 'Reconnect').click();
  await expectText(page.getByRole('main'), 'not sent: old');
  expect(await input(page, 'limit').inputValue()).toBe('9');
  expect(await send()).toEqual({ kept: 'b', limit: 9, sure: false });
});

test('fields that share a title are told apart by their names', async () => {
  const Address = { title: 'Address', type: 'object', properties: { city: { type: 'string', title: 'Town' } } };
  const shared = { $ref: '#/$defs/Address' };
  const { page } = await openForm(
    { billing: shared, shipping: shared, home: Address, work: Address },
    { required: ['billing'], $defs: { Address } },
  );
  expect(await page.locator('.label label').allTextContents()).toEqual(['billing', 'Town', 'shipping', 'home', 'work']);
  await expectText(field(page, 'Town'), 'city');
});

test.each([undefined, '2025-06-18'])('a long number keeps its digits, out and back (%s)', async (revision) => {
  const [typed, preset, got] = ['1234567890123456789', '9007199254740993', '9876543210987654321'];
  const { page, calls } = await openScripted({
    ...(revision && { revision }),
    tools: [tool('ids', { id: { type: 'integer' }, since: { type: 'integer', default: digits(preset) }, any: {} })],
    onCall(_, notify) {
      notify('notifications/message', { level: 'info', data: { logged: digits(got) } });
      return { content: [], structuredContent: { id: digits(got), price: digits('1.10') } };
    },
  });
  await choose(page, 'ids');
  await input(page, 'id').fill(typed);
  await input(page, 'any').fill(`[${typed}, "${typed}"]`);
  await button(page, 'JSON').click();
  expect(await input(page, 'Input as JSON').inputValue()).toContain(`"id": ${typed}`);
  await button(page, 'Call').click();
  await expectText(resultOf(page), new RegExp(`"id": ${got},\\s+"price": 1.10.*"logged":${got}`, 's'));
  expect(calls[0]).toContain(`{"since":${preset},"id":${typed},"any":[${typed},"${typed}"]}`);
  await button(page, 'Raw').click();
  await expectText(resultOf(page), new RegExp(`structuredContent.*"id": ${got}`, 's'));
  for (const [at, id] of [typed, got].entries()) {
    await inspectorOf(page).getByText('tools/call', { exact: true }).nth(at).click();
    await expectText(inspectorOf(page), `"id": ${id}`);
  }
});

test('a list that is emptied is sent empty, where leaving it out would bring its default back', async () => {
  const { page, send } = await openForm({
    notify: { type: 'array', items: { enum: ['email', 'sms'] }, default: ['email'] },
    tags: { type: 'array', items: { type: 'string' }, default: ['new'] },
  });
  await input(page, 'email').uncheck();
  await button(page, 'Remove tags 1').click();
  expect(await send()).toEqual({ notify: [], tags: [] });
});

test('an integer with a fractional minimum takes the integers above it', async () => {
  const { page, send } = await openForm({ size: { type: 'integer', minimum: 0.5 } });
  await input(page, 'size').fill('1');
  expect(await send()).toEqual({ size: 1 });
});

test('a second search replaces the first', async () => {
  const { page } = await openForm({});
  for (const text of ['tr', 'y']) {
    await page.locator('main').press('/');
    await page.keyboard.type(text);
  }
  expect(await page.locator('nav input').inputValue()).toBe('y');
});
