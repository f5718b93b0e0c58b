import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { skills } from 'tenon-mcp/skills';
import { skillsOf } from 'tenon-mcp/skills/client';
import { expect, test } from 'vitest';
import { clientOf, directoryOf, serverOf, skillFile } from './support.js';

test('a skill that Kubernetes mounts from a ConfigMap is served, without its hidden files', async () => {
  const data = '..2027_01_31_09_30_00.123456789';
  const directory = directoryOf({
    [`a/${data}/SKILL.md`]: skillFile('a'),
    [`a/${data}/notes/style.md`]: 'Be brief.',
    [`a/${data}/.env`]: 'no',
  });
  symlinkSync(data, join(directory, 'a/..data'));
  for (const name of ['SKILL.md', 'notes', '.env']) symlinkSync(`..data/${name}`, join(directory, 'a', name));
  const remote = skillsOf(await clientOf(serverOf(directory)));
  const { files } = await remote.load(await remote.get('skill://a/SKILL.md'));
  expect(files).toEqual(['SKILL.md', 'notes/style.md']);

  symlinkSync('..data/.env', join(directory, 'a/link'));
  expect(() => skills(directory)).toThrow('to something hidden');
});
