import { own } from '../../src/protocol/json.js';
import { memberAt } from '../bridge/shapes.js';
import type { Erratum, Overlay } from '../overlay.js';
import { type Definitions, refName, refTo, type Schema } from '../schema.js';

/** The errata as they read for a revision that has moved members: the fault moves with its member. */
export function followingMoves(
  errata: readonly Erratum[],
  definitions: Definitions,
  moved: Overlay['moved'],
): Erratum[] {
  /** The path of a member that this revision has in a new place only. */
  function newPlaceOf(type: string, member: string): string[] | undefined {
    const has = (path: readonly string[]): unknown => memberAt(refTo(type), path, definitions);
    const places = [type, '*'].flatMap((holder) => own(moved, `${holder}.${member}`) ?? []);
    return has([member]) ? undefined : places.map((place) => place.split('.')).find(has);
  }

  /** The pointer of a member, which is in another definition once its path passes through a reference. */
  function pointerOf(type: string, path: readonly string[]): string {
    return path.reduce((pointer, name, depth) => {
      const named = refName(memberAt(refTo(type), path.slice(0, depth), definitions));
      return `${named === undefined ? pointer : `/${named}`}/properties/${name}`;
    }, '');
  }

  return errata.map((erratum) => {
    const { at, now } = erratum;
    if (typeof at !== 'string') return erratum;
    const [, type = '', member, rest = ''] = /^\/(\w+)(?:\/properties\/(\w+))?(.*)/.exec(at) ?? [];
    const path = member && newPlaceOf(type, member);
    if (path) return { ...erratum, at: pointerOf(type, path) + rest };
    if (member || rest !== '/anyOf' || !Array.isArray(now)) return erratum;
    // These alternatives each require a member of the type.
    const respelt = (schema: Schema): Schema =>
      schema.required
        ? { ...schema, required: schema.required.map((name) => newPlaceOf(type, name)?.[0] ?? name) }
        : schema;
    return { ...erratum, now: now.map(respelt) };
  });
}
