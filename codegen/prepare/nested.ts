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
  const [, name, ...nested] = stepsIn(ref);
  return nested.length === 0 ? name : undefined;
}

/** The steps of `#/$defs/<name>/$defs/<name>…`, or none for any other reference. */
function stepsIn(ref: string): string[] {
  if (!/^#(\/(\$defs|definitions)\/[^/]*)+$/.test(ref)) return [];
  try {
    return fromPointer(decodeURIComponent(ref.slice(1)));
  } catch {
    return [];
  }
}

/**
 * The `given` definitions, followed by each nested definition that they refer to as `#/$defs/<name>`, as happens when a
 * schema is pasted into a bundle. Such a name means the definition in `root`, or else the nearest enclosing one.
 * A reference may also give the whole path.
 */
export function withNested(given: Definitions, root: Definitions): Map<string, Placed> {
  /** Each definition with the schemas around it, innermost first. */
  const waiting = new Map<string, readonly [Placed, ...Placed[]]>(
    Object.entries(given).map(([name, schema]) => [name, [{ schema, path: [name] }]]),
  );
  const keys = new Map<string, string>();

  /** Lifts the definition that the first of `around` has under that section and name, if any, and gives its key. */
  function lift(around: readonly Placed[], section: string, name: string): string | undefined {
    const [{ schema, path }] = around as [Placed];
    if (!Object.hasOwn(schema[section] ?? {}, name)) return undefined;
    const nested = { schema: (schema[section] as Definitions)[name] as Schema, path: [...path, section, name] };
    const place = JSON.stringify(nested.path);
    if (!keys.has(place)) {
      let key = `${path[0]}-${name}`.replace(/[^A-Za-z0-9]+/g, '-');
      while (waiting.has(key) || Object.hasOwn(root, key)) key += '-';
      keys.set(place, key);
      waiting.set(key, [nested, ...around]);
    }
    return keys.get(place);
  }

  function nearest(name: string, around: readonly Placed[]): string | undefined {
    for (const at of around.keys()) {
      for (const section of sections) {
        const key = lift(around.slice(at), section, name);
        if (key !== undefined) return key;
      }
    }
    return undefined;
  }

  function nestedAt(ref: string, around: readonly Placed[]): string | undefined {
    const [, first, ...inner] = stepsIn(ref);
    if (first === undefined) return undefined;
    if (!Object.hasOwn(root, first)) return inner.length === 0 ? nearest(first, around) : undefined;
    let holders: readonly Placed[] = [{ schema: root[first] as Schema, path: [first] }];
    let key: string | undefined;
    for (let at = 0; at < inner.length; at += 2) {
      key = lift(holders, `${inner[at]}`, `${inner[at + 1]}`);
      if (key === undefined) return undefined;
      holders = waiting.get(key) ?? [];
    }
    return key;
  }

  function lifted(here: Placed, outside: readonly Placed[]): Schema {
    if (typeof here.schema !== 'object') return here.schema;
    const around = [here, ...outside];
    const { $defs: _defs, definitions: _definitions, ...own } = here.schema;
    const key = nestedAt(own.$ref ?? '', around);
    return mapChildren({ ...own, ...(key !== undefined && refTo(key)) }, (child, step) =>
      lifted({ schema: child as Schema, path: [...here.path, ...(step as readonly string[])] }, around),
    );
  }

  const placed = new Map<string, Placed>();
  // Lifting one definition may add more, which this loop then reaches.
  for (const [key, [here, ...outside]] of waiting) placed.set(key, { schema: lifted(here, outside), path: here.path });
  return placed;
}
