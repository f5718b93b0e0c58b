import { isDeepStrictEqual } from 'node:util';
import type { Move, Supply } from '../../src/protocol/gaps.js';
import { own } from '../../src/protocol/json.js';
import type { Overlay } from '../overlay.js';
import { Faults, GenerateError } from '../problems.js';
import { type Definitions, mapValues, propertiesOf, resolve, rewrite, type Schema } from '../schema.js';
import { memberAt, requiredOf } from './shapes.js';

/*
 * The model keeps each member in the place where it first appeared, so code has only one place to read or edit. Before
 * a later revision is compared with the model, its moved members are put back there. At run time, moving them is the
 * last step in translating an outgoing message, and the first for an incoming one.
 */

type Path = readonly string[];

const movesKeyword = 'x-moves';
const holdersKeyword = 'x-holders';

/** These members identify or route a message. They are read before it is translated, so they cannot move. */
const readFirst = /^(_meta|resultType|inputRequests|method|type|mode|requestId|.*\/(protocolVersion|subscriptionId))$/;

/** The moves that were undone in a definition, from the model's place to the revision's. */
export const movesOf = (schema: Schema): Move[] => (schema[movesKeyword] as Move[] | undefined) ?? [];

/**
 * The wrapper objects that held nothing but moved members, and so are not in the model. A required wrapper comes with
 * the empty value to send for it.
 */
export const holdersOf = (schema: Schema): Supply[] => (schema[holdersKeyword] as Supply[] | undefined) ?? [];

export const withoutMoves = (definitions: Definitions): Definitions =>
  mapValues(definitions, (given) => rewrite(given, ({ [movesKeyword]: _, [holdersKeyword]: __, ...schema }) => schema));

/** The overlay's `moved` lines, which must each apply to some revision. */
export class Moves {
  readonly #lines: readonly { readonly key: string; readonly place: string }[];
  readonly #used = new Set<object>();
  /** The lines that cannot apply, because earlier revisions already have another member at the new place. */
  readonly #taken = new Set<object>();

  constructor(moved: Overlay['moved']) {
    this.#lines = Object.entries(moved).flatMap(([key, places]) => [places].flat().map((place) => ({ key, place })));
  }

  /**
   * A revision's definitions, with each moved member where the model has it.
   * @param renames The model's name for each type that earlier revisions have renamed.
   */
  undo(definitions: Definitions, model: Definitions, renames: ReadonlyMap<string, string>): Definitions {
    return mapValues(definitions, (given, name) => {
      const modelName = renames.get(name) ?? name;
      const before = own(model, modelName) ?? {};
      let schema = given;
      for (const line of given.properties ? this.#lines : []) {
        const [type = '', ...rest] = line.key.split('.');
        if (![name, modelName, '*'].includes(type)) continue;
        const from = pathIn(before, rest.join('.'), model) ??
          pathIn(given, rest.join('.'), definitions) ?? [rest.join('.')];
        const to = pathIn(given, line.place, definitions);
        if (!to || movesOf(schema).some((move) => `${move.from}` === `${from}`)) continue;
        const [older, newer] = [memberAt(before, from, model), memberAt(given, to, definitions)];
        const keeps = memberAt(given, from, definitions) !== undefined;
        if (memberAt(before, to, model)) {
          if (older && !keeps) this.#taken.add(line);
          continue;
        }
        // If the schema does not declare the new place, as with a `_meta` key, the only sign of the move is that the
        // old member is gone.
        const hasMoved = newer ? older || from.length > 1 || type === '*' || !own(model, modelName) : older && !keeps;
        if (!hasMoved) continue;
        if (readFirst.test(`${from.at(-1)}`)) {
          throw new GenerateError(
            `${line.key} is read before a message is translated. No overlay line bridges its move.`,
          );
        }
        this.#used.add(line);
        const isRequired = newer !== undefined && isRequiredAt(given, to, definitions);
        const emptied = without(schema, to, definitions, before, model);
        const isDeclared = older !== undefined || from.length === 1;
        const restored =
          keeps || !isDeclared ? emptied : having(emptied, from, newer ?? older ?? {}, isRequired, definitions);
        const anyOf = restored.anyOf?.map((each) => (isDeepStrictEqual(each, requiring(to)) ? requiring(from) : each));
        schema = {
          ...restored,
          ...(anyOf && { anyOf }),
          [movesKeyword]: [...movesOf(schema), { from, to, ...(keeps && { keeps }) }],
        };
      }
      return schema;
    });
  }

