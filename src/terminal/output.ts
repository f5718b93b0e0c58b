import { styleText } from 'node:util';
import { oneLine, printable } from './printable.js';

let redraw: (() => void) | undefined;

/** Names what draws an open question again after a line of commentary has taken its place. */
export function setRedraw(given: (() => void) | undefined): void {
  redraw = given;
}

export function warn(message: string): void {
  note('yellow', 'warning', message);
}

/** Shows how far some work has got, on one line of a terminal. Elsewhere it shows nothing. */
export function showStatus(text: string): void {
  const { stderr } = process;
  if (stderr.isTTY) stderr.write(`\r\x1b[K${oneLine(text).slice(0, (stderr.columns || 80) - 1)}`);
}

export function clearStatus(): void {
  showStatus('');
}

/** Passes on what a spawned server writes to its stderr. */
export function showStderr(text: string): void {
  clearStatus();
  process.stderr.write(printable(text));
  if (text.endsWith('\n')) redraw?.();
}

type Style = Parameters<typeof styleText>[0];

/** Colours text for stdout. A pipe, or NO_COLOR, leaves it plain. */
export function paint(style: Style, text: string): string {
  return styleText(style, text, { stream: process.stdout });
}

/** Writes one line of commentary to stderr, under a coloured label. */
export function note(style: Style, label: string, text: string): void {
  clearStatus();
  console.error(`${styleText(style, `${oneLine(label)}:`, { stream: process.stderr })} ${oneLine(text)}`);
  redraw?.();
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}
