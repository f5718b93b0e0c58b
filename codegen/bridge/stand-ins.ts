import type { Gaps, Supply } from '../../src/protocol/gaps.js';
import { isRecord, own } from '../../src/protocol/json.js';
import { type Overlay, suppliedFor } from '../overlay.js';
import { Faults } from '../problems.js';
import { type Definitions, propertiesOf, resolve, type Schema } from '../schema.js';
import { admits, alternativesOf, jsonTypeOf, jsonTypesOf, type Placed, requiredOf, valuesOf } from './shapes.js';

/** A member that needs a value. `holders` are the names by which the overlay may refer to the type that has it. */
interface Wanted {
  readonly member: string;
  readonly holders: readonly string[];
  readonly schema: Schema;
  readonly definitions: Definitions;
}

/** Finds the values that the overlay gives to stand in for others, and gathers the lines that it still needs. */
export class StandIns {
  readonly #overlay: Pick<Overlay, 'supplied' | 'substitutes'>;
  /** By the member's name: why it needs a value, and an example of its line for each type that has it. */
  readonly #unsupplied = new Map<string, { reason: string; examples: Map<string, string> }>();
  readonly #advice = new Map<string, string>();

  constructor(overlay: Pick<Overlay, 'supplied' | 'substitutes'>) {
    this.#overlay = overlay;
  }

  /** What the overlay says of a member, if anything. */
  lineFor({ member, holders }: Pick<Wanted, 'member' | 'holders'>): Omit<Supply, 'member'> | undefined {
    return suppliedFor(this.#overlay, holders, member);
  }

  /**
   * The value to supply for a required member. If the overlay has none, records that for `assertComplete`. Constants,
   * `_meta` and `resultType` need no line in the overlay.
   * @param metaKeys The keys of the source object's `_meta`, used to suggest that the member has moved out of it.
   */
  supply(wanted: Wanted, reason: string, metaKeys: readonly string[]): Supply | undefined {
    const { member, holders, definitions } = wanted;
    const schema = resolve(wanted.schema, definitions);
    const line = this.lineFor(wanted);
    if (line && 'value' in line && !fits(line.value, schema, definitions)) {
      const key = `${holders[0]}.${member}`;
      this.#advice.set(key, `${key} cannot be ${JSON.stringify(line.value)}. Correct it under \`supplied\`.`);
    }
    if (line) return { member, ...line };
    if ('const' in schema) return { member, value: schema.const };
    if (member === '_meta') return { member, value: {} };
    if (member === 'resultType') return { member, value: 'complete' };
    const moved = metaKeys.find((key) => key.split('/').at(-1) === member);
    if (moved !== undefined) {
      const line = `${JSON.stringify(`${holders[0]}._meta.${moved}`)}: ${JSON.stringify(member)}`;
      this.#advice.set(line, `If ${member} has moved out of \`_meta\`, add ${line} under \`moved\`.`);
    }
    const entry = this.#unsupplied.get(member) ?? { reason, examples: new Map<string, string>() };
    this.#unsupplied.set(member, entry);
    entry.examples.set(`${holders[0]}`, `value: ${JSON.stringify(exampleOf(schema, definitions))}`);
    return undefined;
  }

  /**
   * Decides what to send for an enum value that is not in `taken`: `[[value, substitute]]` replaces it, `[[value]]`
   * leaves it out, and `[]` lets the message be refused.
   * @param reason The side that lacks the value, for the error message. Set only if the value cannot be left out.
   */
  substitute(
    value: unknown,
    taken: readonly unknown[],
    places: readonly string[],
    reason: string | undefined,
  ): NonNullable<Gaps['substitutes']> {
    const given = (of: unknown): unknown =>
      places
        .map((place) => own(own(this.#overlay.substitutes, place) ?? {}, `${of}`))
        .find((each) => each !== undefined);
    // The revision may lack the substitute too, so substitutes are followed until one is accepted.
    const tried = new Set([value]);
    let substitute = given(value);
    while (substitute !== undefined && substitute !== null && !tried.has(substitute)) {
      if (taken.includes(substitute)) return [[value, substitute]];
      tried.add(substitute);
      substitute = given(substitute);
    }
    if (substitute === null) return [];
    if (reason === undefined) return [[value]];
    const [place, text] = [places[0], JSON.stringify(value)];
    const line = `${JSON.stringify(place)}: { ${JSON.stringify(`${value}`)}: null }`;
    this.#advice.set(
      `${place} ${text}`,
      `${reason} has no ${text} in ${place}. Under \`substitutes\`, add ${line} to refuse such messages, or give the nearest of ${JSON.stringify(taken)}.`,
    );
    return [];
  }

  /** Stops generation if the overlay lacks a line, and names every one. */
  assertComplete(): void {
    const unsupplied = [...this.#unsupplied].flatMap(([member, { reason, examples }]) => {
      const isOneLine = examples.size > 1 && new Set(examples.values()).size === 1;
      return [...examples].slice(0, isOneLine ? 1 : undefined).map(([holder, example]) => {
        const line = `${JSON.stringify(`${isOneLine ? '*' : holder}.${member}`)}: { ${example} }`;
        const holders = isOneLine ? [...examples.keys()].join(', ') : holder;
        return `${reason} ${member} in ${holders}. Under \`supplied\`, add ${line} with the one value that every message without it will get, or with no value to refuse such messages.`;
      });
    });
    const advice = [...unsupplied, ...this.#advice.values()];
    if (advice.length > 0) throw new Faults('schema/overlay.ts cannot bridge the revisions yet.', ...advice);
  }
}

const emptyValues: Readonly<Record<string, unknown>> = {
  string: '',
  number: 0,
  integer: 0,
  boolean: false,
  array: [],
  object: {},
};

/** The emptiest value that `fits` accepts. */
function exampleOf(given: Schema, definitions: Definitions, within: readonly Schema[] = []): unknown {
  const schema = resolve(given, definitions);
  if (within.includes(schema)) return null;
  const inner = (part: Schema = {}): unknown => exampleOf(part, definitions, [...within, schema]);
  if (schema.anyOf && !schema.type) return inner(schema.anyOf[0]);
  const [members, required] = [propertiesOf(schema, definitions), requiredOf(schema, definitions)];
  if (required.length > 0) return Object.fromEntries(required.map((name) => [name, inner(members[name])]));
  return valuesOf(schema)?.[0] ?? emptyValues[jsonTypesOf(schema, definitions)?.[0] ?? 'null'] ?? null;
}

function fits(value: unknown, schema: Schema, definitions: Definitions): boolean {
  const types = jsonTypesOf(schema, definitions);
  const isOfType = !types || admits(types, Number.isInteger(value) ? 'integer' : jsonTypeOf(value));
  const isWhole = ({ schema: option }: Placed): boolean =>
    !isRecord(value) || requiredOf(option, definitions).every((name) => name in value);
  return (
    isOfType &&
    (valuesOf(schema)?.includes(value) ?? true) &&
    alternativesOf([{ schema, place: '' }], definitions).some(isWhole)
  );
}
