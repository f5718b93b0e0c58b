import type { Part, Slot } from './uri-template-parts.js';

/** Ranges of positions in a URI, in order, as flat pairs: `[first, last, first, last, …]`. */
type Spans = number[];

/** Counts the searches that were made. */
interface Tally {
  steps: number;
}

/** A quick first test: whether the URI contains the template's literal parts in order. Most templates fail here. */
export function hasTextOf(parts: readonly Part[], uri: string): boolean {
  const [first, last] = [parts[0], parts.at(-1)];
  if (typeof first === 'string' && !uri.startsWith(first)) return false;
  if (typeof last === 'string' && !uri.endsWith(last)) return false;
  let from = 0;
  for (const part of parts) {
    if (typeof part !== 'string') continue;
    const at = uri.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return true;
}

/**
 * Whether a URI has the shape of a template. It follows the places that each part can end in, and skips over values
 * with the engine's own search, so its cost follows the number of delimiters and not the length.
 */
export function hasShape(parts: readonly Part[], uri: string, tally: Tally): boolean {
  let spans: Spans = [0, 0];
  for (const part of parts) {
    spans = typeof part === 'string' ? afterText(part, spans, uri, tally) : afterSlot(part, spans, uri, tally);
    if (spans.length === 0) return false;
  }
  return spans.at(-1) === uri.length;
}

function afterText(text: string, spans: Spans, uri: string, tally: Tally): Spans {
  const ends: Spans = [];
  let at = -1;
  for (let index = 0; index < spans.length; index += 2) {
    const [from, to] = [spans[index] as number, spans[index + 1] as number];
    if (at < from) at = find(text, uri, from);
    for (; at <= to && at < uri.length; at = find(text, uri, at + 1)) {
      extend(ends, at + text.length, at + text.length);
      tally.steps++;
    }
  }
  return ends;
}

function afterSlot({ prefix, stops, mayBeEmpty }: Slot, spans: Spans, uri: string, tally: Tally): Spans {
  const starts = prefix ? afterText(prefix, spans, uri, tally) : spans;
  const ends: Spans = [];
  /** The next position of each stop character. Searches resume from there, so the URI is scanned once for each. */
  const next = Array.from(stops, () => -1);
  const nextStop = (from: number): number => {
    let first = uri.length;
    for (let index = 0; index < next.length; index++) {
      if ((next[index] as number) < from) next[index] = find(stops.charAt(index), uri, from);
      first = Math.min(first, next[index] as number);
    }
    return first;
  };
  // A slot that may be absent can also end wherever it could have begun.
  let absent = prefix || mayBeEmpty ? 0 : spans.length;
  const addAbsent = (before: number): void => {
    for (; (spans[absent] ?? before) < before; absent += 2)
      extend(ends, spans[absent] as number, spans[absent + 1] as number);
  };
  for (let index = 0, start = 0; index < starts.length; index += 2) {
    for (start = Math.max(start, starts[index] as number); start <= (starts[index + 1] as number); ) {
      const end = nextStop(start);
      addAbsent(start + 1);
      if (end > start) extend(ends, start + 1, end);
      start = end + 1;
      tally.steps++;
    }
  }
  addAbsent(uri.length + 1);
  return ends;
}

/** Like `indexOf`, but gives the URI's length if the text is not found. */
function find(text: string, uri: string, from: number): number {
  const at = uri.indexOf(text, from);
  return at < 0 ? uri.length : at;
}

/** Adds a stretch that starts no sooner than the last one. */
function extend(spans: Spans, from: number, to: number): void {
  const last = spans[spans.length - 1] ?? -2;
  if (from <= last + 1) spans[spans.length - 1] = Math.max(last, to);
  else spans.push(from, to);
}
