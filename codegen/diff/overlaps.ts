import { GenerateError } from '../problems.js';
import { areDisjoint, areTagged, type Rooted } from './disjoint.js';
import { type Effect, type Finding, narrower, wider } from './effect.js';
import { pairUp } from './pair-up.js';
import { type Choice, listOf, type Shape } from './shapes.js';

/** Whether nothing that changed from one shape to the other breaks `whom`. */
type IsSafe = (was: Shape, now: Shape, whom: keyof Effect) => boolean;
type OverlapCheck = (previous: Shape[], next: Shape[], isSafe: IsSafe) => Finding[];

const maxPairs = 1_000_000;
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
  const tagged = new WeakMap<Choice['branches'], boolean>();
  let count = 0;

  function spend(): void {
    if (++count <= maxPairs) return;
    throw new GenerateError(`The schemas are too large to compare (${maxPairs} pairs of alternatives in a oneOf).`);
  }

  function openChoices({ choices }: Shape, root: unknown): Choice[] {
    return listOf(choices).filter(({ branches }) => {
      if (!tagged.has(branches)) tagged.set(branches, areTagged(branches, root));
      return !tagged.get(branches);
    });
  }

  /** The rivals of `shape` that may share a value with it and with its counterpart. */
  function rivalsOf(shape: Shape, root: unknown, counterpart: Rooted): Shape[] {
    return openChoices(shape, root)
      .flatMap(({ branches, at }) => branches.filter((_, index) => index !== at).flat())
      .filter(({ schema }) =>
        [{ schema: shape.schema, root }, counterpart].every((side) => !areDisjoint({ schema, root }, side, spend)),
      );
  }

  function changeOfRivals(was: Shape, now: Shape): Effect {
    const { pairs, gone, come } = pairUp(
      rivalsOf(was, oldRoot, { schema: now.schema, root: newRoot }),
      rivalsOf(now, newRoot, { schema: was.schema, root: oldRoot }),
    );
    const changes = pairs.flatMap((pair) => trial(...pair) ?? [narrower, wider]);
    return {
      breaksWriters: come.length > 0 || changes.some(({ breaksReaders }) => breaksReaders),
      breaksReaders: gone.length > 0 || changes.some(({ breaksWriters }) => breaksWriters),
    };
  }

  return (previous, next, isSafe) => {
    const hasChoice = (shapes: Shape[], root: unknown): boolean =>
      shapes.some((shape) => openChoices(shape, root).length > 0);
    if (!hasChoice(previous, oldRoot) && !hasChoice(next, newRoot)) return [];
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
