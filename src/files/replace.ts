/** The steps of replacing a file with a finished draft, so that a reader never sees half of it. */
import { renameSync } from 'node:fs';
import { readlink, realpath, rename } from 'node:fs/promises';
import { dirname, isAbsolute, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const busyMs = 5_000;
const pauseMs = 25;

/** For `catch`: a missing file gives `undefined`, and any other failure stands. */
export function ifMissing(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
}

/** Follows symbolic links, even to a file that does not exist yet. On a loop of links, `realpath` throws. */
export async function followLinks(file: string): Promise<string> {
  const real = await realpath(file).catch(ifMissing);
  if (real) return real;
  // It is no link if it is missing, or if another process has just written it.
  const link = await readlink(file).catch(() => undefined);
  if (!link) return file;
  // The system must resolve each `..`. With `resolve`, a link through a missing folder could lead back to itself.
  return followLinks(isAbsolute(link) ? link : `${await realpath(dirname(file))}${sep}${link}`);
}

/** Windows replaces no file that someone is reading. */
function mayPass(error: unknown, waitedMs: number): boolean {
  return process.platform === 'win32' && waitedMs < busyMs && /^(EPERM|EACCES|EBUSY)$/.test(Object(error).code);
}

/** Puts a draft in the place of a file, waiting a while if the file is busy. */
export async function renameOver(draft: string, file: string): Promise<void> {
  for (let waitedMs = 0; ; waitedMs += pauseMs) {
    try {
      return await rename(draft, file);
    } catch (error) {
      if (!mayPass(error, waitedMs)) throw error;
    }
    await sleep(pauseMs);
  }
}

export function renameOverSync(draft: string, file: string): void {
  for (let waitedMs = 0; ; waitedMs += pauseMs) {
    try {
      renameSync(draft, file);
      return;
    } catch (error) {
      if (!mayPass(error, waitedMs)) throw error;
    }
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pauseMs);
  }
}
