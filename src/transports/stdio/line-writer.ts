import type { Writable } from 'node:stream';
import type { Sink } from '../outbox.js';

const batchSize = 64 * 1024;

/** Writes messages as lines. Those of one turn of the event loop share a system call. */
export class LineWriter implements Sink {
  readonly #output: Writable;
  /** Bound at construction, before `divertStdout` redirects `process.stdout.write` to stderr. */
  readonly #write: (text: string, done?: () => void) => boolean;
  #batch = '';

  constructor(output: Writable) {
    this.#output = output;
    this.#write = output.write.bind(output);
  }

  write(text: string): boolean {
    if (this.#batch === '') process.nextTick(() => this.flush());
    this.#batch += `${text}\n`;
    if (this.#batch.length >= batchSize) this.flush();
    return !this.#output.writableNeedDrain;
  }

  flush(): void {
    const batch = this.#batch;
    this.#batch = '';
    if (batch && this.#output.writable) this.#write(batch);
  }

  /** Calls back when the stream has taken everything, or has failed. */
  finish(done: () => void): void {
    this.flush();
    if (this.#output.writable) this.#write('', () => done());
    else done();
  }
}
