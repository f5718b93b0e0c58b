import { type JsonRecord, quote } from '../protocol/json.js';
import { isHeaderName } from '../protocol/wire/header-syntax.js';
import type { Details } from './document/details.js';
import type { Document } from './document/document.js';
import { isSet } from './document/literals.js';
import { writeJson } from './http/exact-json.js';
import { type Parameter, type Place, pathVariable } from './http/request.js';
import { joinInnerLists, styleOf } from './http/styles.js';
import { isJson } from './media-types.js';
import { claimName } from './names.js';
import type { Converter } from './schemas/converter.js';
import { described, type Shape } from './schemas/shape.js';
import { isIdName, orDigits } from './schemas/widen.js';

/** A parameter that a call gives a value for. */
export interface Argument extends Parameter {
  readonly shape: Shape;
  readonly isRequired: boolean;
  /** Makes a value ready for its style. */
  readonly prepare: (value: unknown) => unknown;
}

/** When parameters share a name, the one whose place comes first here keeps it. The others get a suffix. */
const places: readonly string[] = ['path', 'query', 'header', 'cookie'] satisfies Place[];

/** Headers that carry credentials, frame the message or choose where it goes. No argument sets one. */
const reservedHeaders =
  /^(accept|accept-encoding|content-(type|length)|(proxy-)?authorization|cookie|host|connection|keep-alive|transfer-encoding|te|trailer|upgrade|expect)$/i;

/**
 * Makes an argument of each parameter, except a reserved header.
 * @param taken The names that arguments already have. It gains the new ones.
 */
export function argumentsOf(
  { document, converter }: { document: Document; converter: Converter },
  parameters: Details['parameters'],
  taken: Set<string>,
): Argument[] {
  const unplaced = parameters.find((parameter) => !places.includes(String(parameter.in)));
  if (unplaced)
    throw new Error(
      `the parameter ${quote(String(unplaced.name))} is in ${quote(String(unplaced.in))}, which is no place for one`,
    );
  const kept = parameters
    .filter(({ name, in: place }) => place !== 'header' || !reservedHeaders.test(String(name)))
    .sort((one, other) => places.indexOf(String(one.in)) - places.indexOf(String(other.in)));
  // The parameters' own names are reserved first, so that a suffixed name such as `id_query` cannot take one.
  const owners = new Map(kept.toReversed().map((parameter) => [String(parameter.name), parameter]));
  for (const name of taken) owners.delete(name);
  for (const name of owners.keys()) taken.add(name);

  return kept.map((parameter) => {
    const name = String(parameter.name);
    const place = parameter.in as Place;
    if (place === 'header' && !isHeaderName(name)) throw new Error(`${quote(name)} cannot be the name of a header`);
    const [type, media] = Object.entries(document.record(parameter.content))[0] ?? [];
    // Some OpenAPI 3 documents still put a schema's keywords on the parameter.
    const shape = converter.convert(parameter.schema ?? (type ? document.record(media).schema : parameter));
    return {
      name,
      in: place,
      argument: owners.get(name) === parameter ? name : claimName(`${name}_${place}`, taken),
      ...styleOf(parameter, place === 'query' || place === 'cookie' ? 'form' : 'simple'),
      // `allowReserved` applies only to a query. In a cookie, it would let a semicolon start another cookie.
      ...(place !== 'query' && { allowReserved: false }),
      shape: described(
        place === 'path' || isIdName(name) ? orDigits(shape) : shape,
        document.text(parameter.description),
      ),
      isRequired: place === 'path' || isSet(parameter.required),
      prepare: type && isJson(type) ? writeJson : (value: unknown) => joinInnerLists(value, parameter.items),
    };
  });
}

/** The parameters, adding one for each undeclared variable of the path, and dropping path parameters that it lacks. */
export function fitToPath(parameters: Details['parameters'], path: string): JsonRecord[] {
  const variables = new Set(Array.from(path.matchAll(pathVariable), ([, name]) => name));
  const declared = new Map(parameters.filter((each) => each.in === 'path').map((each) => [each.name, each]));
  const inPath = [...variables].map((name) => declared.get(name) ?? { name, in: 'path', schema: { type: 'string' } });
  return [...inPath, ...parameters.filter((each) => each.in !== 'path')];
}
