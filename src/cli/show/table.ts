import stringWidth from 'string-width';
import { paint } from '../../terminal/output.js';
import { oneLine } from '../../terminal/printable.js';

const gap = '  ';
/** A longer cell pushes the rest of its own row along, and not every row's. */
const widestColumn = 44;

/** Measuring is slow, so ASCII is only counted. */
const widthOf = (text: string): number => (/\P{ASCII}/u.test(text) ? stringWidth(text) : text.length);

/** Aligned rows under a heading. On a terminal each is cut to its width, but never inside the first column. */
export function table(heading: readonly string[], rows: readonly (readonly (string | undefined)[])[]): string {
  const cells = [heading, ...rows].map((row) => row.map((cell) => oneLine(cell ?? '')));
  // The last column is not padded, so its long descriptions are not measured.
  const widths = heading
    .slice(0, -1)
    .map((_, column) =>
      cells
        .map((row) => widthOf(row[column] ?? ''))
        .reduce((most, each) => (each > most && each <= widestColumn ? each : most), 0),
    );
  const room = (process.stdout.isTTY && process.stdout.columns) || Number.POSITIVE_INFINITY;
  const lines = cells.map((row, index) => {
    const [name = ''] = row;
    const whole = row
      .map((cell, column) => (widths[column] ? cell.padEnd(widths[column] + cell.length - widthOf(cell)) : cell))
      .join(gap)
      .trimEnd();
    const rest = cut(whole.slice(name.length), Math.max(0, room - widthOf(name)));
    return index === 0 ? paint('dim', name + rest) : paint('cyan', name) + rest;
  });
  return lines.join('\n');
}

/** @param room In columns, of which a Chinese sign or an emoji takes two. */
function cut(text: string, room: number): string {
  if (room === Number.POSITIVE_INFINITY) return text;
  let [used, end] = [0, 0];
  for (const { segment, index } of new Intl.Segmenter().segment(text)) {
    if (used < room) end = index;
    used += widthOf(segment);
    if (used > room) return `${text.slice(0, end)}…`;
  }
  return text;
}
