import type { Log } from '../../server/runtime/log.js';
import { tolerateLostLogs } from './lost-logs.js';

/** Marks the `write` that diverts, for every copy of this package. */
const diverts = Symbol.for('tenon.stdout.diverts');

/** Sends whatever else writes to stdout to stderr, until the returned function is called. */
export function divertStdout({ name, logger }: Log): () => void {
  const { stdout, stderr } = process;
  const { write } = stdout;
  if (diverts in write) throw new Error('stdio is already being served. Await the close() of that server first');
  tolerateLostLogs();
  stdout.write = (...args: unknown[]) => {
    Reflect.apply(stderr.write, stderr, args);
    // Given `false`, a writer would wait for `drain` on stdout, which would never come.
    return true;
  };
  Object.assign(stdout.write, { [diverts]: true });
  if (writesPastStdout(logger))
    stderr.write(`[${name}] The logger writes into the client's stream. Make it with pino(pino.destination(2))\n`);
  let isRestored = false;
  return () => {
    // A second call would undo a later server's diversion.
    if (!isRestored) stdout.write = write;
    isRestored = true;
  };
}

/** Detects pino's default of writing straight to descriptor 1, which cannot be diverted and can corrupt an answer. */
function writesPastStdout(logger: object | null | undefined): boolean {
  if (!logger) return false;
  const key = Object.getOwnPropertySymbols(logger).find(({ description }) => description === 'pino.stream');
  if (!key) return writesPastStdout(Object.getPrototypeOf(logger));
  const stream = Reflect.get(logger, key);
  return stream !== process.stdout && stream?.fd === 1;
}
