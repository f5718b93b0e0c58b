import { isDeepStrictEqual } from 'node:util';
import type { Model } from '../model.js';
import type { Overlay } from '../overlay.js';
import { GenerateError, type Warn } from '../problems.js';
import type { Definitions } from '../schema.js';
import { hasMember, jsonTypesOf } from './shapes.js';

/*
 * A member that a revision lacks is left out of its messages. That is wrong, and nothing fails, where the member has only
 * been renamed or where the message means something else without it.
 */

/** Whether a line under `supplied` carries the value of this member to another. */
function isCarried(type: string, member: string, { supplied }: Pick<Overlay, 'supplied'>): boolean {
  return Object.entries(supplied).some(
    ([key, { from }]) => from === member && [type, '*'].some((holder) => key.startsWith(`${holder}.`)),
  );
}

function linesFor(type: string, older: string, newer: string): string {
  const line = (member: string, from: string): string =>
    `${JSON.stringify(`${type}.${member}`)}: { from: ${JSON.stringify(from)} }`;
  return `under \`supplied\` in schema/overlay.ts, add ${line(newer, older)} and ${line(older, newer)}`;
}

/** Stops where a modern revision has lost a member that the overlay calls indispensable, or half of a list's paging. */
export function assertNothingLost({ modern, union }: Model, overlay: Overlay): void {
  for (const { revision, definitions, aligned = definitions, clientRequests } of modern) {
    const keeps = (type: string, member: string): boolean =>
      hasMember(type, member, aligned) || hasMember(type, member, definitions) || isCarried(type, member, overlay);
    const lost = (type: string, member: string): string =>
      `${revision} has no ${type}.${member}. If it has a new name, ${linesFor(type, member, 'NAME')}.`;

    for (const path of overlay.indispensable) {
      const [type = '', member = ''] = path.split('.');
      if (!aligned[type] || !hasMember(type, member, union.definitions) || keeps(type, member)) continue;
      throw new GenerateError(`${lost(type, member)} If messages can do without it, take it off \`indispensable\`.`);
    }
    for (const { method, params, result = '' } of clientRequests) {
      const model = union.clientRequests.find((row) => row.method === method);
      if (!model?.paged || !hasMember(model.result ?? '', 'nextCursor', union.definitions)) continue;
      if (keeps(params, 'cursor') === keeps(result, 'nextCursor')) continue;
      const half = keeps(params, 'cursor') ? lost(result, 'nextCursor') : lost(params, 'cursor');
      throw new GenerateError(`${half} Without it, ${JSON.stringify(method)} would end after its first page.`);
    }
  }
}

/** Warns of each member that has gone from a type in the same revision as another like it has come. */
export function warnOfLikelyRenames({ modern }: Model, overlay: Overlay, warn: Warn): void {
  for (const [index, { revision, aligned: newer = {} }] of modern.entries()) {
    const older = modern[index + 1]?.aligned ?? {};
    for (const [type, gone, come] of Object.keys(older).flatMap((name) => lookAlikes(name, older, newer))) {
      if (isCarried(type, gone, overlay) || isCarried(type, come, overlay)) continue;
      warn(`${revision}: ${type} loses ${gone} and gains ${come}. If that is a rename, ${linesFor(type, gone, come)}.`);
    }
  }
}

/** Looks in one definition, and in the objects that are written inside it. */
function lookAlikes(
  place: string,
  older: Definitions,
  newer: Definitions,
): [type: string, gone: string, come: string][] {
  const [name = '', ...path] = place.split('.');
  const membersIn = (definitions: Definitions): Definitions =>
    path.reduce((members, key) => members[key]?.properties ?? {}, definitions[name]?.properties ?? {});
  const [before, after] = [membersIn(older), membersIn(newer)];
  const come = Object.entries(after).filter(([member]) => !(member in before));
  return Object.entries(before).flatMap(([member, schema]) => {
    if (member in after) return schema.properties ? lookAlikes(`${place}.${member}`, older, newer) : [];
    const alike = come.filter(([, other]) => isDeepStrictEqual(jsonTypesOf(other, newer), jsonTypesOf(schema, older)));
    return alike.map(([other]): [string, string, string] => [place, member, other]);
  });
}
