import { ClientError, RemoteError } from '../client/errors.js';
import { messageOf } from '../protocol/errors.js';

const longestCause = 300;
/** Matches the error for a server process that died or did not start, which ends with its output as a JSON string. */
const death = /(The server "(?:[^"\\]|\\.)*" [\w ]+): ("(?:[ !#-[\]-\uffff]|\\["\\bfnrt]|\\u[\da-f]{4})*")$/;

/** Why a command failed, in the command line's terms and with no stack trace, not even a server's. */
export function explain(error: unknown): string {
  const message = messageOf(error);
  if (error instanceof RemoteError) return `The server answered with error ${error.code}: ${message}`;
  return error instanceof ClientError ? shorten(message) : message;
}

/** Rewords a client's message for the CLI: `--timeout` for the option, and one line for a crash's whole stderr. */
export function shorten(message: string): string {
  return message
    .replace(/\b([\d.]{1,24}) ms \(timeout\.\w+\)(?=$|\. )/, (_, ms) => `${ms / 1000} s (--timeout)`)
    .replace(death, (_, how, stderr) => `${how}: ${gist(JSON.parse(stderr))}`);
}

/** The line of a crash report that names the cause: the last that starts like an exception, or else the last. */
function gist(stderr: string): string {
  // Python draws a margin beside the exceptions of a group.
  const lines = stderr
    .replace(/^ +\| /gm, '')
    .split('\n')
    .filter((line) => /^\S/.test(line) && !/^(Node\.js v\d|\}\s*$)/.test(line));
  const cause = lines.findLast((line) => /^[\w.]*(error|exception|panic)\b/i.test(line)) ?? lines.at(-1) ?? stderr;
  return cause.slice(0, longestCause);
}
