import { lazyModules } from './lazy.js';

/** A process that has lived this long is past its cold start, and can afford to load modules that it may never use. */
const loadAheadMs = 10_000;

/**
 * Loads every lazy module after a delay, so that none has to be read once connections have used up the file
 * descriptors. Gives a function that cancels the loading and calls `close`.
 */
export function loadAheadUntil(close: () => Promise<void>): () => Promise<void> {
  const loadAll = async (): Promise<void> => {
    for (const load of lazyModules) await load();
    clearInterval(timer);
  };
  // A load that fails is tried again at the next interval.
  const timer = setInterval(() => loadAll().catch(() => {}), loadAheadMs);
  // Under jsdom, and in Electron's windows, a timer is a number.
  timer.unref?.();
  return () => {
    clearInterval(timer);
    return close();
  };
}
