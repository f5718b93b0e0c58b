import { statSync } from 'node:fs';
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
 * Runs `work` now, and again whenever a file that it named has changed, until `signal` fires.
 * Polling sees what events miss: a file that is yet to be made, one that an editor replaces, and a folder mounted into
 * a container.
 * @param output What `work` itself writes there is no change.
 */
export async function watchInputs(
  output: string,
  work: (onInput: (path: string) => void) => Promise<void>,
  signal?: AbortSignal,
): Promise<void> {
  const stamps = new Map<string, string>();
  const hasChanged = (): boolean => [...stamps].some(([path, stamp]) => stampOf(path) !== stamp);
  while (!signal?.aborted) {
    // Stamps are taken before the files are read, so that no save is missed.
    const started = Date.now();
    for (const path of stamps.keys()) stamps.set(path, stampOf(path));
    const inputs = new Set<string>();
    await work((path) => inputs.add(path));
    if (inputs.has(output)) stamps.set(output, stampOf(output));
    else stamps.delete(output);
    for (const path of inputs) if (!stamps.has(path)) stamps.set(path, stampOf(path, started - pollMs));
    while (!signal?.aborted && !hasChanged()) await setTimeout(pollMs);
  }
}
