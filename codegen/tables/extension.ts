import { isDeepStrictEqual } from 'node:util';
import type { ExtensionOverlay, Overlay } from '../overlay.js';
import { applyErrata, withNamedItems, withNamedParams, withoutProse } from '../prepare/correct.js';
import { reachableFrom, simplified, withoutCopies } from '../prepare/simplify.js';
import { GenerateError, type Warn } from '../problems.js';
import { type Definitions, refName, refTo, type Schema } from '../schema.js';
import { findMethods, type Methods } from './methods.js';

/** A schema that is emitted by itself: an extension's, or a draft revision's in a user's project. */
export interface ExtensionModel extends Methods {
  readonly definitions: Definitions;
}

const unions = ['ClientRequest', 'ClientNotification', 'InputRequest', 'ServerRequest', 'ServerNotification'];

/** Whether a schema is a whole revision's, and not an extension's. */
export const isRevision = (definitions: Definitions): boolean =>
  ['ClientRequest', 'ClientCapabilities', 'ServerCapabilities'].every((name) => name in definitions);

/** The core's definitions that an extension's refer to. */
export const borrowedBy = (definitions: Definitions): string[] =>
  [...reachableFrom(Object.keys(definitions), definitions)].filter((name) => !(name in definitions));

/** An official extension's own definitions, corrected. Its copies of the core's are removed, so `core`'s are used. */
export function correctExtension(
  name: string,
  given: Definitions,
  { errata, methods }: ExtensionOverlay,
  core: { readonly original: Definitions; readonly corrected: Definitions },
  onMismatch: Warn,
): Definitions {
  const original = withoutProse(core.original);
  const own = Object.entries(withoutProse(given)).filter(([each, definition]) => {
    if (!(each in core.corrected)) return true;
    if (isDeepStrictEqual(definition, original[each])) return false;
    throw new GenerateError(`${name}: ${each} differs from the core's. Update its \`core\` in schema/extensions.ts.`);
  });
  const all = applyErrata(withoutCopies(Object.fromEntries(own)), name, errata, onMismatch);
  return withNamedParams(withNamedItems(simplified(all, core.corrected), methods));
}

/** The messages that are in none of the unions that say who sends what, by their definition's name. */
export function unlistedIn(definitions: Definitions): [string, Schema][] {
  const listed = unions.flatMap((union) => (definitions[union]?.anyOf ?? [definitions[union]]).map(refName));
  const copied = unions.map((union) => definitions[union]?.properties?.method?.const);
  return Object.entries(definitions).filter(([name, { properties }]) => {
    const method = properties?.method?.const;
    return typeof method === 'string' && !copied.includes(method) && ![...listed, ...unions].includes(name);
  });
}

/**
 * Finds an extension's methods. Unless the core's unions say otherwise, a client sends each `…Request` or message with
 * an `id`, and a server sends the others. With an `identifier`, each needs that extension's capability.
 */
export function buildExtension(
  name: string,
  definitions: Definitions,
  options: { identifier: string | undefined; methods: Overlay['methods']; shared?: Definitions; warn: Warn },
): ExtensionModel {
  const { identifier, methods, shared, warn } = options;
  const senders: Definitions = { InputRequest: definitions.InputRequest ?? definitions.ServerRequest ?? { anyOf: [] } };
  for (const union of ['ClientRequest', 'ClientNotification', 'ServerNotification']) {
    senders[union] = definitions[union] ?? { anyOf: [] };
  }
  for (const [each, { required }] of unlistedIn(definitions)) {
    const union = each.endsWith('Request') || required?.includes('id') ? 'ClientRequest' : 'ServerNotification';
    const { anyOf = definitions[union]?.$ref ? [definitions[union]] : [] } = senders[union] ?? {};
    senders[union] = { anyOf: [...anyOf, refTo(each)] };
  }
  const extension = { capability: identifier === undefined ? undefined : ['extensions', identifier] };
  const scope = { revision: name, modern: true, overlay: { methods }, warn, extension };
  return { definitions, ...findMethods({ ...scope, definitions: { ...shared, ...definitions, ...senders } }) };
}
