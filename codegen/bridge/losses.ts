import type { Model, RevisionModel } from '../model.js';
import { isListed, type Overlay } from '../overlay.js';
import { Faults, type Warn } from '../problems.js';
import { type Definitions, propertiesOf, refName, resolve, type Schema } from '../schema.js';
import { jsonTypesOf, memberAt, membersOfType, valuesOf } from './shapes.js';

/*
 * Translation drops a member that a revision lacks, or fills it with a constant. That is silently wrong if the member
 * has only moved, or if the message means something else without it. This file looks for those cases.
 */

/** A member that has gone from a type since the revision before. */
interface Loss {
  readonly type: string;
  /** Its path in that type, joined with dots. */
  readonly member: string;
  /** The one new place that it may have moved to. */
  readonly place?: string | undefined;
  /** The member was required, and its object has gained a new required member, which probably replaces it. */
  readonly isReplaced?: boolean;
  /** The name of the definition that the member refers to, if it is a reference. */
  readonly held?: string | undefined;
}

/** Stops where a modern revision has lost an indispensable member or its paging, or has replaced a required member. */
export function assertNothingLost(model: Model, overlay: Overlay): void {
  const faults = model.modern.flatMap((each, index) => {
    const previous = model.modern[index + 1];
    const losses = lossesIn(each, previous, overlay);
    const paging = previous ? pagingLost(each, previous, losses) : [];
    const isGrave = (loss: Loss): boolean =>
      loss.isReplaced ||
      isListed(overlay.indispensable, loss) ||
      overlay.indispensable.some((key) => key.startsWith(`${loss.held}.`));
    const grave = [...losses.filter(isGrave), ...paging];
    return describe(
      each.revision,
      grave.filter((loss) => !isListed(overlay.dropped, loss)),
    );
  });
  if (faults.length > 0) throw new Faults(...faults, 'No line converts a value to another shape.');
}

export function warnOfLikelyMoves({ modern }: Model, overlay: Overlay, warn: Warn): void {
  for (const [index, each] of modern.entries()) {
    const likely = lossesIn(each, modern[index + 1], overlay).filter(
      (loss) => loss.place && !isListed(overlay.dropped, loss),
    );
    for (const message of describe(each.revision, likely)) warn(message);
  }
}

/** One message for each member, however many types have lost it. */
function describe(revision: string, losses: readonly Loss[]): string[] {
  const messages = losses.map(({ type, member, place }) => {
    const types = new Set(
      losses.filter((other) => other.member === member && other.place === place).map((other) => other.type),
    );
    const key = JSON.stringify(`${types.size > 1 ? '*' : type}.${member}`);
    const lines = `add ${key}: ${JSON.stringify(place ?? 'ITS NEW PLACE')} under \`moved\``;
    return `${revision} has no ${member} in ${[...types].join(', ')}. In schema/overlay.ts, ${lines}, or add ${key} to \`dropped\` if it is gone for good.`;
  });
  return [...new Set(messages)];
}

/** The `cursor` and `nextCursor` members that are lost. Without them, the first page looks like the whole list. */
function pagingLost(own: RevisionModel, previous: RevisionModel, losses: readonly Loss[]): Loss[] {
  const has = ({ definitions, aligned = definitions }: RevisionModel, type: string, member: string): boolean =>
    membersOfType(type, aligned).has(member);
  return own.clientRequests.flatMap((row) => {
    const before = previous.clientRequests.find(({ method }) => method === row.method);
    const halves = [
      ['params', 'cursor'],
      ['result', 'nextCursor'],
    ] as const;
    return halves.flatMap(([part, member]) => {
      const type = row[part] ?? '';
      if (!before?.paged || !has(previous, before[part] ?? '', member) || has(own, type, member)) return [];
      return losses.find((loss) => loss.type === type && loss.member === member) ?? { type, member };
    });
  });
}

const shortName = (member: string): string => member.slice(member.lastIndexOf('/') + 1);

/** Whether one name is part of the other, as `readOnly` is of `readOnlyHint`. */
function areNamesakes(...names: [string, string]): boolean {
  const [one = '', other = ''] = names.map((name) => shortName(name).toLowerCase());
  return one.includes(other) || other.includes(one);
}

/** A summary of a schema's JSON types and enum values. A renamed member is expected to keep the same summary. */
function kindOf(schema: Schema = {}, definitions: Definitions): string {
  return `${jsonTypesOf(schema, definitions)} ${valuesOf(resolve(schema, definitions))?.toSorted()}`;
}

function lossesIn(
  { aligned: newer = {} }: RevisionModel,
  previous: RevisionModel | undefined,
  overlay: Overlay,
): Loss[] {
  const older: Definitions = previous?.aligned ?? {};

  /**
   * The losses in an object and in the objects declared inline in it.
   * @param within The object's path in `type`, with a final dot.
   */
  function lossesOf(type: string, within: string, before: Schema, after: Schema): Loss[] {
    const [then, now] = [before.properties ?? {}, propertiesOf(after, newer)];
    const come = Object.keys(now).filter((name) => !(name in then));
    const gone = Object.keys(then).filter((name) => !(name in now));
    const innerPlaces = Object.entries(now).flatMap(([name, object]) =>
      Object.keys(propertiesOf(object, newer))
        .filter((key) => !memberAt(before, [name, key], older))
        .map((key) => [name, key] as const),
    );
    const requiresMore = come.some((name) => after.required?.includes(name));

    const here = gone.map((name): Loss => {
      const isAlike = (schema: Schema | undefined, definitions: Definitions): boolean =>
        kindOf(schema, definitions) === kindOf(then[name], older);
      const alike = come.filter((other) => isAlike(now[other], newer));
      // Capabilities all have similar types, so only a similar name suggests that one was renamed.
      const isOnlyPair =
        !type.endsWith('Capabilities') &&
        alike.length === 1 &&
        gone.filter((other) => isAlike(then[other], older)).length === 1;
      const [namesake, ...others] = alike.filter((other) => areNamesakes(name, other));
      const nested = innerPlaces.find(([, key]) => shortName(key) === shortName(name))?.join('.');
      const place = nested ?? (isOnlyPair ? alike[0] : others.length === 0 ? namesake : undefined);
      const isDerived = Object.entries(overlay.supplied).some(
        ([key, { from }]) => from && key === `${type}.${within}${name}`,
      );
      const isReplaced = requiresMore && !isDerived && Boolean(before.required?.includes(name));
      return { type, member: within + name, place: place && within + place, isReplaced, held: refName(then[name]) };
    });
    const inside = Object.entries(then).flatMap(([name, schema]) => {
      const kept = now[name];
      return kept && schema.properties && !kept.anyOf ? lossesOf(type, `${within}${name}.`, schema, kept) : [];
    });
    return [...here, ...inside];
  }
  return Object.entries(older).flatMap(([name, schema]) => {
    const after = newer[name];
    return after?.properties ? lossesOf(name, '', schema, after) : [];
  });
}
