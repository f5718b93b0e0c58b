/** Names, descriptions and numbers as they are written outside English. */
import { stripVTControlCharacters } from 'node:util';
import { defineServer } from 'tenon-mcp';
import { searchable } from 'tenon-mcp/compose';
import { anthropicTools } from 'tenon-mcp/models';
import { skillsOf } from 'tenon-mcp/skills/client';
import { expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { table } from '../../src/cli/show/table.js';
import { printable } from '../../src/terminal/printable.js';
import { connected } from '../client/mock.js';
import { documentOf, oneOperation, serve, textOf } from '../openapi/support.js';
import { clientOf, directoryOf, serverOf, skillFile } from '../skills/support.js';

const shop = (options = {}) => defineServer({ name: 'shop', version: '1', ...options });

test.each([
  ['ห้องประชุม', 'จองห้องประชุมสำหรับวันนี้และวันพรุ่งนี้ให้พนักงานทุกคน', 'ส่งอีเมลถึงผู้รับ'],
  ['고객삭제', '고객을 삭제합니다', '파일을 검색합니다'],
  ['ارسال بريد', 'إرسال البريد', 'حذف العميل'],
  ['الغاء', 'إلغاء الطلب', 'حذف العميل'],
  ['التزام', 'عرض الالتزام', 'حذف العميل'],
])('a search for %s finds its tool', async (query, description, other) => {
  const tools = shop()
    .tool('other', { description: other }, () => '')
    .tool('wanted', { description }, () => '');
  const { client } = await connected(shop().mount('', searchable(tools)));
  const { structuredContent } = await client.callTool('search_tools', { query });
  expect(structuredContent).toMatchObject({ tools: [{ name: 'wanted' }] });
});

test('a model is told the name of an argument that it cannot be shown', async () => {
  const input = z.object({ 送金元: z.string(), 送金先: z.string().describe('口座') });
  const { client } = await connected(shop().tool('transfer', { input }, () => ''));
  const [tool] = (await anthropicTools(client)).tools;
  expect(Object.values(Object(tool?.input_schema.properties))).toMatchObject([
    { description: '送金元' },
    { description: '送金先: 口座' },
  ]);
});

test('a dot that may set off thousands is not repaired away', async () => {
  const server = shop({ repairArguments: true }).tool(
    'pay',
    { input: z.object({ sum: z.int() }) },
    ({ sum }) => `${sum}`,
  );
  const { client } = await connected(server);
  for (const sum of ['25.000', ' 25.000 '])
    expect(await client.callTool('pay', { sum })).toMatchObject({ isError: true });
  expect(textOf(await client.callTool('pay', { sum: '25.0' }))).toBe('25');
  expect(textOf(await client.callTool('pay', { sum: '1234.000' }))).toBe('1234');
});

test('an error offers values with their joiners', async () => {
  const wish = 'می\u200cخواهم';
  const { client } = await connected(shop().tool('say', { input: z.object({ word: z.enum([wish, 'نه']) }) }, () => ''));
  expect(textOf(await client.callTool('say', { word: '' }))).toContain(wish);
});

test('an operation whose id is in another script is named by its path, and described by its id', async () => {
  const paths = { '/customers/{id}': { delete: { operationId: '顧客を削除' } }, '/商品': { get: {} } };
  expect((await serve(documentOf(paths))).tools).toMatchObject([
    { name: 'delete_customers_id', description: '顧客を削除' },
    { name: expect.stringMatching(/^get_[\da-f]{8}$/), description: 'GET /商品' },
  ]);
});

test("an API's windows-1252 keeps its own signs", async () => {
  const type = { 'content-type': 'text/plain; charset=windows-1252' };
  const { call } = await serve(oneOperation({}), {}, (response) => response.writeHead(200, type).end(Buffer.of(0x80)));
  expect(textOf(await call())).toBe('€');
});

test("a skill's file is found however its accents are stored", async () => {
  const directory = directoryOf({ 'a/SKILL.md': skillFile('a'), [`a/${'ガイド.md'.normalize('NFD')}`]: 'Be brief.' });
  const remote = skillsOf(await clientOf(serverOf(directory)));
  const skill = await remote.load(await remote.get('skill://a/SKILL.md'));
  expect(await skill.readText('ガイド.md'.normalize('NFC'))).toBe('Be brief.');
});

test('a terminal gets wide signs in aligned columns, and no marks of direction', () => {
  const { isTTY, columns } = process.stdout;
  onTestFinished(() => void Object.assign(process.stdout, { isTTY, columns }));
  Object.assign(process.stdout, { isTTY: true, columns: 13 });
  const lines = stripVTControlCharacters(table(['Name', 'Use'], [['天気', '明日の天気予報']])).split('\n');
  expect(lines).toEqual(['Name  Use', '天気  明日の…']);
  expect(printable('\u2068שלום\u2069')).toBe('שלום');
});
