import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../src/protocol/json.js';
import { requiredOf } from '../bridge/shapes.js';
import { covers, type Erratum, type MethodOverlay, type Overlay } from '../overlay.js';
import type { Warn } from '../problems.js';
import { type Definitions, locate, mapValues, refName, refTo, rewrite, type Schema } from '../schema.js';

/** The definitions without their author's words: only structure is carried into generated code. */
export function withoutProse(definitions: Definitions): Definitions {
  return mapValues(definitions, structureOf);
}

const structureOf = (schema: Schema): Schema =>
  rewrite(schema, ({ description: _, title: _title, examples: _examples, $comment: _comment, ...rest }) => rest);

/** Applies the errata that cover `revision`. One that does not find the value it replaces goes to `onMismatch`. */
export function applyErrata(
  original: Definitions,
  revision: string,
  errata: readonly Erratum[],
  onMismatch: Warn,
): Definitions {
  const definitions = structuredClone(original);
  for (const { at, was, now, why } of errata.filter((erratum) => covers(erratum, revision))) {
    for (const pointer of typeof at === 'string' ? [at] : at(definitions)) {
      const place = locate(definitions, pointer);
      const held = place?.holder[place.key];
      if (place && isDeepStrictEqual(isRecord(held) ? structureOf(held) : held, was)) {
        const description = isRecord(held) && held.description;
        place.holder[place.key] = structuredClone(description && isRecord(now) ? { description, ...now } : now);
        continue;
      }
      const found = place ? `holds ${show(held)}, not ${show(was)}` : 'does not exist';
      onMismatch(`the erratum "${why}" does not apply: ${pointer} ${found}.`);
    }
  }
  return definitions;
}

/** Gives each method's params a definition of their own, `<Message>Params`, where they are inline or left out. */
export function withNamedParams(definitions: Definitions): Definitions {
  const named = { ...definitions };
  for (const [name, message] of Object.entries(definitions)) {
    const { method, params = { type: 'object' } } = message.properties ?? {};
    if (typeof method?.const !== 'string' || params.$ref) continue;
    let paramsName = `${name}Params`;
    while (paramsName in named) paramsName += '_';
    named[paramsName] = params;
    named[name] = { ...message, properties: { ...message.properties, params: refTo(paramsName) } };
  }
  return Object.fromEntries(Object.entries(named).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** A page's lists, or only the paged one where it has several: the one that the overlay names, or the required one. */
export function pagedLists(
  members: Definitions,
  named: readonly (string | undefined)[],
  required: readonly string[],
): [string, Schema][] {
  const lists = Object.entries(members).filter(([, member]) => member.items);
  const picks = [named, required].map((names) => lists.filter(([name]) => names.includes(name)));
  return picks.find(({ length }) => length === 1) ?? lists;
}

/** The definition that answers a request: `FooResult` for `FooRequest`, else the overlay's, else its response's. */
export function resultOf(request: string, definitions: Definitions, columns?: MethodOverlay): string | undefined {
  const byName = `${request.replace(/Request$/, '')}Result`;
  const inResponse = refName(definitions[`${byName}Response`]?.properties?.result);
  return [byName, columns?.result, inResponse].find((found) => found && definitions[found]);
}

/** The lists that the overlay names for the methods that `result` answers. */
function listsNamedFor(result: string, definitions: Definitions, methods: Overlay['methods']): string[] {
  return Object.entries(definitions).flatMap(([request, { properties }]) => {
    const columns = methods[String(properties?.method?.const)];
    return columns?.list && resultOf(request, definitions, columns) === result ? [columns.list] : [];
  });
}

/** Gives the items of a page a definition of their own, `<Result>Item`, where they are inline. */
export function withNamedItems(definitions: Definitions, methods: Overlay['methods'] = {}): Definitions {
  const named = { ...definitions };
  for (const [name, page] of Object.entries(definitions)) {
    if (!page.properties?.nextCursor) continue;
    const overlaysLists = listsNamedFor(name, definitions, methods);
    const [only, ...others] = pagedLists(page.properties, overlaysLists, requiredOf(page, definitions));
    if (!only || others.length > 0) continue;
    const [field, list] = only;
    if (!list.items || list.items.$ref) continue;
    let itemName = `${name}Item`;
    while (itemName in named) itemName += '_';
    named[itemName] = list.items;
    named[name] = { ...page, properties: { ...page.properties, [field]: { ...list, items: refTo(itemName) } } };
  }
  return named;
}

const show = (value: unknown): string => JSON.stringify(value) ?? 'nothing';
