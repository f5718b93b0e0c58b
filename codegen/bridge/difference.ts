import type { Gaps, Move, Supply } from '../../src/protocol/gaps.js';
import { type Definitions, propertiesOf, refName, refTo, resolve, type Schema } from '../schema.js';
import { holdersOf, movesOf } from './moves.js';
import { changesAnything, Recurrence } from './recurrence.js';
import { admits, alternativesOf, jsonTypesOf, membersOf, type Placed, requiredOf, valuesOf } from './shapes.js';
import type { StandIns } from './stand-ins.js';

/** One direction of translation between the model and a revision. */
export interface Crossing {
  readonly revision: string;
  /** `toHandshake` looks for no values to supply, as `src/legacy/` adds what those revisions require. */
  readonly way: 'toHandshake' | 'toModern' | 'toModel';
  readonly from: Definitions;
  readonly to: Definitions;
  /** For a handshake revision: the definitions of the first modern one, which say what the values of a map may be. */
  readonly firstModern?: Definitions;
  readonly standIns: StandIns;
}

/** One position in a message, with the schemas that apply to it on each side. */
interface Slot {
  readonly from: readonly Placed[];
  readonly to: readonly Placed[];
  /** The name of the member that holds it, if one does. */
  readonly member?: string;
  /** Whether the message is still valid without it. */
  readonly dispensable: boolean;
  /** The slots being compared further up, so that recursion ends. */
  readonly within: readonly Holder[];
}

/** A slot that encloses the one being compared, with a placeholder for its gaps, which are not known yet. */
interface Holder {
  readonly slot: Slot;
  readonly recurrence: Recurrence;
}

/** What must change for a value of one definition to fit another; `undefined` if nothing. */
export function gapsBetween(
  fromName: string | undefined,
  toName: string | undefined,
  crossing: Crossing,
): Gaps | undefined {
  if (!crossing.from[fromName ?? ''] || !crossing.to[toName ?? '']) return undefined;
  const root = (name = ''): Placed[] => [{ schema: refTo(name), place: name }];
  return gapsOf({ from: root(fromName), to: root(toName), dispensable: false, within: [] }, crossing);
}

function gapsOf(slot: Slot, crossing: Crossing): Gaps | undefined {
  const holder = slot.within.find((each) => isSameSlot(each.slot, slot));
  if (holder) return holder.recurrence as Gaps;
  const recurrence = new Recurrence();
  const inner = contentGaps(slot, [...slot.within, { slot, recurrence }], crossing);
  const gaps = { ...listGaps(slot, crossing), ...inner };
  const undecided = slot.within.map((each) => each.recurrence);
  recurrence.gaps = changesAnything(gaps, undecided) ? gaps : undefined;
  return recurrence.gaps;
}

function isSameSlot(one: Slot, other: Slot): boolean {
  const isSame = (side: 'from' | 'to'): boolean =>
    one[side].length === other[side].length && one[side].every(({ schema }, at) => schema === other[side][at]?.schema);
  return one.dispensable === other.dispensable && isSame('from') && isSame('to');
}

/** Sets `asList` to true if single values must be wrapped in a list, or to false if a list must be unwrapped. */
function listGaps({ from, to }: Pick<Slot, 'from' | 'to'>, crossing: Crossing): Pick<Gaps, 'asList'> | undefined {
  const [given, taken] = [typesOf(from, crossing.from), typesOf(to, crossing.to)];
  if (!given || !taken || given.includes('null')) return undefined;
  const isOnlyList = (types: readonly string[]): boolean => types.join() === 'array';
  if (isOnlyList(taken) ? isOnlyList(given) : !given.includes('array') || taken.includes('array')) return undefined;
  const [items, singles] = isOnlyList(taken)
    ? [typesOf(alternativesOf(to, crossing.to), crossing.to), given]
    : [typesOf(alternativesOf(from, crossing.from), crossing.from), taken];
  return singles.some((type) => items && admits(items, type)) ? { asList: isOnlyList(taken) } : undefined;
}

