import { randomUUID } from 'node:crypto';
import { access, constants, mkdir, open, rm, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { followLinks, ifMissing, renameOver } from '../files/replace.js';
import { readTextFile } from '../files/text-file.js';

export const mostBytes = 16 * 1024 * 1024;
export const byteOrderMark = '\uFEFF';

/** A file's text, with its byte order mark if it has one. */
export function readText(file: string): Promise<string> {
  return readTextFile(file, { mostBytes, keepsMark: true });
}

export function withoutMark(text: string): string {
  return text.startsWith(byteOrderMark) ? text.slice(1) : text;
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
    await renameOver(temporary, real);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
}
