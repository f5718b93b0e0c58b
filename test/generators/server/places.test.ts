import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { generateServer } from 'tenon-mcp/codegen';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../support/tenon.js';
import { projectIn } from '../fixtures/server/project.js';

const scratch = scratchFolder();

test('a module that is written through a link imports from its real place', async () => {
  const { folder, file } = projectIn(scratch, { 'tools.ts': '/** @tool */ export const greet = () => "Hello";' });
  mkdirSync(join(folder, 'far/away'), { recursive: true });
  symlinkSync(join(folder, 'far/away'), join(folder, 'near'), 'junction');
  const out = join(folder, 'near/new/tools.generated.ts');
  await generateServer({ file, out });
  expect(readFileSync(out, 'utf8')).toMatch(/from ["']\.\.\/\.\.\/\.\.\/tools\.js["']/);
});
