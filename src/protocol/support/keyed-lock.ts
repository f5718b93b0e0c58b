/** Runs `work` once all earlier work under the same key has ended, whether or not that failed. */
export type KeyedLock = <Result>(key: string, work: () => Promise<Result>) => Promise<Result>;

/** A lock within this process. It keeps nothing of a key that is not in use. */
export function keyedLock(): KeyedLock {
  const queues = new Map<string, Promise<unknown>>();
  return (key, work) => {
    const result = (queues.get(key) ?? Promise.resolve()).then(work);
    const leave = (): unknown => queues.get(key) === turn && queues.delete(key);
    const turn: Promise<unknown> = result.then(leave, leave);
    queues.set(key, turn);
    return result;
  };
}
