import { isDeepStrictEqual } from 'node:util';
import { GenerateError } from '../problems.js';
import { areDisjoint, type Rooted, untaggedIn } from './disjoint.js';
import { type Effect, effect, type Finding, narrower, wider } from './effect.js';
import { pairUp } from './pair-up.js';
import { grouped } from './requirements.js';
import { type Choice, listOf, type Shape } from './shapes.js';
import { createUnchangedTest } from './unchanged.js';

/** Whether nothing that changed from one shape to the other breaks `whom`. */
export type IsSafe = (was: Shape, now: Shape, whom: keyof Effect) => boolean;
type OverlapCheck = (previous: Shape[], next: Shape[], isSafe: IsSafe) => Finding[];

const maxPairs = 1_000_000;
/** What it costs to list a rival, as a share of comparing a pair. */
const listingCost = 0.2;
const refuses: Finding = { message: 'may now refuse a value that fits several alternatives (oneOf)', ...narrower };
const allows: Finding = { message: 'may now allow a value that fitted several alternatives (oneOf)', ...wider };

/**
 * A `oneOf` refuses the values of one branch that also fit another, its rival. So a rival that is new or wider takes
 * values away, and one that is gone or narrower adds some, which comparing the branches one by one cannot see.
 * @param trial What changed from one shape to another; `undefined` if that is not known.
 */
export function createOverlapCheck(
  [oldRoot, newRoot]: readonly [unknown, unknown],
  trial: (was: Shape, now: Shape) => readonly Effect[] | undefined,
): OverlapCheck {
  const untagged = new WeakMap<Choice['branches'], Set<number>>();
  const leadsToNoChange = createUnchangedTest([oldRoot, newRoot]);
  const spellings = new Map<string, number>();
  const identities = new WeakMap<Shape, number | undefined>();
  /** Pairs of shapes whose rivals' changes affect no value, cached so that no outer branch recomputes them. */
  const unaffected = new WeakMap<Shape, Shape>();
  let count = 0;

  function spend(pairs = 1): void {
    count += pairs;
    if (count <= maxPairs) return;
    throw new GenerateError(`The schemas are too large to compare (${maxPairs} pairs of alternatives in a oneOf).`);
  }

  function untaggedOf({ branches }: Choice, root: unknown): Set<number> {
    const indexes = untagged.get(branches) ?? untaggedIn(branches, root);
    untagged.set(branches, indexes);
    return indexes;
  }

  /** A branch with a tag of its own can overlap only those without one. */
  function rivalsOf({ choices }: Shape, root: unknown): Shape[] {
    const rivals = listOf(choices).flatMap((choice) => {
      const { branches, at } = choice;
      const indexes = untaggedOf(choice, root);
      return (
        indexes.has(at) ? branches.toSpliced(at, 1) : [...indexes].map((index) => listOf(branches[index]))
      ).flat();
    });
    spend(rivals.length * listingCost);
    return rivals;
  }

  /**
   * A number that is equal for shapes, old or new, that are written alike and have rivals that are too. It is
   * `undefined` if the shape or a rival refers to a definition that changed.
   */
  function identityOf(shape: Shape, root: unknown): number | undefined {
    if (!identities.has(shape)) {
      const rivals = new Set(rivalsOf(shape, root).map((rival) => identityOf(rival, root)));
      const spelling = JSON.stringify([shape.schema, [...rivals].sort()]);
      if (!spellings.has(spelling)) spellings.set(spelling, spellings.size);
      const isUnchanged = !rivals.has(undefined) && leadsToNoChange(shape.schema);
      identities.set(shape, isUnchanged ? spellings.get(spelling) : undefined);
    }
    return identities.get(shape);
  }

  /** The rivals of each shape that the other does not have unchanged. Most are the same, and need no comparing. */
  function changedRivals(was: Shape, now: Shape): [before: Shape[], after: Shape[]] {
    const [before, after] = [rivalsOf(was, oldRoot), rivalsOf(now, newRoot)];
    const among = (rivals: Shape[], root: unknown, others: Shape[], otherRoot: unknown): Shape[] => {
      const same = new Set(others.map((other) => identityOf(other, otherRoot)));
      same.delete(undefined);
      return rivals.filter((rival) => !same.has(identityOf(rival, root)));
    };
    return [among(before, oldRoot, after, newRoot), among(after, newRoot, before, oldRoot)];
  }

  /** A rival from a nested `oneOf` takes only the values that its own rivals leave it, so their changes count too. */
  function innerChange(was: Shape, now: Shape, outer: Rooted[]): Effect {
    if (unaffected.get(was) === now) return effect(false, false);
    const change = changeOfRivals(was, now);
    if (change.breaksWriters || change.breaksReaders) return changeOfRivals(was, now, outer);
    unaffected.set(was, now);
    return change;
  }

  /** @param outer The shapes that these two are rivals of. Only values that fit them all matter. */
  function changeOfRivals(was: Shape, now: Shape, outer: Rooted[] = []): Effect {
    const sides: Rooted[] = [...outer, { schema: was.schema, root: oldRoot }, { schema: now.schema, root: newRoot }];
    const overlapping = (rivals: Shape[], root: unknown): Shape[] =>
      rivals.filter(({ schema }) => sides.every((side) => !areDisjoint({ schema, root }, side, spend)));
    const [before, after] = changedRivals(was, now);
    const { pairs, gone, come } = pairUp(overlapping(before, oldRoot), overlapping(after, newRoot));
    const changes = pairs.flatMap((pair) => [...(trial(...pair) ?? [narrower, wider]), innerChange(...pair, sides)]);
    return {
      breaksWriters: come.length > 0 || changes.some(({ breaksReaders }) => breaksReaders),
      breaksReaders: gone.length > 0 || changes.some(({ breaksWriters }) => breaksWriters),
    };
  }

  return (previous, next, isSafe) => {
    const mayOverlap = (shapes: Shape[], root: unknown): boolean =>
      shapes.some(({ choices }) => listOf(choices).some((choice) => untaggedOf(choice, root).size > 0));
    if (!mayOverlap(previous, oldRoot) && !mayOverlap(next, newRoot)) return [];
    const { pairs, gone, come } = pairUp(previous, next);
    const changes = pairs.map((pair) => changeOfRivals(...pair));
    // `compareUnions` pairs alternatives after `grouped` joins them, so it may miss a change in one of these pairs.
    const isJoined = [previous, next].some((side) => grouped(side).length < side.length);
    const altered = isJoined ? pairs.filter(([was, now]) => !isDeepStrictEqual(was.schema, now.schema)) : [];
    const breaking = (whom: keyof Effect): [Shape, Shape][] =>
      altered.filter((pair) => trial(...pair)?.some((change) => change[whom]) ?? true);
    const lost = [...gone, ...breaking('breaksWriters').map(([was]) => was)];
    const gained = [...come, ...breaking('breaksReaders').map(([, now]) => now)];
    // The values of a lost or gained alternative may be covered by another, whose rivals must then be checked too.
    const breaks = (whom: keyof Effect, olds: Shape[], news: Shape[]): boolean =>
      changes.some((change) => change[whom]) ||
      olds.some((was) => news.some((now) => isSafe(was, now, whom) && changeOfRivals(was, now)[whom]));
    return [
      ...(breaks('breaksWriters', lost, next) ? [refuses] : []),
      ...(breaks('breaksReaders', previous, gained) ? [allows] : []),
    ];
  };
}
