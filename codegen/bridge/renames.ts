import { type Definitions, mapValues, refName, refTo, resolve, rewrite, type Schema } from '../schema.js';

/**
 * Maps each definition that `newer` renamed to its older name. A name found only in `newer` is paired with one found
 * only in `older` if both are used in the same place, are the message or result of the same method, or have the same
 * tag in a union.
 */
export function findRenames(newer: Definitions, older: Definitions): Map<string, string> {
  const renames = new Map<string, string>();

  function pairNames(next: string | undefined, previous: string | undefined): void {
    if (next === undefined || previous === undefined || next in older || previous in newer) return;
    const [after, before] = [newer[next], older[previous]];
    if (!after || !before || renames.has(next) || [...renames.values()].includes(previous)) return;
    if (tagOf(after) !== tagOf(before)) return;
    renames.set(next, previous);
    pair(after, before);
  }

  function pair(next: Schema | boolean | undefined, previous: Schema | boolean | undefined): void {
    if (typeof next !== 'object' || typeof previous !== 'object') return;
    pairNames(refName(next), refName(previous));
    for (const [name, member] of Object.entries(next.properties ?? {})) pair(member, previous.properties?.[name]);
    pair(next.items, previous.items);
    pair(next.additionalProperties, previous.additionalProperties);
    for (const option of next.anyOf ?? []) {
      const sign = signOf(resolve(option, newer));
      for (const other of previous.anyOf ?? []) if (signOf(resolve(other, older)) === sign) pair(option, other);
    }
  }

  for (const [name, definition] of Object.entries(newer)) {
    pair(definition, older[name]);
    const method = definition.properties?.method?.const;
    if (method === undefined) continue;
    for (const other of Object.keys(older).filter((each) => older[each]?.properties?.method?.const === method)) {
      pairNames(name, other);
      pairNames(resultNameOf(name), resultNameOf(other));
    }
  }
  return renames;
}

const tagOf = ({ properties }: Schema): unknown => properties?.method?.const ?? properties?.type?.const;

/** What an alternative of a union is known by: its tag, or else the members that it requires. */
const signOf = (schema: Schema): unknown => tagOf(schema) ?? `${schema.type} ${schema.required?.toSorted()}`;

/** Upstream writes a union of one message as a copy of that message, so a new method in these is not a new type. */
const messageUnion = /^(Client|Server|Input)(Request|Notification)$/;

/**
 * A definition that keeps its name but changes its method or `type` is a different type, and the model needs both. This
 * renames the newer one, as in `ListToolsV2Request`, and gives its result a matching name.
 */
export function withRetaggedApart(newer: Definitions, older: Definitions): Definitions {
  const names = new Map<string, string>();
  const results: Definitions = {};
  for (const [name, definition] of Object.entries(newer)) {
    const [tag, before] = [tagOf(definition), tagOf(older[name] ?? {})];
    if (tag === undefined || before === undefined || tag === before || messageUnion.test(name)) continue;
    const numbered = (count: number): string => name.replace(/(Request|Notification)?$/, `V${count}$1`);
    const isTaken = (other: string): boolean => other in newer || (other in older && tagOf(older[other] ?? {}) !== tag);
    let count = 2;
    while (isTaken(numbered(count))) count++;
    names.set(name, numbered(count));
    const result = resultNameOf(name);
    if (result !== name && result in newer) results[resultNameOf(numbered(count))] = refTo(result);
  }
  const moved = Object.entries(newer).map(([name, definition]) => [
    names.get(name) ?? name,
    rewrite(definition, (schema) => {
      const target = names.get(refName(schema) ?? '');
      return target === undefined ? schema : { ...schema, ...refTo(target) };
    }),
  ]);
  return { ...Object.fromEntries(moved), ...results };
}

const resultNameOf = (request: string): string => request.replace(/Request$/, 'Result');

/** The definitions under their older names. Each newer name stays, as a reference. */
export function withOlderNames(definitions: Definitions, renames: ReadonlyMap<string, string>): Definitions {
  const renamed = mapValues(definitions, (definition) =>
    rewrite(definition, (schema) => {
      const older = renames.get(refName(schema) ?? '');
      return older === undefined || older in definitions ? schema : { ...schema, ...refTo(older) };
    }),
  );
  for (const [name, older] of renames) {
    const definition = renamed[name];
    if (definition && !(older in definitions)) Object.assign(renamed, { [older]: definition, [name]: refTo(older) });
  }
  return renamed;
}
