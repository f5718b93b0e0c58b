import type { Gaps } from '../../src/protocol/gaps.js';

/** A placeholder by which the gaps of a recursive type refer to themselves. */
export class Recurrence {
  /** Set when the comparison of the type has finished. */
  gaps: Gaps | undefined = undefined;
}

/**
 * Whether applying `gaps` can change a value. Gaps that only refer back to themselves cannot.
 * @param undecided The enclosing gaps that are still being worked out. A reference to one counts as a change.
 */
export function changesAnything(gaps: Gaps | false, undecided: readonly Recurrence[]): boolean {
  if (gaps === false) return true;
  if (gaps instanceof Recurrence) return undecided.includes(gaps);
  const { members = {}, variants = {}, entries, ...here } = gaps;
  const inner = [...Object.values(members), ...Object.values(variants), ...(entries ? [entries] : [])];
  return Object.keys(here).length > 0 || inner.some((each) => changesAnything(each, undecided));
}
