import { isIdentifier, type Schema } from '../schema.js';
import { effect, type Finding } from './effect.js';
import { listOf, type Shape, show } from './shapes.js';

/** Lists of member names. An object must have every member of at least one list. */
type Options = readonly (readonly string[])[];

/** Beyond this many, alternatives are compared one by one. */
const maxOptions = 256;
const maxShown = 8;

/**
 * Joins the shapes that differ only in `required`, since they are one object that needs "this member or that". The
 * joined shape has an `anyOf` whose branches hold only `required`. No other shape has an `anyOf`.
 */
export function grouped(shapes: Shape[]): Shape[] {
  if (shapes.length < 2) return shapes;
  const groups = new Map<string, [Shape, ...Shape[]]>();
  for (const shape of shapes) {
    const { required: _required, title: _title, description: _description, ...rest } = shape.schema;
    const key = JSON.stringify([shape.name, Object.entries(rest).sort(([a], [b]) => (a < b ? -1 : 1))]);
    const group = groups.get(key);
    if (group) group.push(shape);
    else groups.set(key, [shape]);
  }
  return [...groups.values()].flatMap((group) => {
    if (group.length === 1 || group.length > maxOptions) return group;
    const [{ name, schema }] = group;
    const { required: _required, ...rest } = schema;
    const options = fewest(group.map((shape) => listOf(shape.schema.required)));
    const required = listOf(options[0]).filter((key) => options.every((option) => option.includes(key)));
    const anyOf = options.map((option) => ({ required: option.filter((key) => !required.includes(key)) }));
    return [
      { name, schema: { ...rest, ...(required.length > 0 && { required }), ...(anyOf.length > 1 && { anyOf }) } },
    ];
  });
}

/** How the choice of required members changed, and the two shapes without the requirements that this accounts for. */
export function requirementChanges(previous: Schema, next: Schema): { found: Finding[]; rest: [Schema, Schema] } {
  const chosen = new Set([previous, next].flatMap(({ anyOf = [] }) => anyOf.flatMap(({ required = [] }) => required)));
  if (chosen.size === 0) return { found: [], rest: [previous, next] };
  const optionsOf = ({ anyOf = [{}], required }: Schema): Options =>
    anyOf.map((option) => [...listOf(required).filter((key) => chosen.has(key)), ...listOf(option.required)]);
  const restOf = (side: Schema): Schema => ({
    ...side,
    required: listOf(side.required).filter((key) => !chosen.has(key)),
  });
  const [was, now] = [optionsOf(previous), optionsOf(next)];
  const breaks = effect(!implies(was, now), !implies(now, was));
  const message = messageOf(wordsFor(was), wordsFor(now));
  return {
    found: breaks.breaksWriters || breaks.breaksReaders ? [{ message, ...breaks }] : [],
    rest: [restOf(previous), restOf(next)],
  };
}

/** Whether an object that meets `first` always meets `second`. */
const implies = (first: Options, second: Options): boolean =>
  first.every((held) => second.some((needed) => needed.every((key) => held.includes(key))));

/** Leaves out each list that holds the whole of another. */
function fewest(options: Options): Options {
  const kept: (readonly string[])[] = [];
  for (const option of options.map((each) => [...new Set(each)]).sort((a, b) => a.length - b.length)) {
    if (!implies([option], kept)) kept.push(option);
  }
  return kept;
}

function wordsFor(options: Options): string {
  const words = options.slice(0, maxShown).map((option) => {
    const names = [...new Set(option)].map((key) => (isIdentifier(key) ? key : show(key))).join(' and ');
    return option.length > 1 && options.length > 1 ? `(${names})` : names;
  });
  return [...words, ...(options.length > maxShown ? ['…'] : [])].join(' or ');
}

function messageOf(was: string, now: string): string {
  if (!was) return `now requires ${now}`;
  return now ? `requires ${now} in place of ${was}` : `no longer requires ${was}`;
}