function contentGaps(slot: Slot, within: readonly Holder[], crossing: Crossing): Gaps | undefined {
  const [from, to] = [alternativesOf(slot.from, crossing.from), alternativesOf(slot.to, crossing.to)];
  const dispensable = slot.dispensable || slot.to.every(({ schema }) => resolve(schema, crossing.to).items);
  const tagged = (parts: Placed[], definitions: Definitions, tag: unknown): Placed[] =>
    parts.filter(({ schema }) => tagOf(schema, definitions) === tag);

  const tags = new Set(from.map(({ schema }) => tagOf(schema, crossing.from)));
  if (tags.size < 2 || tags.has(undefined)) {
    const gaps = objectGaps(from, to, within, crossing);
    return withoutEmpty({
      ...gaps,
      onlyTypes: gaps?.onlyObjectWith || !slot.dispensable ? [] : typesTaken(slot, crossing),
      substitutes: substitutesOf(from, to, { ...slot, dispensable }, crossing),
    });
  }
  const lacked = [...tags].filter((tag) => tagged(to, crossing.to, tag).length === 0);
  const leftOut = dispensable && tagged(to, crossing.to, 'text').length === 0 ? lacked : [];
  const variants = [...tags]
    .filter((tag) => !leftOut.includes(tag))
    .map((tag) => {
      const [now, then] = [tagged(from, crossing.from, tag), tagged(to, crossing.to, tag)];
      return [String(tag), then.length > 0 && objectGaps(now, then, within, crossing)] as const;
    });
  return withoutEmpty({ variants: defined(variants), lacksVariants: leftOut.map(String) });
}

/** The alternatives of a union with no tag are taken together: a member counts if any of them has it. */
function objectGaps(from: Placed[], to: Placed[], within: readonly Holder[], crossing: Crossing): Gaps | undefined {
  const [given, taken] = [membersOf(from, crossing.from), membersOf(to, crossing.to)];
  // An object with `additionalProperties` holds members of its author's choosing, so none of them is removed.
  const isOpen = from.some(({ schema }) => schema.additionalProperties);
  const isUnsaid = (name: string): boolean =>
    given.get(name)?.every(({ schema }) => isOpen && Object.keys(schema).length === 0) ?? true;
  const unsaid = crossing.way === 'toModel' ? [] : [...taken].filter(([name]) => isUnsaid(name));
  const demanded = unsaid.flatMap(([name, [member]]) =>
    member && 'const' in member.schema && to.every(({ schema }) => schema.required?.includes(name))
      ? [[name, member.schema.const] as const]
      : [],
  );
  const takesAnything = from.every(({ schema }) => schema.type === undefined);
  const takesOnlyObjects = to.every(({ schema }) => schema.type === 'object') && (takesAnything || demanded.length > 0);
  const supplies = crossing.way === 'toHandshake' ? [] : suppliesOf(from, to, crossing);
  // A target that declares no members accepts them all. The exception is an empty `properties` in a modern revision,
  // which means that the members were dropped.
  const passesAll =
    isOpen ||
    crossing.way === 'toModel' ||
    (taken.size === 0 && (crossing.way === 'toHandshake' || !to.every(({ schema }) => schema.properties)));
  const emptied = new Set(from.flatMap(({ schema }) => holdersOf(schema).map(({ member }) => member)));
  const holders = to.flatMap(({ schema, place }) => {
    const source = from.length > 1 && from.find((each) => each.place === place);
    const required = holdersOf(schema).filter(({ value }) => value);
    return source ? required.map((holder) => ({ ...holder, when: signsOf(source.schema, crossing.from) })) : required;
  });

  const gaps = withoutEmpty({
    movesIn: movesAmong(from, crossing.from).map(({ from, to, keeps: _, ...rest }) => ({
      from: to,
      to: from,
      ...rest,
    })),
    movesOut: movesAmong(to, crossing.to),
    lacks: [
      ...[...emptied].filter((name) => !given.has(name)),
      ...(passesAll ? [] : [...given.keys()].filter((name) => !taken.has(name))),
    ],
    supplies: [...supplies.filter(({ member }) => !demanded.some(([name]) => name === member)), ...holders],
    spares: crossing.way === 'toModern' ? sparesOf(to, crossing) : [],
    schemaMaps: unsaid
      .filter(([, [member]]) => Object(member?.schema.additionalProperties).type === 'object')
      .map(([name]) => name),
    members: defined(
      [...given].map(([member, schemas]) => {
        const there = taken.get(member);
        // Each ask and each answer is translated by its own method.
        if (!there || member === 'inputRequests' || member === 'inputResponses') return [member, undefined];
        // A union's tag is never translated, as changing it would turn the value into a different alternative.
        if (isTag(schemas)) return [member, undefined];
        const dispensable =
          supplies.some((supply) => supply.member === member) ||
          !to.some(({ schema }) => requiredOf(schema, crossing.to).includes(member));
        return [member, gapsOf({ from: schemas, to: there, member, dispensable, within }, crossing)];
      }),
    ),
    entries: entryGaps(from, to, within, crossing) ?? {},
  });
  return takesOnlyObjects ? { ...gaps, onlyObjectWith: Object.fromEntries(demanded) } : gaps;
}

