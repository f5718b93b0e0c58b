const watchers = new WeakMap<AbortSignal, { readonly callbacks: Set<() => void>; readonly listener: () => void }>();

/**
 * Calls back when `signal` fires, and gives the function that undoes that.
 * However many calls share a signal, it has one listener, and none once they have ended.
 */
export function onAbort(signal: AbortSignal, callback: () => void): () => void {
  let watcher = watchers.get(signal);
  if (!watcher) {
    const callbacks = new Set<() => void>();
    const listener = (): void => {
      for (const each of callbacks) each();
    };
    watcher = { callbacks, listener };
    watchers.set(signal, watcher);
  }
  const { callbacks, listener } = watcher;
  if (callbacks.size === 0) signal.addEventListener('abort', listener);
  callbacks.add(callback);
  return () => {
    if (callbacks.delete(callback) && callbacks.size === 0) signal.removeEventListener('abort', listener);
  };
}
