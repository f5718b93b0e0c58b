const stopSignals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

type StopName = (typeof stopSignals)[number];

/**
 * Fires when the process is told to stop. A second signal calls `process.exit` at once, whose handlers kill the child
 * processes. Dying of the signal would leave them running.
 * @param exitCodeOf Gives the exit code that a signal sets, if any.
 */
export function stopSignal(exitCodeOf?: (name: StopName) => number | undefined): AbortSignal {
  const stop = new AbortController();
  for (const name of stopSignals) {
    process.on(name, () => {
      process.exitCode = exitCodeOf?.(name) ?? process.exitCode;
      if (stop.signal.aborted) process.exit();
      stop.abort(new Error('Cancelled by the user'));
    });
  }
  return stop.signal;
}
