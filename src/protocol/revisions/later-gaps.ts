import type { Gaps, Move, Supply } from '../gaps.js';
import { type JsonRecord, own, valueAt, withValueAt } from '../json.js';

/**
 * Moves an object's members between their two places, and supplies the missing ones. The build leaves this out while
 * no revision has such gaps.
 * @param bridgeMembers Gives a copy with all other gaps bridged.
 */
export function rearranged(
  value: JsonRecord,
  bridgeMembers: (value: JsonRecord) => JsonRecord,
  { supplies = [], movesIn = [], movesOut = [] }: Gaps,
): JsonRecord {
  const given = movesIn.filter(({ from }) => valueAt(value, from) !== undefined).reduce(withMove, value);
  const copy = bridgeMembers(given);
  for (const supply of supplies) {
    const { member, from, value: constant } = supply;
    if (Object.hasOwn(copy, member) || !applies(supply, given)) continue;
    Object.assign(copy, bridgeMembers({ [member]: (from && own(given, from)) ?? structuredClone(constant) }));
  }
  return movesOut.reduce(withMove, copy);
}

function applies({ when = {} }: Supply | Move, holder: JsonRecord): boolean {
  return Object.entries(when).every(([name, values]) =>
    values.length > 0 ? values.includes(holder[name]) : holder[name] !== undefined,
  );
}

function withMove(holder: JsonRecord, move: Move): JsonRecord {
  const { from, to, keeps } = move;
  return applies(move, holder)
    ? withValueAt(keeps ? holder : withValueAt(holder, from), to, valueAt(holder, from))
    : holder;
}
