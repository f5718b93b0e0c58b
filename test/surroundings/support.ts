import { join } from 'node:path';
import { root } from '../support/installed.js';

export const unruly = { command: process.execPath, args: [join(root, 'test/client/unruly-server.js')] };

/** Blocks this process, as a debugger or a suspended machine does. */
export function freeze(ms: number) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
