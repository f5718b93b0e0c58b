import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { defineServer } from 'tenon-mcp';
import { skills } from 'tenon-mcp/skills';
import { skillsOf } from 'tenon-mcp/skills/client';
import { expect, test } from 'vitest';
import { clientOf, directoryOf, serverOf, skillFile } from './support.js';

const open = async (directory: string) => skillsOf(await clientOf(serverOf(directory)));

async function loadFirst(directory: string) {
  const remote = await open(directory);
  const [entry] = await remote.list();
  return remote.load(entry ?? expect.fail('No skill is listed'));
}

test('skills are found at any depth, and nothing hidden or outside a skill is served', async () => {
  const client = await clientOf(
    serverOf(
      directoryOf({
        'README.md': 'no',
        'a/SKILL.md': skillFile('a'),
        'a/.env': 'no',
        'a/inner/SKILL.md': skillFile('inner'),
        'team/notes.txt': 'no',
        'team/b/SKILL.md': skillFile('b'),
      }),
    ),
  );
  const remote = skillsOf(client);
  const uris = ['skill://a/SKILL.md', 'skill://a/inner/SKILL.md', 'skill://team/b/SKILL.md'];
  expect((await remote.list()).map(({ uri }) => uri).sort()).toEqual(uris);
  expect((await client.listResources()).map(({ uri }) => uri)).toEqual(uris);
  expect((await remote.load(await remote.get('skill://a/SKILL.md'))).files).toEqual(['SKILL.md', 'inner/SKILL.md']);
  expect(await remote.readDirectory('skill://team')).toEqual([
    { uri: 'skill://team/b', name: 'b', mimeType: 'inode/directory' },
  ]);
  await expect(remote.get('skill://a')).rejects.toMatchObject({ code: -32602 });
  await expect(remote.readDirectory('skill://a/SKILL.md')).rejects.toMatchObject({ code: -32602 });
});

test('the directory may be one skill, and is served as it was when it was read', async () => {
  const directory = join(directoryOf({ 'a/SKILL.md': skillFile('a') }), 'a');
  const remote = await open(directory);
  writeFileSync(join(directory, 'SKILL.md'), 'changed');
  expect((await remote.load(await remote.get('skill://a/SKILL.md'))).instructions).toBe('Do it.\n');
});

test('a SKILL.md with a byte order mark and CRLF is served as a clean one', async () => {
  const clean = skillFile('a', 'notes: |\n  one\n  two\nsince: 2026-01-02\n');
  const saved = await loadFirst(directoryOf({ 'a/SKILL.md': `\uFEFF${clean.replaceAll('\n', '\r\n')}` }));
  expect(saved.entry).toEqual((await loadFirst(directoryOf({ 'a/SKILL.md': clean }))).entry);
  expect(saved.entry.frontmatter).toMatchObject({ notes: 'one\ntwo\n', since: '2026-01-02' });
});

test('other files arrive byte for byte, whatever their names', async () => {
  const bodies = [...fc.sample(fc.uint8Array(), { seed: 1, numRuns: 20 }), Buffer.from('\uFEFFé\r\n')];
  const files = bodies.map((body, index) => [`it's {a} 100% #é? (${index}).txt`, body] as const);
  const skill = await loadFirst(
    directoryOf({
      'a/SKILL.md': skillFile('a'),
      ...Object.fromEntries(files.map(([name, body]) => [`a/${name}`, body])),
    }),
  );
  for (const [name, body] of files) expect([...(await skill.read(name))]).toEqual([...body]);
});

test('any JSON in the front matter comes through', async () => {
  for (const value of fc.sample(fc.jsonValue({ maxDepth: 3 }), { seed: 2, numRuns: 25 })) {
    const json = JSON.stringify(value);
    const { entry } = await loadFirst(directoryOf({ 'a/SKILL.md': skillFile('a', `extra: ${json}\n`) }));
    expect(entry.frontmatter.extra).toEqual(JSON.parse(json));
  }
});

test('long lists are paged', async () => {
  const files = Array.from({ length: 120 }, (_, index) => [`all/s${index}/SKILL.md`, skillFile(`s${index}`)]);
  const remote = await open(directoryOf(Object.fromEntries(files)));
  expect(await remote.list()).toHaveLength(120);
  expect(await remote.readDirectory('skill://all')).toHaveLength(120);
});

test('a link within the directory is followed', async () => {
  const directory = directoryOf({ 'a/SKILL.md': skillFile('a'), 'shared/style.md': 'Be brief.' });
  symlinkSync('../shared', join(directory, 'a/shared'));
  expect(await (await loadFirst(directory)).readText('./shared/../shared/style.md')).toBe('Be brief.');
});

