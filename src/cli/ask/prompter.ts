import { createInterface, type Interface } from 'node:readline';
import { clearStatus, warn } from '../../terminal/output.js';
import { oneLine } from '../../terminal/printable.js';

/** Ends a conversation early. */
export class Unanswered extends Error {
  readonly action: 'decline' | 'cancel';

  constructor(action: 'decline' | 'cancel') {
    super(`The user chose to ${action}`);
    this.action = action;
  }
}

/** Puts one question on stderr, and gives the line that answers it. It throws `Unanswered` if there is none. */
export type Ask = (question: string) => Promise<string>;

/** Reads answers from stdin, which is a person at a terminal or one answer a line. */
export class Prompter {
  /** Whether a question is on the screen. */
  isWaiting = false;
  readonly #pipeMs: number;
  #input: Interface | undefined;
  #lines: AsyncIterator<string> | undefined;
  /** The pending read. It is kept when a question is withdrawn, so that the line answers the next question. */
  #next: Promise<IteratorResult<string>> | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  /** @param pipeMs How long to wait for an answer when stdin is not a terminal. */
  constructor(pipeMs: number) {
    this.#pipeMs = pipeMs;
  }

  /** Questions that arrive together are put one after another. */
  converse<Result>(signal: AbortSignal, talk: (ask: Ask) => Promise<Result>): Promise<Result> {
    const turn = this.#queue.then(async () => {
      signal.throwIfAborted();
      clearStatus();
      this.isWaiting = true;
      try {
        return await talk((question) => this.#ask(question, signal));
      } finally {
        this.isWaiting = false;
      }
    });
    this.#queue = turn.catch(() => {});
    return turn;
  }

  close(): void {
    if (!this.#input) return;
    this.#input.close();
    process.stdin.destroy();
  }

  async #ask(question: string, signal: AbortSignal): Promise<string> {
    const { isTTY } = process.stdin;
    process.stderr.write(`  ${oneLine(question)} `);
    const line = await this.#line(signal, isTTY ? undefined : this.#pipeMs);
    if (line === undefined || !isTTY) process.stderr.write('\n');
    signal.throwIfAborted();
    if (line === undefined && !isTTY) warn('There is no answer on stdin, so the question is cancelled.');
    if (line === undefined) throw new Unanswered('cancel');
    if (line.trim() === '/decline') throw new Unanswered('decline');
    return line.replace(/^\uFEFF/, '');
  }

  /** `undefined` at the end of input, after `waitMs`, or once `signal` has fired. */
  async #line(signal: AbortSignal, waitMs: number | undefined): Promise<string | undefined> {
    // The terminal itself edits the line, and so Ctrl-C stays a signal.
    this.#input ??= createInterface({ input: process.stdin, terminal: false, crlfDelay: Number.POSITIVE_INFINITY });
    this.#lines ??= this.#input[Symbol.asyncIterator]();
    this.#next ??= this.#lines.next();
    let giveUp = (): void => {};
    const givenUp = new Promise<undefined>((resolve) => {
      giveUp = () => resolve(undefined);
    });
    const timer = waitMs === undefined ? undefined : setTimeout(giveUp, waitMs);
    signal.addEventListener('abort', giveUp);
    const result = await Promise.race([this.#next, givenUp]);
    clearTimeout(timer);
    signal.removeEventListener('abort', giveUp);
    if (result) this.#next = undefined;
    return result?.value;
  }
}
