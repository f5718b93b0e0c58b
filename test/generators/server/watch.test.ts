import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { type WatchServerOptions, watchServer } from 'tenon-mcp/codegen';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder } from '../../support/tenon.js';
import { projectIn } from '../fixtures/server/project.js';

const scratch = scratchFolder();

async function watched(files: Record<string, string>, listeners: Partial<WatchServerOptions>) {
  const tsconfig = '{ "compilerOptions": { "lib": ["es5"], "paths": { "@/*": ["./*"] } } }';
  const project = projectIn(scratch, { 'tsconfig.json': tsconfig, ...files });
  // A file that was saved just before a run is read a second time, which would restore the module too.
  await setTimeout(400);
  const stop = new AbortController();
  const watching = watchServer({ file: project.file, signal: stop.signal, onResult() {}, onError() {}, ...listeners });
  onTestFinished(() => {
    stop.abort();
    return watching;
  });
  return project;
}

test('watching restores a deleted module, and does not retry a failure while it is gone', async () => {
  const onError = vi.fn();
  const { out, save } = await watched({ 'tools.ts': '/** @tool */ export function f() {}' }, { onError });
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

test('watching notices an aliased import that appears, an outdated module, and one that is moved away', async () => {
  const [onResult, onError] = [vi.fn(), vi.fn()];
  const source = "import type { Id } from '@/id';\n/** @tool */ export function f(args: { id: Id }) {}";
  const { out, save } = await watched({ 'tools.ts': source }, { onResult, onError });
  const heardAfter = async (listener: typeof onError, change: () => void) => {
    listener.mockClear();
    change();
    await vi.waitFor(() => expect(listener).toHaveBeenCalled(), 30_000);
    await setTimeout(400);
  };
  await vi.waitFor(() => expect(onError).toHaveBeenCalled(), 30_000);
  await heardAfter(onResult, () => save('id.ts', 'export type Id = string;'));
  const fresh = readFileSync(out, 'utf8');
  await heardAfter(onResult, () => writeFileSync(out, `${fresh}// From another branch.\n`));
  expect(readFileSync(out, 'utf8')).toBe(fresh);
  await heardAfter(onError, () => writeFileSync(out, `<<<<<<< HEAD\n${fresh}`));
  await heardAfter(onResult, () => rmSync(out));
  expect(readFileSync(out, 'utf8')).toBe(fresh);
});

test('what `onResult` writes to the module, as a formatter does, starts no other run', async () => {
  const onResult = vi.fn(({ out }) => appendFileSync(out, '\n'));
  await watched({ 'tools.ts': '/** @tool */ export function f() {}' }, { onResult });
  await vi.waitFor(() => expect(onResult).toHaveBeenCalled(), 30_000);
  await setTimeout(1_000);
  expect(onResult).toHaveBeenCalledOnce();
});
