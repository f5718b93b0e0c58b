import { appendFileSync, closeSync, openSync } from 'node:fs';
import { messageOf } from '../protocol/errors.js';

interface Recording {
  add(message: string): void;
  close(): void;
  /** Throws if a message could not be written, which does not interrupt the call. */
  assertWhole(): void;
}

/** The file of `--record`, with a message on each line. */
export function startRecording(file: string): Recording {
  const descriptor = openSync(file, 'w', 0o600);
  let failure: unknown;
  return {
    add(message) {
      try {
        if (!failure) appendFileSync(descriptor, `${message.replace(/[\r\n]+/g, ' ').trimEnd()}\n`);
      } catch (error) {
        failure = error;
      }
    },
    close: () => closeSync(descriptor),
    assertWhole() {
      if (failure) throw new Error(`The recording ${file} is incomplete: ${messageOf(failure)}`);
    },
  };
}