/** What tells one alternative from the others: its required members that have stayed in place. */
function signsOf(schema: Schema, definitions: Definitions): NonNullable<Move['when']> {
  const signs = requiredOf(schema, definitions).filter((name) => !movesOf(schema).some(({ from }) => from[0] === name));
  return Object.fromEntries(signs.map((name) => [name, valuesOf(schema.properties?.[name] ?? {}) ?? []]));
}

/** The moves of each alternative. */
function movesAmong(alternatives: readonly Placed[], definitions: Definitions): Move[] {
  const all = alternatives.flatMap(({ schema }) =>
    movesOf(schema).map((move) => ({ move, when: signsOf(schema, definitions), text: JSON.stringify(move) })),
  );
  // A move that several alternatives share is made once, since making it again would undo it.
  return all.flatMap(({ move, when, text }, index) => {
    const alike = all.filter((other) => other.text === text);
    if (alike[0] !== all[index]) return [];
    return alike.length === 1 && alternatives.length > 1 ? { ...move, when } : move;
  });
}

function entryGaps(from: Placed[], to: Placed[], within: readonly Holder[], crossing: Crossing): Gaps | undefined {
  const entriesOf = (maps: Placed[]): Placed[] =>
    maps.flatMap(({ schema: { additionalProperties: schema, properties }, place }) =>
      typeof schema === 'object' && !properties ? [{ schema, place }] : [],
    );
  const slot = { from: entriesOf(from), to: entriesOf(to), dispensable: false, within };
  if (slot.from.length === 0 || slot.to.length === 0) return undefined;
  if (crossing.way !== 'toHandshake') return gapsOf(slot, crossing);
  // The legacy edge expects form fields as the first modern revision has them, so translation stops at that revision.
  const name = refName(slot.from[0]?.schema);
  return gapsBetween(name, name, { ...crossing, way: 'toModern', to: crossing.firstModern ?? {} });
}

