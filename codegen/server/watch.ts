import { existsSync, statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';

const pollMs = 150;

/** @param trustedUntil A file modified later may have been read before that, so its stamp never matches. */
function stampOf(path: string, trustedUntil = Number.POSITIVE_INFINITY): string {
  try {
    const { ino, size, mtimeMs } = statSync(path);
    return mtimeMs > trustedUntil ? 'unsure' : `${ino} ${size} ${mtimeMs}`;
  } catch {
    return 'absent';
  }
}

/**
 * Runs `work` now, and again whenever a file that it named has changed or its output has gone, until `signal` fires.
 * Polling sees what events miss: a file that is yet to be made, one that an editor replaces, and a folder mounted into
 * a container.
 * @param work Gives the path of its output, or `undefined` if it failed, so that a failure is not retried without end.
 */
export async function watchInputs(
  work: (onInput: (path: string) => void) => Promise<string | undefined>,
  signal?: AbortSignal,
): Promise<void> {
  const stamps = new Map<string, string>();
  const hasChanged = (): boolean => [...stamps].some(([path, stamp]) => stampOf(path) !== stamp);
  while (!signal?.aborted) {
    // Stamps are taken before the files are read, so that no save is missed.
    const started = Date.now();
    for (const path of stamps.keys()) stamps.set(path, stampOf(path));
    const inputs = new Set<string>();
    const output = await work((path) => inputs.add(path));
    for (const path of inputs) if (!stamps.has(path)) stamps.set(path, stampOf(path, started - pollMs));
    const isGone = (): boolean => output !== undefined && !existsSync(output);
    while (!signal?.aborted && !hasChanged() && !isGone()) await setTimeout(pollMs);
  }
}
