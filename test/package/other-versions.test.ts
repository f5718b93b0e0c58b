import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { run } from '../support/installed.js';

test('Tenon installs beside other versions of its optional peers, and a generator names the ones it needs', async () => {
  const project = join(dirname(inject('consumer')), 'other-versions');
  const versions = { ajv: '6.0.0', 'json-schema-to-typescript': '99.0.0', redis: '4.0.0', 'ts-morph': '99.0.0' };
  for (const [name, version] of Object.entries(versions)) {
    mkdirSync(join(project, name), { recursive: true });
    writeFileSync(join(project, name, 'package.json'), JSON.stringify({ name, version }));
  }
  const dependencies = Object.fromEntries(Object.keys(versions).map((name) => [name, `file:${name}`]));
  writeFileSync(join(project, 'package.json'), JSON.stringify({ private: true, dependencies }));
  writeFileSync(join(project, 'notes.ts'), '/** @tool */ export const count = () => 1;');
  await run(project, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', inject('tarball'));
  await expect(
    run(project, join(project, 'node_modules/.bin/tenon'), 'generate', 'server', 'notes.ts'),
  ).rejects.toThrow('Run: npm install --save-dev ts-morph@28 ajv@8');
});
