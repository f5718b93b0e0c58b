/** The kinds of gap that only a regenerated protocol has. The build leaves them out until a revision has one. */
import { modernGaps } from '../../../generated/gaps.js';
import type { Gaps, Move, Supply } from '../gaps.js';
import { isRecord, isSameJson, type JsonRecord, own, valueAt, withValueAt } from '../json.js';
import { wellFormed } from '../wire/encode-message.js';

/**
 * The value, or its substitute, or `undefined` if the other side takes neither.
 * @param isItem It is an item of the list that the gaps belong to, whose `onlyTypes` are about the list.
 */
export function narrowed(value: unknown, { onlyTypes, substitutes, lacksVariants }: Gaps, isItem?: boolean): unknown {
  if (!isItem && onlyTypes && !onlyTypes.some((type) => isOfType(value, type))) return undefined;
  if (isRecord(value)) return lacksVariants?.includes(value.type as string) ? undefined : value;
  const pair = substitutes?.find(([lacked]) => lacked === value);
  return pair ? pair[1] : value;
}

function isOfType(value: unknown, type: string): boolean {
  if (type === 'integer') return Number.isInteger(value);
  return type === (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);
}

/**
 * Moves an object's members between their two places, supplies the missing ones and leaves out redundant ones.
 * @param bridgeMembers Gives a copy with all other gaps bridged.
 */
export function rearranged(
  value: JsonRecord,
  bridgeMembers: (value: JsonRecord) => JsonRecord,
  { supplies = [], spares = [], movesIn = [], movesOut = [] }: Gaps,
): JsonRecord {
  const given = movesIn.filter(({ from }) => valueAt(value, from) !== undefined).reduce(withMove, value);
  const copy = bridgeMembers(given);
  for (const supply of supplies) {
    const { member } = supply;
    if (Object.hasOwn(copy, member) || !applies(supply, given)) continue;
    Object.assign(copy, bridgeMembers({ [member]: suppliedBy(supply, given) }));
  }
  for (const spare of spares) {
    const isRedundant = [suppliedBy(spare, given), spare.value].some((each) => isSameJson(each, given[spare.member]));
    if (isRedundant && Object.hasOwn(copy, spare.from as string)) delete copy[spare.member];
  }
  return movesOut.reduce(withMove, copy);
}

/** A request's params without those that are at their default, and that a revision which lacks them would leave out. */
export function withoutDefaults(params: JsonRecord, method: string): JsonRecord {
  const defaults = Object.values(modernGaps).flatMap(({ indispensable = {} }) => own(indispensable, method) ?? []);
  const needless = defaults.filter((supply) => isAtDefault(supply, params)).map(({ member }) => member);
  return Object.fromEntries(Object.entries(params).filter(([name]) => !needless.includes(name)));
}

/** Whether a member has the value that it would be given if it were left out. */
export function isAtDefault(supply: Supply, holder: JsonRecord): boolean {
  return isSameJson(holder[supply.member], suppliedBy(supply, holder));
}

function suppliedBy({ from, asText, value }: Supply, holder: JsonRecord): unknown {
  const source = from && own(holder, from);
  if (asText && source !== undefined) return [{ type: 'text', text: wellFormed(JSON.stringify(source)) }];
  return source ?? structuredClone(value);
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
