import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { run } from '../support/installed.js';

test('a command that is installed elsewhere says that a project needs its own to use peers', async () => {
  const project = join(dirname(inject('consumer')), 'without-tenon');
  mkdirSync(project);
  writeFileSync(join(project, 'notes.ts'), '/** @tool */ export const count = () => 1;');
  await expect(
    run(project, join(inject('consumer'), 'node_modules/.bin/tenon'), 'generate', 'server', 'notes.ts'),
  ).rejects.toThrow("run the project's own after: npm install --save-dev tenon-mcp ts-morph@28");
});
