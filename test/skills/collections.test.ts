import { defineServer } from 'tenon-mcp';
import { skills } from 'tenon-mcp/skills';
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
