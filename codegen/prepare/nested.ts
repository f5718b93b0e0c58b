import { fromPointer } from '../../src/json-schema/pointer.js';
import { mapChildren } from '../../src/json-schema/walk.js';
import { type Definitions, refTo, type Schema } from '../schema.js';

/** A definition, and the keys that lead to it from the file's own `$defs`. */
export interface Placed {
  readonly schema: Schema;
  readonly path: readonly string[];
}

const sections = ['$defs', 'definitions'];

/** The name in `#/$defs/<name>`. Nothing outside the file is ever followed. */
export function targetOf(ref: string): string | undefined {
  const name = /^#\/(?:\$defs|definitions)(\/[^/]*)$/.exec(ref)?.[1];
  try {
    return name && fromPointer(decodeURIComponent(name))[0];
  } catch {
    return undefined;
  }
}

/**
 * The `given` definitions, followed by each nested definition that they refer to as `#/$defs/<name>`, as happens when a
 * schema is pasted into a bundle. Such a name means the definition in `root`, or else the nearest enclosing one.
 */
export function withNested(given: Definitions, root: Definitions): Map<string, Placed> {
  /** Each definition with the schemas around it, innermost first. */
  const waiting = new Map<string, readonly [Placed, ...Placed[]]>(
    Object.entries(given).map(([name, schema]) => [name, [{ schema, path: [name] }]]),
  );
  const keys = new Map<string, string>();

  function nearest(name: string, around: readonly Placed[]): string | undefined {
    for (const [at, { schema, path }] of around.entries()) {
      const section = sections.find((each) => Object.hasOwn(schema[each] ?? {}, name));
      if (section === undefined) continue;
      const nested = { schema: (schema[section] as Definitions)[name] as Schema, path: [...path, section, name] };
      const place = JSON.stringify(nested.path);
      if (!keys.has(place)) {
        let key = `${path[0]}-${name}`.replace(/[^A-Za-z0-9]+/g, '-');
        while (waiting.has(key) || Object.hasOwn(root, key)) key += '-';
        keys.set(place, key);
        waiting.set(key, [nested, ...around.slice(at)]);
      }
      return keys.get(place);
    }
    return undefined;
  }

  function lifted(here: Placed, outside: readonly Placed[]): Schema {
    if (typeof here.schema !== 'object') return here.schema;
    const around = [here, ...outside];
    const { $defs: _defs, definitions: _definitions, ...own } = here.schema;
    const name = own.$ref === undefined ? undefined : targetOf(own.$ref);
    const key = name === undefined || Object.hasOwn(root, name) ? undefined : nearest(name, around);
    return mapChildren({ ...own, ...(key !== undefined && refTo(key)) }, (child, step) =>
      lifted({ schema: child as Schema, path: [...here.path, ...(step as readonly string[])] }, around),
    );
  }

  const placed = new Map<string, Placed>();
  // Lifting one definition may add more, which this loop then reaches.
  for (const [key, [here, ...outside]] of waiting) placed.set(key, { schema: lifted(here, outside), path: here.path });
  return placed;
}
