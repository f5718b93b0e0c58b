import type { JsonRecord } from '../../json-schema/json.js';
import { mapChildren } from '../../json-schema/walk.js';

/** A schema's keywords, with a `Shape` for each subschema and as the value of `$ref`. */
export interface Keywords extends JsonRecord {
  $ref?: Shape;
  allOf?: Shape[];
  anyOf?: Shape[];
  oneOf?: Shape[];
  properties?: Record<string, Shape>;
}

/**
 * One JSON Schema in a graph that all tools share, and which may have circles. It is worked out when first read, so
 * that following a chain of any length takes no stack.
 */
export class Shape {
  /** What the document calls it, if anything. */
  name: string | undefined;
  /** The members that were left out of it, such as the `readOnly` ones of a request. */
  omitted: ReadonlySet<string> | undefined;
  readonly #make: (shape: Shape) => Keywords;
  #keywords: Keywords | undefined;
  #outline: Outline | undefined;

  constructor(keywords: Keywords | ((shape: Shape) => Keywords)) {
    this.#make = typeof keywords === 'function' ? keywords : () => keywords;
  }

  get keywords(): Keywords {
    this.#keywords ??= this.#make(this);
    return this.#keywords;
  }

  get outline(): Outline {
    if (!this.#outline) {
      const parts: Shape[] = [];
      const hollow = this.mapParts((part) => parts.push(part));
      this.#outline = { parts, size: JSON.stringify(hollow).length };
    }
    return this.#outline;
  }

  /** A copy of its keywords, with each subschema replaced. */
  mapParts(replace: (part: Shape) => unknown): JsonRecord {
    const copy = mapChildren(this.keywords, (part) => (part instanceof Shape ? replace(part) : part));
    return copy.$ref ? { ...copy, $ref: replace(copy.$ref) } : copy;
  }
}

interface Outline {
  readonly parts: readonly Shape[];
  /** The length of its JSON, without that of its parts. */
  readonly size: number;
}

/** `shape` with the description of the place where it is used, ahead of any that it has itself. */
export function described(shape: Shape, description: string | undefined): Shape {
  const own = String(shape.keywords.description ?? '');
  if (description === undefined || own.includes(description)) return shape;
  return new Shape({ description: description.includes(own) ? description : `${description}\n${own}`, $ref: shape });
}

/**
 * The shapes that describe one value together with `shapes`: those that they refer to or combine.
 * @param admits Chooses among the branches of a union. Default: all of them.
 */
export function facetsOf(shapes: readonly Shape[], admits: (branch: Shape) => boolean = () => true): Shape[] {
  const facets = new Set(shapes);
  for (const { keywords } of facets) {
    const { $ref, allOf = [], anyOf = [], oneOf = [] } = keywords;
    if ($ref) facets.add($ref);
    for (const part of [...allOf, ...[...anyOf, ...oneOf].filter(admits)]) facets.add(part);
  }
  return [...facets];
}

export function hasType({ keywords }: Shape, type: string): boolean {
  return [keywords.type].flat().includes(type);
}

/** Whether the shape, or one that it includes, names this member. */
export function declares(shape: Shape, name: string): boolean {
  return facetsOf([shape]).some(({ keywords }) => Object.hasOwn(keywords.properties ?? {}, name));
}
