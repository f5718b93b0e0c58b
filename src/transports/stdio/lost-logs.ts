const ignore = (): void => {};

/** From now on, a closed or full stderr loses its lines, where Node would end the process. */
export function tolerateLostLogs(): void {
  process.stderr.off('error', ignore).on('error', ignore);
}
