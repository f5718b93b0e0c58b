import { toPointer } from '../../src/json-schema/pointer.js';
import { own } from '../../src/protocol/json.js';
import { pathIn, requiring } from '../bridge/moves.js';
import { memberAt } from '../bridge/shapes.js';
import { type Erratum, keysOf, type Overlay } from '../overlay.js';
import { type Definitions, refName, refTo, type Schema } from '../schema.js';

/** Adjusts the errata for a revision that has moved members, so that each applies at its member's new place. */
export function followingMoves(
  errata: readonly Erratum[],
  definitions: Definitions,
  moved: Overlay['moved'],
): Erratum[] {
  /** The path of a member that this revision has in a new place only. */
  function newPlaceOf(type: string, member: string): readonly string[] | undefined {
    if (memberAt(refTo(type), [member], definitions)) return undefined;
    const places = keysOf([type], member).flatMap((key) => own(moved, key) ?? []);
    return places.map((place) => pathIn(refTo(type), place, definitions)).find(Boolean);
  }

  /** The pointer of a member, which is in another definition once its path passes through a reference. */
  function pointerOf(type: string, path: readonly string[]): string {
    return path.reduce((pointer, name, depth) => {
      const named = refName(memberAt(refTo(type), path.slice(0, depth), definitions));
      return `${named === undefined ? pointer : `/${named}`}${toPointer(['properties', name])}`;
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
    const respelt = (schema: Schema): Schema => {
      const place = newPlaceOf(type, schema.required?.[0] ?? '');
      return place ? requiring(place) : schema;
    };
    return { ...erratum, now: now.map(respelt) };
  });
}
