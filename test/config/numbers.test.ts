import { readFileSync } from 'node:fs';
import { type ConfigEntry, writeConfigEntry } from 'tenon-mcp/config';
import { expect, test } from 'vitest';
import { workspace } from './support.js';

const id = '1234567890123456789';
const fileWith = (members: string) => `{"mcpServers":{"s":{"command":"a",${members}}}}`;
type Edit = (old: ConfigEntry) => object;

test.each<[string, string, Edit, string]>([
  [
    'a new field',
    `"args":[3.10,1e3,-0,12e4567],"env":{"A":${id},"B":1234567890123456788,"C":null}`,
    () => ({ cwd: '.' }),
    `"args":[3.10,1e3,-0,12e4567],"env":{"A":${id},"B":1234567890123456788,"C":null},"cwd":"."`,
  ],
  ['a shifted list', '"args":[3.1,3.10]', ({ args = [] }) => ({ args: ['-y', ...args] }), '"args":["-y",3.1,3.10]'],
  ['a renamed variable', `"env":{"A":${id}}`, ({ env }) => ({ env: { B: env?.A } }), `"env":{"B":${id}}`],
  ['an equal number', '"env":{"B":1.0}', ({ env }) => ({ env: { A: 1, ...env } }), '"env":{"A":1,"B":1.0}'],
  ['a changed number', '"env":{"A":3.10}', () => ({ env: { A: 3.2 } }), '"env":{"A":3.2}'],
  ['comments', '"args":[/* 1.00 */ 1.0,],', () => ({}), '"args":[1.0]'],
])('an edit keeps the spelling of untouched numbers: %s', async (_, before, edit, after) => {
  const file = workspace().save(fileWith(before));
  await writeConfigEntry(file, 's', (old = {}) => ({ ...old, ...edit(old) }));
  expect(readFileSync(file, 'utf8')).toBe(fileWith(after));
});

test('a whole new entry is written as it is given', async () => {
  const file = workspace().save(fileWith('"env":{"A":3.10}'));
  await writeConfigEntry(file, 's', { command: 'a', env: { A: 3.1 } });
  expect(readFileSync(file, 'utf8')).toBe(fileWith('"env":{"A":3.1}'));
});
