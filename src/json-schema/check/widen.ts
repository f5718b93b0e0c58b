import { childrenOf, type Linked, nothing, type Part } from '../link.js';

export interface Leniency {
  /** With `false`, `pattern` and `patternProperties` are not run: their author could hold the event loop with them. */
  readonly patterns?: boolean | undefined;
  /** Admits members that a closed object does not name, as a reader must if the writer may add some. */
  readonly open?: boolean | undefined;
}

/** Keywords under which a looser subschema, as in `not`, could make the whole schema refuse a valid value. */
const contrary = [
  'oneOf',
  'not',
  'if',
  'then',
  'else',
  'maxContains',
  'unevaluatedItems',
  'unevaluatedProperties',
] as const;

/** Drops keywords from a schema. That only ever widens what it accepts, so no valid value is refused as a result. */
export function widen({ parts }: Linked, { patterns = true, open = false }: Leniency): void {
  const widened = new Set<Part>();
  function drop(part: Part, keyword: keyof Part): void {
    if (part[keyword] !== undefined) widened.add(part);
    delete part[keyword];
  }
  for (const part of parts.keys()) {
    // Without its patterns, an object cannot tell which members are additional.
    if (!patterns && part.patternProperties) drop(part, 'additionalProperties');
    if (!patterns) for (const keyword of ['pattern', 'patternProperties'] as const) drop(part, keyword);
    for (const keyword of ['additionalProperties', 'unevaluatedProperties'] as const)
      if (open && part[keyword] === nothing) drop(part, keyword);
  }
  if (widened.size === 0) return;

  const parents = new Map<Part, Part[]>();
  for (const part of parts.keys())
    for (const child of childrenOf(part)) if (!parents.get(child)?.push(part)) parents.set(child, [part]);
  for (const part of widened) {
    for (const parent of parents.get(part) ?? []) widened.add(parent);
    if (part.oneOf && part.anyOf) part.allOf = [...(part.allOf ?? []), { anyOf: part.oneOf }];
    else if (part.oneOf) part.anyOf = part.oneOf;
    for (const keyword of contrary) delete part[keyword];
  }
}
