import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { root } from '../support/installed.js';
import { withTsx } from '../support/tenon.js';
import { spawned, start } from './support.js';

vi.setConfig({ testTimeout: 90_000 });
const call = (...args: string[]) => [
  process.execPath,
  ...withTsx(join(root, 'src/cli.ts')),
  ...['call', ...args, ...spawned('test/cli/asking-server.ts')],
];

test("a script's late answer does not accept the next question", async () => {
  const { child, sees, ended } = start(call('pair', '--timeout', '8'));
  await sees(/Delete these\?\n {2}- a\n {2}- b\n/);
  child.stdin.write('y\n');
  expect((await ended).stdout).toBe('["cancel","cancel"]\n');
});

// The options of `script`, which makes the pseudo-terminal, are those of util-linux.
describe.runIf(process.platform === 'linux')('at a terminal', () => {
  /** Types each step's keys once its prompt is shown. */
  async function typed(tool: string, ...steps: [prompt: RegExp, keys: string][]) {
    const line = call(tool).map((word) => `'${word}'`);
    const { child, sees, ended } = start(['script', '-qec', `exec ${line.join(' ')}`, '/dev/null'], {
      env: { TERM: 'xterm' },
    });
    for (const [prompt, keys] of steps) {
      await sees(prompt);
      child.stdin.write(keys);
    }
    return ended;
  }

  test('Ctrl-D dismisses only its own form', async () => {
    const { stdout } = await typed('pair', [/Accept/, '\x04'], [/Delete.*Accept/s, 'y\r']);
    expect(stdout).toContain('["cancel","accept"]');
  });

  test('what is typed between two forms does not answer the second', async () => {
    const { stdout } = await typed('slow-pair', [/Accept/, 'y\r'], [/Working/, 'y\r'], [/left out.*Accept/s, 'n\r']);
    expect(stdout).toMatch(/decline\s*(\S\[K)?$/);
  });

  test('Ctrl-C cancels the request', async () => {
    expect(await typed('pair', [/Accept/, 'ye\x03'])).toMatchObject({
      code: 130,
      stdout: expect.stringContaining('The request was stopped'),
    });
  });

  test('a line can be edited, a slip is asked again, and a value can be empty', async () => {
    const { stdout } = await typed(
      'form',
      [/email \(/, 'bob\r'],
      [/must be an email address.*email \(/s, 'bob@example.om\x1b[D\x1b[D'],
      [/example\.om/, 'c'],
      [/example\.com/, '\r'],
      [/pin \(/, '12\r'],
      [/must be like.*pin \(/s, '1234\r/empty\r/empty\r'],
    );
    expect(stdout).toContain('{"email":"bob@example.com","pin":"1234","note":"","tags":[]}');
  });

  test('a pasted reply is sent whole, and answers nothing else', async () => {
    const long = 'x'.repeat(5_000);
    const { stdout } = await typed('sample', [/assistant:/, `${long}\ry\r`], [/Accept/, 'n\r']);
    expect(stdout).toContain(`"text":"${long}\\ny"},"kept":"decline"`);
  });
});
