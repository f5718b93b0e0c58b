import { existsSync, rmSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { watchServer } from 'tenon-mcp/codegen';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder } from '../../support/tenon.js';
import { projectIn } from '../fixtures/server/project.js';

const scratch = scratchFolder();

test('watching restores a deleted module, and does not retry a failure while it is gone', async () => {
  const { file, out, save } = projectIn(scratch, {
    'tsconfig.json': '{ "compilerOptions": { "lib": ["es5"] } }',
    'tools.ts': '/** @tool */ export function f() {}',
  });
  // A file that was saved just before a run is read a second time, which would restore the module too.
  await setTimeout(400);
  const stop = new AbortController();
  const onError = vi.fn();
  const watching = watchServer({ file, signal: stop.signal, onResult: () => {}, onError });
  onTestFinished(() => {
    stop.abort();
    return watching;
  });
  const isWritten = () => vi.waitFor(() => expect(existsSync(out)).toBe(true), 30_000);
  await isWritten();
  rmSync(out);
  await isWritten();

  save('tools.ts', 'export function f( {');
  await vi.waitFor(() => expect(onError).toHaveBeenCalled(), 30_000);
  rmSync(out);
  await setTimeout(1_000);
  expect(onError).toHaveBeenCalledOnce();
});
