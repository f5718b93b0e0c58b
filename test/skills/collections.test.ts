import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { defineServer } from 'tenon-mcp';
import { type SkillsOptions, skills } from 'tenon-mcp/skills';
import { skillsOf } from 'tenon-mcp/skills/client';
import { expect, test } from 'vitest';
import { clientOf, directoryOf, skillFile } from './support.js';

test('with onInvalid, each faulty skill of a collection is reported and left out, files and all', async () => {
  const directory = directoryOf({
    'ash/SKILL.md': skillFile('other'),
    'ash/notes.md': 'Not served',
    'oak/SKILL.md': skillFile('oak'),
    'oak/elm/SKILL.md': 'No front matter',
  });
  const faults: string[] = [];
  const extensions = [skills(directory, { onInvalid: ({ message }) => faults.push(message) })];
  const client = await clientOf(defineServer({ name: 'library', version: '1', extensions }));
  expect(faults).toEqual([expect.stringMatching(/ash.SKILL\.md: name/), expect.stringMatching(/elm.SKILL\.md/)]);
  expect((await client.listResources()).map(({ uri }) => uri)).toEqual(['skill://oak/SKILL.md']);
  expect(await skillsOf(client).list()).toMatchObject([{ uri: 'skill://oak/SKILL.md' }]);
  expect(() => skills(directory)).toThrow('must be its folder');
});

async function servedFrom(directory: string, options: SkillsOptions) {
  const extensions = [skills(directory, options)];
  const client = await clientOf(defineServer({ name: 'library', version: '1', extensions }));
  return (await client.listResources()).map(({ uri }) => uri).sort();
}

test.each([
  ['front matter', 'No front matter', {}],
  ['size', skillFile('elm'), { skillFiles: 3 }],
])('a skill with faulty %s loses its own files, but not the skills inside it', async (_, elm, limits) => {
  const directory = directoryOf({
    'oak/SKILL.md': skillFile('oak'),
    'oak/elm/SKILL.md': elm,
    'oak/elm/drafts/notes.md': 'Not served',
    'oak/elm/more/notes.md': 'Not served',
    'oak/elm/more/fir/SKILL.md': skillFile('fir'),
    'oak/elm/more/fir/forms/a.md': 'Served',
  });
  const faults: Error[] = [];
  expect(await servedFrom(directory, { limits, onInvalid: (error) => faults.push(error) })).toEqual([
    'skill://oak/SKILL.md',
    'skill://oak/elm/more/fir/SKILL.md',
    'skill://oak/elm/more/fir/forms/a.md',
  ]);
  expect(faults).toHaveLength(1);
});

test('a skill keeps its URI when the directory itself is a faulty skill', async () => {
  const directory = directoryOf({ 'SKILL.md': 'No front matter', 'fir/SKILL.md': skillFile('fir') });
  expect(await servedFrom(directory, { onInvalid() {} })).toEqual([`skill://${basename(directory)}/fir/SKILL.md`]);
});

test('a SKILL.md is read once, and counts once towards the total', async () => {
  const directory = directoryOf({ 'ash/SKILL.md': skillFile('ash'), 'oak/SKILL.md': 'No front matter' });
  const totalBytes = skillFile('ash').length;
  expect(() => skills(directory, { limits: { totalBytes: totalBytes - 1 }, onInvalid() {} })).toThrow('totalBytes');
  const onInvalid = () => rmSync(join(directory, 'ash/SKILL.md'));
  expect(await servedFrom(directory, { limits: { totalBytes }, onInvalid })).toEqual(['skill://ash/SKILL.md']);
});
