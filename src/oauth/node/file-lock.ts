import { mkdirSync, rmdirSync, statSync, utimesSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../protocol/errors.js';
import { unauthorized } from '../errors.js';

const staleMs = 10_000;
const patienceMs = 60_000;

/** What releases each lock that this process holds. */
const releases = new Set<() => void>();

function releaseAll(): void {
  for (const release of releases) release();
}

/**
 * Runs `work` while no other process holds the lock of `path`. The lock is the empty folder `<path>.lock`, which its
 * holder keeps touching, and which anyone may take over once that has stopped. Every release of Tenon locks this way,
 * so they can share a file. It is written out here because `proper-lockfile` takes over the process's signals.
 */
export async function withLock<Result>(path: string, work: () => Promise<Result>): Promise<Result> {
  const folder = `${path}.lock`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const since = performance.now();
    for (let waitedMs = 0; !take(folder, waitedMs); waitedMs = performance.now() - since) {
      if (waitedMs > patienceMs) throw new Error(`it has been held for over ${patienceMs} ms`);
      await sleep(10 + Math.random() * 40);
    }
  } catch (error) {
    throw unauthorized(`Could not lock ${path}: ${messageOf(error)}`);
  }
  const release = hold(folder);
  try {
    return await work();
  } finally {
    release();
  }
}

function touchedAt(folder: string): number | undefined {
  return statSync(folder, { throwIfNoEntry: false })?.mtimeMs;
}

/** Synchronous, so that next to no time passes between finding a lock stale and removing it. */
function take(folder: string, waitedMs: number): boolean {
  try {
    const ageMs = Date.now() - (touchedAt(folder) ?? Date.now());
    // After the clock was set back, a holder that is alive soon touches the lock with the new time.
    if (ageMs > staleMs || (ageMs < -staleMs && waitedMs > staleMs)) rmdirSync(folder);
    mkdirSync(folder);
    return true;
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === 'EEXIST' || (code === 'ENOENT' && syscall === 'rmdir')) return false;
    throw error;
  }
}

function hold(folder: string): () => void {
  let ownTouch = touchedAt(folder);
  // Skips the action if the lock was lost, as when the machine slept. It never throws, which would lose the new tokens.
  const ifStillOwn = (action: () => void): void => {
    try {
      if (touchedAt(folder) === ownTouch) action();
    } catch {}
  };
  const touch = (): void => {
    utimesSync(folder, new Date(), new Date());
    ownTouch = touchedAt(folder);
  };
  const timer = setInterval(ifStillOwn, staleMs / 4, touch);
  timer.unref?.();
  const release = (): void => {
    clearInterval(timer);
    releases.delete(release);
    if (releases.size === 0) process.off('exit', releaseAll);
    ifStillOwn(() => rmdirSync(folder));
  };
  if (releases.add(release).size === 1) process.on('exit', releaseAll);
  return release;
}