/** The members that each alternative needs on the other side, and may arrive without. */
function suppliesOf(from: Placed[], to: Placed[], crossing: Crossing): Supply[] {
  const { revision, way, standIns } = crossing;
  const reason =
    way === 'toModel' ? `Programs rely on what ${revision} no longer promises:` : `${revision} newly requires`;
  return from.flatMap((source) => {
    const alike = to.filter(({ place }) => place === source.place || (from.length === 1 && to.length === 1));
    const target = alike.length === 1 ? alike[0] : undefined;
    const isObject = jsonTypesOf(source.schema, crossing.from)?.includes('object') ?? true;
    if (!target || !isObject) return [];
    const [given, taken] = [propertiesOf(source.schema, crossing.from), propertiesOf(target.schema, crossing.to)];
    const [promised, needed] = [requiredOf(source.schema, crossing.from), requiredOf(target.schema, crossing.to)];
    const when = from.length > 1 && {
      when: Object.fromEntries(promised.map((name) => [name, valuesOf(given[name] ?? {}) ?? []])),
    };

    return Object.entries(taken).flatMap(([member, schema]): Supply[] => {
      const wanted = { member, holders: [target.place, source.place], schema, definitions: crossing.to };
      if (!needed.includes(member)) return [];
      const slot = { from: [{ schema: given[member] ?? {}, place: '' }], to: [{ schema, place: '' }] };
      const isOfOtherType = typesTaken(slot, crossing).length > 0 && !listGaps(slot, crossing);
      const mayNotFit = (way === 'toModel' || standIns.lineFor(wanted)) && isOfOtherType;
      const supply =
        (!promised.includes(member) || mayNotFit) && standIns.supply(wanted, reason, metaKeysOf(given, crossing.from));
      return supply ? [{ ...supply, ...when }] : [];
    });
  });
}

/** For an object whose members may exclude each other: the optional ones that `supplied` derives from a sibling. */
function sparesOf(to: Placed[], { standIns, to: definitions }: Crossing): Supply[] {
  return to.flatMap(({ schema, place }) =>
    Object.keys(schema.oneOf || schema.not ? propertiesOf(schema, definitions) : {}).flatMap((member) => {
      const line = standIns.lineFor({ member, holders: [place] });
      return line?.from && !schema.required?.includes(member) ? { member, ...line } : [];
    }),
  );
}

/** The JSON types that the target accepts, or `[]` if it accepts every type that the source can send. */
function typesTaken({ from, to }: Pick<Slot, 'from' | 'to'>, crossing: Crossing): string[] {
  const [given, taken] = [typesOf(from, crossing.from), typesOf(to, crossing.to)];
  return !taken || given?.every((type) => admits(taken, type)) ? [] : taken;
}

const typesOf = (parts: readonly Placed[], definitions: Definitions): string[] | undefined =>
  jsonTypesOf({ anyOf: parts.map(({ schema }) => schema) }, definitions);

const metaKeysOf = ({ _meta }: Definitions, definitions: Definitions): string[] =>
  Object.keys(propertiesOf(_meta, definitions));

function substitutesOf(from: Placed[], to: Placed[], slot: Slot, crossing: Crossing): NonNullable<Gaps['substitutes']> {
  const [given, taken] = [from, to].map((parts) =>
    parts.every(({ schema }) => valuesOf(schema)) ? parts.flatMap(({ schema }) => valuesOf(schema) ?? []) : undefined,
  );
  if (!given || !taken) return [];
  const places = [...to, ...from, ...slot.to].map(({ place }) => place).concat(`*.${slot.member}`);
  const side = crossing.way === 'toModel' ? 'The model' : crossing.revision;
  return [...new Set(given)]
    .filter((value) => !taken.includes(value))
    .flatMap((value) => crossing.standIns.substitute(value, taken, places, slot.dispensable ? undefined : side));
}

function isTag(schemas: readonly Placed[]): boolean {
  const values = schemas.map(({ schema }) => JSON.stringify(valuesOf(schema)));
  return values.every(Boolean) && new Set(values).size > 1;
}

const tagOf = (schema: Schema, definitions: Definitions): unknown => propertiesOf(schema, definitions).type?.const;

/** A record of the entries that have a value. */
export function defined<Value>(entries: readonly (readonly [string, Value | undefined])[]): Record<string, Value> {
  return Object.fromEntries(entries.filter((entry): entry is [string, Value] => entry[1] !== undefined));
}

/** The gaps without empty members, or `undefined` if none remain. An empty `onlyObjectWith` means "any object". */
export function withoutEmpty(gaps: Gaps): Gaps | undefined {
  const kept = Object.entries(gaps).filter(
    ([name, value]) => name === 'onlyObjectWith' || Object.keys(value).length > 0,
  );
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
