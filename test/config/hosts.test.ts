// biome-ignore-all lint/suspicious/noTemplateCurlyInString: configuration files spell their variables this way
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readConfig, writeConfigEntry } from 'tenon-mcp/config';
import { expect, test } from 'vitest';
import { workspace } from './support.js';

const url = 'https://example.com/mcp';
const gemini = '.gemini/settings.json';
const read = (content: object, name?: string) =>
  readConfig(workspace().save(content, name), { env: { TOKEN: '$oak' } });
const readEntry = (a: object, name?: string) => read({ mcpServers: { a } }, name);

test.each([
  [{ command: 'x', environment: { A: '${TOKEN}' } }, { env: { A: '$oak' } }],
  [
    { cmd: 'x', envs: { A: '1' }, Arguments: ['y'] },
    { command: 'x', env: { A: '1' }, args: ['y'] },
  ],
  [{ command: 'x', working_directory: 'sub', description: 'Notes' }, { cwd: expect.stringMatching(/sub$/) }],
  [{ url, http_headers: { A: '1' }, autoApprove: [] }, { headers: { A: '1' } }],
])("other hosts' names are read: %j", async (entry, description) => {
  expect(await readEntry(entry)).toMatchObject({ servers: [{ description }], warnings: [] });
});

test.each([
  [{ command: 'x', evn: { A: 'hunter2' } }, '"evn" is not acted on'],
  [{ command: 'x', environment: { A: 'hunter2' }, env: { B: '' } }, '"environment" is not acted on'],
  [{ command: 'x', excludeTools: ['erase'] }, '"excludeTools" is not acted on'],
  [{ url, env: { A: 'hunter2' } }, '"env" is not acted on'],
  [{ url, headers: { A: 'hunter2 $TOKEN' } }, 'header "A" holds what looks like a variable'],
  [{ command: 'x', env: { A: '%TOKEN%' } }, 'env "A" holds what looks like a variable'],
  [{ command: 'x', env: { A: '{env:TOKEN}' } }, 'env "A" holds what looks like a variable'],
])('what is not acted on is reported, and the entry stays usable: %j', async (entry, warning) => {
  const config = await readEntry(entry);
  expect(config).toMatchObject({ servers: [{ name: 'a' }], warnings: [{ entry: 'a', line: 1 }] });
  expect(config.warnings[0]?.message).toContain(warning);
  expect(config.warnings[0]?.message).not.toContain('hunter2');
});

test("Gemini's $NAME is a variable in its files", async () => {
  const local = { command: 'x', args: ['$TOKEN', 'echo $UNSET'], env: { A: '$TOKEN/${TOKEN}', B: 'pa$word' } };
  expect((await readEntry(local, gemini)).server('a').description).toMatchObject({
    args: ['$oak', 'echo $UNSET'],
    env: { A: '$oak/$oak', B: 'pa$word' },
  });
  const remote = { httpUrl: url, headers: { A: 'Bearer $TOKEN' } };
  const { servers } = await read({ mcp: { excluded: [] }, mcpServers: { remote } });
  expect(servers).toMatchObject([{ description: { headers: { A: 'Bearer $oak' } } }]);
  const { errors } = await readEntry({ command: 'x', env: { A: '$UNSET' } }, gemini);
  expect(errors[0]?.message).toContain('needs the variable UNSET');
});

test.each([
  [{ mcp: { excluded: ['a', 'gone'] } }, ['a']],
  [{ mcp: { allowed: ['a'] } }, ['b']],
  [{ mcp: { allowed: ['a'], excluded: ['a'] } }, ['a', 'b']],
  [{ mcp: { allowed: [], excluded: null }, excluded: 7 }, []],
  [{ excludeMCPServers: ['b'] }, ['b']],
  [{ disabledMcpServers: ['b'] }, ['b']],
])('%j turns off %j', async (settings, disabled) => {
  const config = await read({ ...settings, mcpServers: { a: { url }, b: { url } } });
  expect([config.disabled, config.servers.length]).toEqual([disabled, 2 - disabled.length]);
});

test('a list that cannot be read turns nothing on', async () => {
  await expect(read({ mcp: { excluded: 'a' }, mcpServers: { a: { url } } })).rejects.toThrow('must be a list');
});

test.each([
  ['.mcp.json', { url }, 'http'],
  ['.mcp.json', { url: 'https://example.com/sse?key=1' }, 'sse'],
  ['.mcp.json', { url, type: 'streamable-http' }, 'streamable-http'],
  ['.mcp.json', { command: 'x' }, undefined],
  [gemini, { url }, undefined],
])('in %s, %j is written with the type %s', async (name, entry, type) => {
  const file = join(workspace().folder, name);
  await writeConfigEntry(file, 'a', entry);
  expect(JSON.parse(readFileSync(file, 'utf8')).mcpServers.a).toEqual({ ...entry, type });
});

test("a plug-in's bare file is read and written as it is, with its own folder for a root", async () => {
  const { folder, save } = workspace();
  const file = save({ oak: { command: '${CLAUDE_PLUGIN_ROOT}/oak', args: ['${extensionPath}'] } }, '.mcp.json');
  await writeConfigEntry(file, 'ash', { url });
  await expect(writeConfigEntry(file, 'servers', { url })).rejects.toThrow('cannot have that name');
  expect(Object.keys(JSON.parse(readFileSync(file, 'utf8')))).toEqual(['oak', 'ash']);
  const { servers } = await readConfig(file, { env: {} });
  expect(servers).toMatchObject([{ description: { command: `${folder}/oak`, args: [folder] } }, { name: 'ash' }]);
  await expect(read({ repository: { url } }, 'package.json')).rejects.toThrow('it has no "mcpServers"');
});

test.each(['mcp', 'context_servers'])('servers directly under %s are neither misread nor split', async (key) => {
  const content = JSON.stringify({ [key]: { oak: { type: 'local', command: ['oak'] } } });
  const file = workspace().save(content, 'settings.json');
  await expect(readConfig(file)).rejects.toThrow(`directly under "${key}"`);
  await expect(writeConfigEntry(file, 'ash', { url })).rejects.toThrow(`directly under "${key}"`);
  expect(readFileSync(file, 'utf8')).toBe(content);
});

test("Kiro's servers start in the project", async () => {
  const { folder, save } = workspace();
  const { servers } = await readConfig(save({ mcpServers: { a: { command: 'x' } } }, '.kiro/settings/mcp.json'));
  expect(servers).toMatchObject([{ description: { cwd: folder } }]);
});

test("the root of a Claude plug-in is above its manifest's folder", async () => {
  const { folder, save } = workspace();
  const file = save({ mcpServers: { a: { command: '${CLAUDE_PLUGIN_ROOT}/a' } } }, '.claude-plugin/plugin.json');
  expect((await readConfig(file, { env: {} })).servers).toMatchObject([{ description: { command: `${folder}/a` } }]);
});
