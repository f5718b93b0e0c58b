import { randomUUID } from 'node:crypto';
import { access, constants, mkdir, open, readlink, realpath, rm, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import stubborn from 'stubborn-fs';
import { readTextFile } from '../files/text-file.js';

export const mostBytes = 16 * 1024 * 1024;
export const byteOrderMark = '\uFEFF';
/** How long a write is tried again, as Windows replaces no file that someone is reading. */
const busyMs = 5_000;

/** A file's text, with its byte order mark if it has one. */
export function readText(file: string): Promise<string> {
  return readTextFile(file, { mostBytes, keepsMark: true });
}

export function withoutMark(text: string): string {
  return text.startsWith(byteOrderMark) ? text.slice(1) : text;
}

/** For `catch`: a missing file gives `undefined`, and any other failure stands. */
export function ifMissing(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
}

/** Readers see the old text or the new, never part of either. Links, mode and owner stay; a new file is private. */
export async function replaceFile(file: string, text: string): Promise<void> {
  const real = await followLinks(file);
  const old = await stat(real).catch(ifMissing);
  if (old && !old.isFile()) throw new Error('it is not a regular file');
  // A rename would replace even a read-only file, so write access is checked first.
  if (old) await access(real, constants.W_OK);
  else await mkdir(dirname(real), { recursive: true });

  const temporary = `${real}.${randomUUID()}.tmp`;
  const handle = await open(temporary, 'wx', 0o600);
  try {
    try {
      await handle.writeFile(text);
      const made = await handle.stat();
      if (old && (old.uid !== made.uid || old.gid !== made.gid)) await handle.chown(old.uid, old.gid);
      if (old) await handle.chmod(old.mode);
      await handle.sync();
    } finally {
      await handle.close();
    }
    await stubborn.retry.rename({ timeout: busyMs })(temporary, real);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}

/** Follows symbolic links, even to a file that does not exist yet. On a loop of links, `realpath` throws. */
async function followLinks(file: string): Promise<string> {
  const real = await realpath(file).catch(ifMissing);
  if (real) return real;
  const link = await readlink(file).catch(ifMissing);
  return link ? followLinks(resolve(await realpath(dirname(file)), link)) : file;
}
