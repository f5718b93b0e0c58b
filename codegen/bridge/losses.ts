import { isDeepStrictEqual } from 'node:util';
import type { Model, RevisionModel } from '../model.js';
import type { Overlay } from '../overlay.js';
import { GenerateError, type Warn } from '../problems.js';
import type { Definitions, Schema } from '../schema.js';
import { hasMember, jsonTypesOf } from './shapes.js';

/*
 * A member that a revision lacks is left out of its messages, or is given a constant. That is wrong, and nothing fails,
 * where the member has been renamed or replaced, or where the message means something else without it.
 */

/** A member that has gone from a type in the same revision as another has come. */
interface Swap {
  readonly revision: string;
  readonly type: string;
  readonly gone: string;
  readonly come: string;
  readonly areRequired: boolean;
  readonly areAlike: boolean;
}

/** Whether the overlay says what has become of a member: that it is dropped, or which other its value is carried to. */
function isSettled(type: string, member: string, { supplied, dropped }: Overlay): boolean {
  const isOwn = (key: string): boolean => [type, '*'].some((holder) => key.startsWith(`${holder}.`));
  return (
    dropped.includes(`${type}.${member}`) ||
    Object.entries(supplied).some(([key, { from }]) => from === member && isOwn(key))
  );
}

function adviceOn(type: string, older: string, newer = 'NAME'): string {
  const line = (member: string, from: string): string =>
    `${JSON.stringify(`${type}.${member}`)}: { from: ${JSON.stringify(from)} }`;
  return `If it is renamed or moved, add ${line(newer, older)} and ${line(older, newer)} under \`supplied\` in schema/overlay.ts. If messages can do without it, add ${JSON.stringify(`${type}.${older}`)} to \`dropped\`.`;
}

/** Stops where a modern revision has lost an indispensable member or half of a list's paging, or replaced a required one. */
export function assertNothingLost(model: Model, overlay: Overlay): void {
  const faults = [
    ...model.modern.flatMap((each) => lossesOf(each, model.union, overlay)),
    ...swapsIn(model, overlay)
      .filter(({ areRequired }) => areRequired)
      .map(({ revision, type, gone, come }) => {
        const what = `${revision} requires ${type}.${come} in place of ${gone}, and constants would empty both.`;
        return `${what} ${adviceOn(type, gone, come)} No line converts a value of another shape.`;
      }),
  ];
  if (faults.length > 0) throw new GenerateError(faults.join(' '));
}

export function warnOfLikelyRenames(model: Model, overlay: Overlay, warn: Warn): void {
  for (const { revision, type, gone, come, areAlike } of swapsIn(model, overlay)) {
    if (areAlike) warn(`${revision}: ${type} loses ${gone} and gains ${come}. ${adviceOn(type, gone, come)}`);
  }
}

function lossesOf(own: RevisionModel, model: RevisionModel, overlay: Overlay): string[] {
  const { revision, definitions, aligned = definitions } = own;
  const keeps = (type: string, member: string): boolean =>
    hasMember(type, member, aligned) || hasMember(type, member, definitions) || isSettled(type, member, overlay);
  const lost = (type: string, member: string, cost = ''): string =>
    `${revision} has no ${type}.${member}${cost}. ${adviceOn(type, member)}`;

  const members = overlay.indispensable.flatMap((path) => {
    const [type = '', member = ''] = path.split('.');
    return aligned[type] && hasMember(type, member, model.definitions) && !keeps(type, member)
      ? lost(type, member)
      : [];
  });
  const pages = own.clientRequests.flatMap(({ method, params, result = '' }) => {
    const row = model.clientRequests.find((each) => each.method === method);
    if (!row?.paged || !hasMember(row.result ?? '', 'nextCursor', model.definitions)) return [];
    if (keeps(params, 'cursor') === keeps(result, 'nextCursor')) return [];
    const cost = `, so ${JSON.stringify(method)} would end after its first page`;
    return keeps(params, 'cursor') ? lost(result, 'nextCursor', cost) : lost(params, 'cursor', cost);
  });
  return [...members, ...pages];
}

/** The swaps between each modern revision and the one before it, apart from those that the overlay has settled. */
function swapsIn({ modern }: Model, overlay: Overlay): Swap[] {
  return modern.flatMap(({ revision, aligned: newer = {} }, index) => {
    const older: Definitions = modern[index + 1]?.aligned ?? {};

    /** Looks in one object, and in those that are written inside it. */
    function within(type: string, before: Schema, after: Schema = {}): Swap[] {
      const [then, now] = [before.properties ?? {}, after.properties ?? {}];
      const added = Object.entries(now).filter(([come]) => !(come in then) && !isSettled(type, come, overlay));
      return Object.entries(then).flatMap(([gone, schema]) => {
        if (gone in now) return within(`${type}.${gone}`, schema, now[gone]);
        return (isSettled(type, gone, overlay) ? [] : added).map(([come, other]) => ({
          ...{ revision, type, gone, come },
          areRequired: Boolean(before.required?.includes(gone) && after.required?.includes(come)),
          areAlike: isDeepStrictEqual(jsonTypesOf(schema, older), jsonTypesOf(other, newer)),
        }));
      });
    }
    return Object.entries(older).flatMap(([name, schema]) => within(name, schema, newer[name]));
  });
}
