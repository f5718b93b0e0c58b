import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root } from '../support/installed.js';
import { scratchFolder, withTsx } from '../support/tenon.js';
import { start } from './support.js';

const folder = scratchFolder();

function watching(name: string, source: string, ...flags: string[]) {
  const cwd = join(folder, name);
  const save = (file: string, text = source) => {
    mkdirSync(join(cwd, 'dist'), { recursive: true });
    writeFileSync(join(cwd, 'dist', file), text);
  };
  save('server.js');
  const dev = [process.execPath, ...withTsx(join(root, 'src/cli.ts')), 'dev', '--no-open', ...flags];
  const clean = () => rmSync(join(cwd, 'dist'), { recursive: true });
  return { ...start([...dev, '--', process.execPath, 'dist/server.js'], { cwd }), save, clean };
}

test.each([['--watch'], ['--watch-path', 'dist']])(
  'dev %s follows a folder that a build replaces',
  { timeout: 120_000 },
  async (...flags) => {
    const { sees, save, clean } = watching(`replaced${flags.length}`, '', ...flags);
    await sees(/Playground: /);
    clean();
    await sees(/server\.js changed/);
    save('slow.js');
    await sees(/slow\.js changed/);
    clean();
    save('quick.js');
    await sees(/(changed.*){3}/s);
    save('later.js');
    expect(await sees(/later\.js changed/)).toBeTruthy();
  },
);

test('dev --watch-path follows a file whose folder is replaced at once', { timeout: 120_000 }, async () => {
  const { sees, save, clean } = watching('file', '', '--watch-path', 'dist/server.js');
  await sees(/Playground: /);
  clean();
  save('server.js', '// built');
  await sees(/changed/);
  save('server.js', '// edited');
  expect(await sees(/(changed.*){2}/s)).toBeTruthy();
});

test('a change ends the wait for a first start that hangs', { timeout: 120_000 }, async () => {
  // The server makes the change itself, so that it comes during the wait.
  const hanging = `import('node:fs').then((fs) => fs.writeFileSync('dist/fix.js', '')); setInterval(() => {}, 1000)`;
  const { sees } = watching('hanging', hanging, '--watch', '--timeout', '600');
  expect((await sees(/Playground: /)).input).toContain('fix.js changed');
});
