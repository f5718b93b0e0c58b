import type { Schema } from '../schema.js';
import { listOf, membersOf, type Shape, show, typeOf } from './shapes.js';

/** Beyond this many pairs of unmatched objects, they count as removed and added. */
const maxCandidates = 10_000;

/** The members of an object that have one value: what tells it from the other objects of a union. */
export function tagsOf({ properties }: Schema): string {
  const tags = Object.entries(properties ?? {}).flatMap(([key, member]) => {
    const value = listOf(member?.enum).length === 1 ? member.enum?.[0] : member?.const;
    return value === undefined ? [] : `${key}: ${show(value)}`;
  });
  return tags.sort().join(', ');
}

const kindOf = ({ schema }: Shape): string =>
  'const' in schema ? JSON.stringify(schema.const) : `a ${typeOf(schema)?.replace('integer', 'number')}`;

/** Pairs each old alternative with the new one that it became, trying exact matches first and then looser ones. */
export function pairUp(previous: Shape[], next: Shape[]): { pairs: [Shape, Shape][]; gone: Shape[]; come: Shape[] } {
  const isOnly = (shape: Shape): boolean =>
    [previous, next].every((side) => side.filter((other) => kindOf(other) === kindOf(shape)).length === 1);
  const likenesses: ((shape: Shape) => string | undefined)[] = [
    ({ name, schema }) => JSON.stringify([name, schema]),
    ({ name }) => name,
    ({ schema }) => JSON.stringify(schema),
    ({ schema }) => ('const' in schema ? '' : undefined),
  ];
  const pairs: [Shape, Shape][] = [];
  const [gone, come] = [new Set(previous), new Set(next)];
  function join(was: Shape, now: Shape | undefined): void {
    if (!now || !gone.has(was) || !come.has(now)) return;
    pairs.push([was, now]);
    gone.delete(was);
    come.delete(now);
  }
  function matchBy(likeness: (shape: Shape) => string | undefined): void {
    const waiting = new Map<string, Shape[]>();
    const keyOf = (shape: Shape): string | undefined => {
      const like = likeness(shape);
      return like === undefined ? undefined : `${kindOf(shape)} ${like}`;
    };
    for (const shape of come) {
      const key = keyOf(shape);
      if (key !== undefined) waiting.set(key, [...(waiting.get(key) ?? []), shape]);
    }
    for (const shape of gone) join(shape, waiting.get(keyOf(shape) ?? '')?.shift());
  }

  likenesses.forEach(matchBy);
  for (const [was, now] of alikeObjects([...gone], [...come])) join(was, now);
  // If there were too many objects for `alikeObjects` to compare, they can still be matched by their tags.
  matchBy(({ schema }) => tagsOf(schema) || undefined);
  matchBy((shape) => (!tagsOf(shape.schema) || isOnly(shape) ? '' : undefined));
  return { pairs, gone: [...gone], come: [...come] };
}

/** Pairs of objects that share members and whose tags do not differ, the most alike first. */
function alikeObjects(gone: readonly Shape[], come: readonly Shape[]): [Shape, Shape][] {
  if (gone.length * come.length > maxCandidates) return [];
  const candidates = gone.flatMap((was) =>
    come.flatMap((now) => {
      if (new Set([was, now].map(({ schema }) => tagsOf(schema)).filter(Boolean)).size > 1) return [];
      const keys = [was, now].flatMap(({ schema }) => [...membersOf(schema).keys()]);
      const likeness = keys.length / new Set(keys).size - 1;
      return likeness > 0 && kindOf(was) === kindOf(now) ? { was, now, likeness } : [];
    }),
  );
  return candidates.sort((a, b) => b.likeness - a.likeness).map(({ was, now }) => [was, now]);
}
