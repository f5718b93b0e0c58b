import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../support/installed.js';
import { withTsx } from '../support/tenon.js';

export const unruly = { command: process.execPath, args: [join(root, 'test/client/unruly-server.js')] };

/** Blocks this process, as a debugger or a suspended machine does. */
export function freeze(ms: number) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

/** Writes a program, and gives the command that runs it. */
export function programOf(folder: string, name: string, source: string) {
  writeFileSync(join(folder, name), source);
  return [process.execPath, ...withTsx(join(folder, name))];
}
