/**
 * Makes a function that asks for a run of `work`. One run goes at a time and one waits at most, so calls share the
 * waiting run, and resolve when it ends. `work` must never reject.
 */
export function serially(work: () => Promise<void>): () => Promise<void> {
  let last = Promise.resolve();
  let isWaiting = false;
  const run = (): Promise<void> => {
    isWaiting = false;
    return work();
  };
  return () => {
    if (!isWaiting) last = last.then(run);
    isWaiting = true;
    return last;
  };
}
