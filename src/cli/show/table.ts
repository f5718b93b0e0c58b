import stringWidth from 'string-width';
import { paint } from '../../terminal/output.js';
import { oneLine } from '../../terminal/printable.js';

const gap = '  ';
/** A longer cell pushes the rest of its own row along, and not every row's. */
const widestColumn = 44;

/** Aligned rows under a heading. On a terminal each is cut to its width, but never inside the first column. */
export function table(heading: readonly string[], rows: readonly (readonly (string | undefined)[])[]): string {
  const cells = [heading, ...rows].map((row) => row.map((cell) => oneLine(cell ?? '')));
  const widths = heading.map((_, column) =>
    cells
      .map((row) => stringWidth(row[column] ?? ''))
      .reduce((most, each) => (each > most && each <= widestColumn ? each : most), 0),
  );
  const room = (process.stdout.isTTY && process.stdout.columns) || Number.POSITIVE_INFINITY;
  const lines = cells.map((row, index) => {
    const [name = ''] = row;
    const whole = row
      .map((cell, column) => cell + ' '.repeat(Math.max(0, (widths[column] ?? 0) - stringWidth(cell))))
      .join(gap)
      .trimEnd();
    const rest = cut(whole.slice(name.length), Math.max(0, room - stringWidth(name)));
    return index === 0 ? paint('dim', name + rest) : paint('cyan', name) + rest;
  });
  return lines.join('\n');
}

/** @param room In columns, of which a Chinese sign or an emoji takes two. */
function cut(text: string, room: number): string {
  if (room === Number.POSITIVE_INFINITY || stringWidth(text) <= room) return text;
  let kept = '';
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    if (stringWidth(kept + segment) >= room) break;
    kept += segment;
  }
  return `${kept}…`;
}
