/** The two ways in which answers come on stdin. */
import { createInterface, type Interface } from 'node:readline';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { setRedraw, warn } from '../../terminal/output.js';

/** How long the terminal gets to hand over what was typed before a question was shown. */
const typedAheadMs = 30;

export interface Lines {
  /**
   * Shows `prompt` on stderr and gives the next line, or `undefined` at the end of input or once `signal` has fired.
   * @param isLong Lines that are pasted together are one answer.
   */
  next(prompt: string, signal: AbortSignal, isLong: boolean): Promise<string | undefined>;
  close(): void;
}

/** A script's answers, one a line. */
export function pipedLines(waitMs: number): Lines {
  const input = createInterface({ input: process.stdin, terminal: false, crlfDelay: Number.POSITIVE_INFINITY });
  const read = readerOf(input);
  return {
    async next(prompt, signal) {
      process.stderr.write(prompt);
      const timer = setTimeout(() => input.close(), waitMs);
      const line = await read.next(signal).finally(() => clearTimeout(timer));
      process.stderr.write('\n');
      if (line === undefined && !signal.aborted) warn('There is no answer on stdin, so the question is cancelled.');
      return line;
    },
    close: () => input.close(),
  };
}

/**
 * What a person types in answer to one form or request. Lines that are typed between two of those answer neither.
 * @param isFirst Lines that were typed ahead count, as they cannot be meant for an earlier question.
 */
export async function typedLines(isFirst: boolean): Promise<Lines> {
  const terminal = Boolean(process.stderr.isTTY) && process.env.TERM !== 'dumb';
  const input = createInterface({ input: process.stdin, output: process.stderr, terminal, prompt: '' });
  const read = readerOf(input);
  // While a line is being edited, the terminal passes Ctrl-C and Ctrl-Z as keys.
  input.on('SIGINT', () => process.emit('SIGINT'));
  input.on('SIGTSTP', () => {
    process.stdin.setRawMode(false);
    // The whole job stops, as the shell also waits for `npx` or the rest of a pipeline. This returns once it goes on.
    process.kill(0, 'SIGTSTP');
    process.stdin.setRawMode(true);
    input.prompt(true);
  });
  if (process.stdin.readableEnded) input.close();
  function dropUnasked(): void {
    const isAny = [...read.waiting.splice(0), input.line].some(Boolean);
    if (!isAny || !read.isOpen()) return;
    if (terminal) input.write(null, { ctrl: true, name: 'u' });
    warn('What was typed while no question was open is left out.');
  }
  function redraw(): void {
    if (!read.isOpen()) return;
    // Drawing starts as many rows up as the cursor was down, which would erase the commentary.
    process.stderr.write('\n'.repeat(terminal ? input.getCursorPos().rows : 0));
    input.prompt(true);
  }
  if (!isFirst) await sleep(typedAheadMs).then(dropUnasked);
  return {
    async next(prompt, signal, isLong) {
      input.setPrompt(prompt);
      if (read.isOpen()) input.prompt(true);
      setRedraw(redraw);
      const lines = [await read.next(signal)];
      await nextTurn();
      while (isLong && lines.at(-1) !== undefined && (read.waiting.length > 0 || input.line)) {
        lines.push(await read.next(signal));
      }
      setRedraw(undefined);
      if (lines.at(-1) !== undefined) return lines.join('\n');
      process.stderr.write('\n');
      return undefined;
    },
    close() {
      input.setPrompt('');
      dropUnasked();
      input.close();
    },
  };
}

interface Reader {
  readonly waiting: string[];
  isOpen(): boolean;
  next(signal: AbortSignal): Promise<string | undefined>;
}

/** Giving up on a line ends the input, since a late answer would be taken for that of the next question. */
function readerOf(input: Interface): Reader {
  const waiting: string[] = [];
  let isOpen = true;
  let wake = (): void => {};
  const giveUp = (): void => input.close();
  input.on('line', (line) => {
    waiting.push(line);
    if (!process.stdin.isTTY) input.pause();
    wake();
  });
  input.on('close', () => {
    isOpen = false;
    wake();
  });
  return {
    waiting,
    isOpen: () => isOpen,
    async next(signal) {
      if (waiting.length === 0 && isOpen && !signal.aborted) {
        signal.addEventListener('abort', giveUp);
        input.resume();
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
        signal.removeEventListener('abort', giveUp);
      }
      return waiting.shift();
    },
  };
}
