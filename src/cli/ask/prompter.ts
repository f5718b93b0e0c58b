import { keyedLock } from '../../protocol/support/keyed-lock.js';
import { clearStatus } from '../../terminal/output.js';
import { oneLine } from '../../terminal/printable.js';
import { type Lines, pipedLines, typedLines } from './lines.js';

/** Ends a conversation early. */
export class Unanswered extends Error {
  readonly action: 'decline' | 'cancel';

  constructor(action: 'decline' | 'cancel') {
    super(`The user chose to ${action}`);
    this.action = action;
  }
}

/**
 * Puts one question on stderr, and gives the line that answers it. It throws `Unanswered` if there is none.
 * @param isLong At a terminal, the answer may be several lines that are pasted together.
 */
export type Ask = (question: string, isLong?: boolean) => Promise<string>;

/** Reads answers from stdin, which is a person at a terminal or one answer a line. */
export class Prompter {
  /** Whether a question is on the screen. */
  isWaiting = false;
  readonly #pipeMs: number;
  readonly #lock = keyedLock();
  #lines: Lines | undefined;

  /** @param pipeMs How long to wait for an answer when stdin is not a terminal. */
  constructor(pipeMs: number) {
    this.#pipeMs = pipeMs;
  }

  /** Questions that arrive together are put one after another. */
  converse<Result>(signal: AbortSignal, talk: (ask: Ask) => Promise<Result>): Promise<Result> {
    return this.#lock('stdin', async () => {
      signal.throwIfAborted();
      clearStatus();
      this.isWaiting = true;
      const { isTTY } = process.stdin;
      const lines = isTTY ? await typedLines(!this.#lines) : (this.#lines ?? pipedLines(this.#pipeMs));
      this.#lines = lines;
      try {
        return await talk((question, isLong = false) => answerTo(question, lines, signal, isLong));
      } finally {
        this.isWaiting = false;
        if (isTTY) lines.close();
      }
    });
  }

  close(): void {
    if (!this.#lines) return;
    this.#lines.close();
    process.stdin.destroy();
  }
}

async function answerTo(question: string, lines: Lines, signal: AbortSignal, isLong: boolean): Promise<string> {
  const line = await lines.next(`  ${oneLine(question)} `, signal, isLong);
  signal.throwIfAborted();
  if (line === undefined) throw new Unanswered('cancel');
  if (line.trim() === '/decline') throw new Unanswered('decline');
  return line.replace(/^\uFEFF/, '');
}
