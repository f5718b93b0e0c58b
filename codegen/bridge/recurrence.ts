import type { Gaps } from '../../src/protocol/gaps.js';

/** Stands, inside the gaps of a type that contains itself, for those same gaps. */
export class Recurrence {
  /** Set once they are known. */
  gaps: Gaps | undefined = undefined;
}

/**
 * Whether gaps change any value. Those that only lead back to themselves do not.
 * @param undecided The gaps that hold these, which may yet turn out to change something.
 */
export function changesAnything(gaps: Gaps | false, undecided: readonly Recurrence[]): boolean {
  if (gaps === false) return true;
  if (gaps instanceof Recurrence) return undecided.includes(gaps);
  const { members = {}, variants = {}, entries, ...here } = gaps;
  const inner = [...Object.values(members), ...Object.values(variants), ...(entries ? [entries] : [])];
  return Object.keys(here).length > 0 || inner.some((each) => changesAnything(each, undecided));
}
