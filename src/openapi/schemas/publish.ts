import { assertUsable } from '../../json-schema/usable.js';
import type { JsonRecord } from '../../protocol/json.js';
import type { OpenApiLimits } from '../limits.js';
import { claimName } from '../names.js';
import type { Shape } from './shape.js';

export interface Published {
  readonly schema: JsonRecord;
  /** About the length of its JSON. */
  readonly size: number;
}

/** A schema this short, with no parts, is cheaper to repeat than to refer to. */
const shortSize = 200;
/** How deep schemas are written inside each other, which keeps a tool well within a message's depth. */
const mostDepth = 24;
const annotations = new Set(['description', 'title', 'default', 'examples', 'deprecated']);

/**
 * Writes a shape as a JSON Schema that stands alone. Since some hosts do not resolve `$ref`, a part that is used once
 * is written in its place. One that is used again, as any recursive one is, is written once under `$defs`.
 */
export function publish(
  root: Shape,
  limits: OpenApiLimits,
  limit: 'inputSchemaBytes' | 'outputSchemaBytes',
): Published {
  const uses = new Map([[root, 1]]);
  let size = 0;
  for (const { outline } of uses.keys()) {
    size += outline.size;
    for (const part of outline.parts) {
      const before = uses.get(part) ?? 0;
      uses.set(part, before + 1);
      if (before > 0) size += Math.min(part.outline.size, shortSize);
    }
    if (size > limits[limit]) throw new Error(`its schema is over ${limits[limit]} bytes (limits.${limit})`);
  }

  const names = new Map<Shape, string>();
  const taken = new Set<string>();
  const write = (shape: Shape, depth: number): JsonRecord => {
    const { $ref: referent, ...rest } = shape.mapParts((part) => place(part, depth + 1));
    const schema = referent ? merged(rest, referent as JsonRecord) : rest;
    // Some model APIs refuse an object that has no `properties`.
    if ([schema.type].flat().includes('object')) schema.properties ??= {};
    return schema;
  };
  const place = (shape: Shape, depth: number): JsonRecord => {
    const { parts, size } = shape.outline;
    const isUsedOnce = uses.get(shape) === 1 && depth < mostDepth;
    if (isUsedOnce || (parts.length === 0 && size <= shortSize)) return write(shape, depth);
    if (!names.has(shape)) {
      const name = shape.name?.replace(/[^\w.-]/g, '_').slice(0, 100);
      names.set(shape, claimName(name || `schema${names.size + 1}`, taken));
    }
    return { $ref: `#/$defs/${names.get(shape)}` };
  };
  const schema = write(root, 0);
  const definitions: [string, JsonRecord][] = [];
  for (const [shape, name] of names) definitions.push([name, write(shape, 0)]);
  if (definitions.length === 0) return { schema, size };
  schema.$defs = Object.fromEntries(definitions);
  // A schema that includes itself fails only this operation here. In `server.tool` it would fail the whole document.
  assertUsable(schema);
  return { schema, size };
}

/** Combines a schema with its `$ref` target: into one object if no keyword's meaning changes, or else by `allOf`. */
function merged(own: JsonRecord, referent: JsonRecord): JsonRecord {
  const isOnlyReference = Object.keys(referent).every((keyword) => keyword === '$ref');
  const agrees = ([keyword, value]: [string, unknown]): boolean =>
    annotations.has(keyword) || (keyword === 'type' && (referent.type ?? value) === value);
  if (isOnlyReference || Object.entries(own).every(agrees)) return { ...referent, ...own };
  return { ...own, allOf: [referent, ...((own.allOf as unknown[] | undefined) ?? [])] };
}