  assertAllUsed(): void {
    const faults = this.#lines
      .filter((line) => !this.#used.has(line))
      .map((line) =>
        this.#taken.has(line)
          ? `${line.key} cannot move to ${line.place}, which earlier revisions have too. In schema/overlay.ts, put it under \`dropped\` instead.`
          : `No revision moves ${line.key} to ${line.place}. Correct it under \`moved\` in schema/overlay.ts.`,
      );
    if (faults.length > 0) throw new Faults(...faults);
  }
}

/**
 * Splits a dotted path such as `_meta.com.example/key` into member names, or gives `undefined` if the schema lacks it.
 * The last name need not be declared if it is nested and has a `/`.
 */
export function pathIn(schema: Schema, text: string, definitions: Definitions, isInside = false): Path | undefined {
  const members = propertiesOf(schema, definitions);
  if (Object.hasOwn(members, text)) return [text];
  const [name, object] = Object.entries(members).find(([each]) => text.startsWith(`${each}.`)) ?? [];
  const rest = name && object && pathIn(object, text.slice(name.length + 1), definitions, true);
  if (rest) return [name, ...rest];
  return isInside && text.includes('/') ? [text] : undefined;
}

/** The schema that asks only that an object has a member at a path. */
export function requiring([name = '', ...rest]: Path): Schema {
  return { required: [name], ...(rest.length > 0 && { properties: { [name]: requiring(rest) } }) };
}

function isRequiredAt(schema: Schema, [name = '', ...rest]: Path, definitions: Definitions): boolean {
  if (!requiredOf(schema, definitions).includes(name)) return false;
  return rest.length === 0 || isRequiredAt(memberAt(schema, [name], definitions) ?? {}, rest, definitions);
}

/** Removes the member at `path`, and any wrapper object on that path that is new and is left empty. */
function without(given: Schema, path: Path, definitions: Definitions, before: Schema, model: Definitions): Schema {
  if (!memberAt(given, path, definitions)) return given;
  const [name = '', ...rest] = path;
  const schema = resolve(given, definitions);
  const { [name]: member = {}, ...others } = schema.properties ?? {};
  const older = memberAt(before, [name], model);
  const inner = rest.length > 0 ? without(member, rest, definitions, older ?? {}, model) : {};
  if (rest.length > 0 && (older || Object.keys(inner.properties ?? {}).length > 0)) {
    return { ...schema, properties: { ...schema.properties, [name]: inner } };
  }
  const required = schema.required?.filter((each) => each !== name);
  const emptied = { ...schema, properties: others, ...(required && { required }) };
  if (rest.length === 0) return emptied;
  const empty = Object.fromEntries(holdersOf(inner).flatMap(({ member, value }) => (value ? [[member, value]] : [])));
  const holder = { member: name, ...(schema.required?.includes(name) && { value: empty }) };
  return { ...emptied, [holdersKeyword]: [...holdersOf(schema), holder] };
}

function having(given: Schema, path: Path, member: Schema, isRequired: boolean, definitions: Definitions): Schema {
  const [name = '', ...rest] = path;
  const schema = resolve(given, definitions);
  const holder = schema.properties?.[name] ?? { type: 'object' };
  const inner = rest.length > 0 ? having(holder, rest, member, isRequired, definitions) : member;
  const required = isRequired && { required: [...new Set(schema.required).add(name)] };
  return { ...schema, properties: { ...schema.properties, [name]: inner }, ...required };
}
