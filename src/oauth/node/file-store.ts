import { createHash, randomUUID } from 'node:crypto';
import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { CompactEncrypt, compactDecrypt } from 'jose';
import { followLinks, renameOver } from '../../files/replace.js';
import { isRecord } from '../../protocol/json.js';
import { fromUtf8, toUtf8 } from '../../protocol/support/bytes.js';
import { unauthorized } from '../errors.js';
import type { TokenStore } from '../store.js';
import { withLock } from './file-lock.js';

const version = 1;
const shortestSecret = 32;

/**
 * Keeps everything in one file that only its owner can read, and that processes can share.
 * @param options.secret Encrypts the file. It must be random, not a password, and at least 32 characters long.
 */
export function fileTokenStore(path: string, options: { readonly secret?: string } = {}): TokenStore {
  const key = keyOf(options);
  const given = resolve(path);
  let saving: Promise<void> | undefined;
  return {
    async get(name) {
      // On Windows, reads that overlap without end would keep the file from being replaced.
      await saving?.catch(() => {});
      return (await load(given, key)).get(name);
    },
    async set(name, value) {
      const file = await locate(given);
      await withLock(file, async () => {
        await removeDrafts(file);
        const entries = await load(file, key);
        if (value === undefined) entries.delete(name);
        else entries.set(name, value);
        saving = save(file, entries, key);
        await saving;
      });
    },
    lock: async (name, work) => withLock(`${await locate(given)}.${sha256(name).toString('hex', 0, 8)}`, work),
  };
}

/** With links followed, a write does not replace one, and every path to the file shares one lock. */
function locate(path: string): Promise<string> {
  // Locking or reading the file reports why it cannot be reached.
  return followLinks(path).catch(() => path);
}

/** The keys of a file that is not encrypted, in the order in which they were added. */
export async function keysIn(path: string): Promise<string[]> {
  return [...(await load(path, undefined)).keys()];
}

/** Any option but a valid `secret` throws, so that a typo or an unset variable cannot leave the file unencrypted. */
function keyOf(options: { readonly secret?: string }): Buffer | undefined {
  if (Object.keys(options).length === 0) return undefined;
  const secret = typeof options.secret === 'string' ? options.secret.trim() : '';
  if (secret.length >= shortestSecret) return sha256(secret);
  throw new TypeError(
    `The token file's one option is secret, which must be at least ${shortestSecret} characters long`,
  );
}

function sha256(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}

async function load(file: string, key: Uint8Array | undefined): Promise<Map<string, string>> {
  const refuse = (fault: string): never => {
    throw unauthorized(`The token file ${file} ${fault}. It has been left as it is`);
  };
  // The parser's own message would quote the file.
  const parse = (bytes: Uint8Array): unknown => {
    try {
      return JSON.parse(fromUtf8(bytes));
    } catch {
      return refuse('is damaged: it is not JSON');
    }
  };
  const bytes = await readFile(file).catch((error) =>
    error.code === 'ENOENT' ? undefined : refuse(`cannot be read (${error.code})`),
  );
  if (!bytes?.length) return new Map();
  const content = parse(bytes);
  if (!isRecord(content) || content.version !== version) return refuse(`is not of version ${version}`);

  let { entries } = content;
  if (typeof content.encrypted === 'string') {
    if (!key) return refuse('is encrypted, and no secret was given');
    const opened = await compactDecrypt(content.encrypted, key, { keyManagementAlgorithms: ['dir'] }).catch(() =>
      refuse('is damaged, or was encrypted with another secret'),
    );
    entries = parse(opened.plaintext);
  } else if (key) {
    return refuse('is not encrypted, but a secret was given');
  }
  if (!isRecord(entries) || Object.values(entries).some((value) => typeof value !== 'string'))
    return refuse('is damaged: its entries are not text');
  return new Map(Object.entries(entries as Record<string, string>));
}

/** Removes the temporary copies of the tokens that killed writers left. Call it under the lock, when none is in use. */
async function removeDrafts(file: string): Promise<void> {
  const names = await readdir(dirname(file)).catch(() => []);
  const drafts = names.filter((name) => /^(.+)\.[\da-f-]{36}\.tmp$/.exec(name)?.[1] === basename(file));
  await Promise.allSettled(drafts.map((name) => rm(join(dirname(file), name))));
}

/** A reader sees the old file or the new one, never a part of either. */
async function save(file: string, map: Map<string, string>, key: Uint8Array | undefined): Promise<void> {
  const entries = Object.fromEntries(map);
  const encrypt = (secret: Uint8Array): Promise<string> =>
    new CompactEncrypt(toUtf8(JSON.stringify(entries)))
      .setProtectedHeader({ alg: 'dir', enc: 'A256GCM' })
      .encrypt(secret);
  const content = key ? { version, encrypted: await encrypt(key) } : { version, entries };
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    await writeFile(draft, `${JSON.stringify(content, null, 2)}\n`, { mode: 0o600, flag: 'wx', flush: true });
    await renameOver(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}