test.each([
  ['../../outside/key', 'it is a link out of the directory'],
  ['../../outside', 'it is a link out of the directory'],
  ['../../skills-old', 'it is a link out of the directory'],
  ['../.env', 'it is a link out of the directory, or to something hidden'],
  ['..', 'it is a link to a folder that holds it'],
  ['nowhere', 'ENOENT'],
])('a link to %s is refused', (target, problem) => {
  const files = { 'skills/a/SKILL.md': skillFile('a'), 'skills/.env': '', 'outside/key': '', 'skills-old/x': '' };
  const directory = join(directoryOf(files), 'skills');
  symlinkSync(target, join(directory, 'a/link'));
  expect(() => skills(directory)).toThrow(`${join(directory, 'a/link')}: ${problem}`);
});

test.each([
  ['# Title', 'must start with YAML front matter'],
  ['---\nname: a\n', 'needs a closing line'],
  ['---\n---\n', 'must be object'],
  ['---\nname: a\n---\n', '/description: is required'],
  ['---\nname: a\ndescription: " "\n---\n', 'description: it must be 1 to 1024'],
  ['---\nname: a\ndescription: Use when: asked\n---\n', '(line 3)'],
  [skillFile('a', 'name: a\n'), '(line 4)'],
  [skillFile('b'), `"b" must be its folder's`],
  [skillFile('A'), 'lower-case'],
  [skillFile('a', 'x: .inf\n'), 'JSON cannot carry'],
  [skillFile('a', 'x: &x [*x]\n'), 'nested over 32 deep'],
  [skillFile('a', `x: ${'y'.repeat(70_000)}\n`), 'over 65536 characters'],
  [Buffer.from(`\uFEFF${skillFile('a')}`, 'utf16le'), 'utf-8'],
])('a faulty SKILL.md is named (%#)', (text, problem) => {
  const directory = directoryOf({ 'a/SKILL.md': text });
  expect(() => skills(directory)).toThrow(`skills: ${join(directory, 'a/SKILL.md')}: `);
  expect(() => skills(directory)).toThrow(problem);
});

test('a directory that is missing or has no skill is named', () => {
  const directory = directoryOf({ 'a/skill.txt': '' });
  expect(() => skills(directory)).toThrow(`${directory}: there is no SKILL.md`);
  expect(() => skills(join(directory, 'b'))).toThrow(`${join(directory, 'b')}: ENOENT`);
});

test.each(['skillFiles', 'skillBytes', 'totalBytes', 'entries', 'depth'])('limits.%s is kept', (name) => {
  const directory = directoryOf({ 'a/SKILL.md': skillFile('a'), 'a/b/c.md': 'c' });
  expect(() => skills(directory, { limits: { [name]: 1 } })).toThrow(`(limits.${name})`);
});

test('scopes cover entries, folders and files, which are then never public', async () => {
  const extensions = [skills(directoryOf({ 'a/SKILL.md': skillFile('a') }), { scopes: ['staff'] })];
  const server = defineServer({ name: 's', version: '1', extensions, cache: { cacheScope: 'public' } });
  const stranger = await clientOf(server);
  await expect(skillsOf(stranger).list()).rejects.toThrow(/staff|auth/i);
  await expect(skillsOf(stranger).get('skill://a/SKILL.md')).rejects.toThrow(/staff|auth/i);
  await expect(skillsOf(stranger).readDirectory('skill://a')).rejects.toThrow(/staff|auth/i);
  await expect(stranger.readResource('skill://a/SKILL.md')).rejects.toThrow(/staff|auth/i);

  const member = await clientOf(server, { identity: { subject: 'u1', scopes: ['staff'] } });
  const results: unknown[] = [];
  member.use(async (_request, _ctx, next) => {
    const result = await next();
    results.push(result);
    return result;
  });
  await skillsOf(member).list();
  expect(results).toMatchObject([{ cacheScope: 'private', skills: [{ uri: 'skill://a/SKILL.md' }] }]);
});

test('a client of a handshake revision loads skills too', async () => {
  const server = serverOf(directoryOf({ 'a/SKILL.md': skillFile('a') }));
  const remote = skillsOf(await clientOf(server, { protocolVersion: '2025-11-25' }));
  expect((await remote.load(await remote.get('skill://a/SKILL.md'))).instructions).toBe('Do it.\n');
});

test.each(['a/C:/x', 'a/x\\y'])('%s, which a host would refuse, is not served', (path) => {
  expect(() => skills(directoryOf({ 'a/SKILL.md': skillFile('a'), [path]: '' }))).toThrow('could be a path on Windows');
});
