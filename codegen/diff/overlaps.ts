import { GenerateError } from '../problems.js';
import { areDisjoint, type Rooted, untaggedIn } from './disjoint.js';
import { type Effect, type Finding, narrower, wider } from './effect.js';
import { pairUp } from './pair-up.js';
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

  /** A number that shapes of either side share if they are spelt alike; `undefined` if one leads to a change. */
  function identityOf(shape: Shape): number | undefined {
    if (!identities.has(shape)) {
      const spelling = JSON.stringify(shape.schema);
      if (!spellings.has(spelling)) spellings.set(spelling, spellings.size);
      identities.set(shape, leadsToNoChange(shape.schema) ? spellings.get(spelling) : undefined);
    }
    return identities.get(shape);
  }

  /** The `rivals` that may refuse other values than the other side's do. Most are the same, and need no comparing. */
  function changedAmong(rivals: Shape[], others: Shape[]): Shape[] {
    const same = new Set(others.map(identityOf));
    same.delete(undefined);
    return rivals.filter((rival) => !same.has(identityOf(rival)));
  }

  function changeOfRivals(was: Shape, now: Shape): Effect {
    const sides: Rooted[] = [
      { schema: was.schema, root: oldRoot },
      { schema: now.schema, root: newRoot },
    ];
    const overlapping = (rivals: Shape[], root: unknown): Shape[] =>
      rivals.filter(({ schema }) => sides.every((side) => !areDisjoint({ schema, root }, side, spend)));
    const [before, after] = [rivalsOf(was, oldRoot), rivalsOf(now, newRoot)];
    const { pairs, gone, come } = pairUp(
      overlapping(changedAmong(before, after), oldRoot),
      overlapping(changedAmong(after, before), newRoot),
    );
    const changes = pairs.flatMap((pair) => trial(...pair) ?? [narrower, wider]);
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
    // An alternative with no counterpart lives on in whichever allows all its values, and meets that one's rivals.
    const breaks = (whom: keyof Effect, olds: Shape[], news: Shape[]): boolean =>
      changes.some((change) => change[whom]) ||
      olds.some((was) => news.some((now) => isSafe(was, now, whom) && changeOfRivals(was, now)[whom]));
    return [
      ...(breaks('breaksWriters', gone, next) ? [refuses] : []),
      ...(breaks('breaksReaders', previous, come) ? [allows] : []),
    ];
  };
}
