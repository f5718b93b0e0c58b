import { isRecord, type JsonRecord, own } from '../../protocol/json.js';
import { DanglingReference, type Document, isReference } from '../document/document.js';
import { isSet } from '../document/literals.js';
import { isNames } from './assertions.js';

const largestFamily = 1_000;

export const isClosed = ({ additionalProperties }: JsonRecord): boolean => additionalProperties === false;

/** Answers questions about a schema of the document, taking its `$ref` and `allOf` into account. */
export class Lineage {
  readonly #document: Document;
  /** The schemas in whose kin no reference leads nowhere. Many members may share one large union. */
  readonly #whole = new Set<JsonRecord>();
  #heirs: Map<JsonRecord, Map<JsonRecord, string>> | undefined;

  constructor(document: Document) {
    this.#document = document;
  }

  /** The schema, and all that it takes in through `$ref` and `allOf`. */
  family(schema: unknown): JsonRecord[] {
    if (!isRecord(schema)) return [];
    if (schema.$ref === undefined && schema.allOf === undefined) return [schema];
    const family = new Set([schema]);
    for (const member of family) {
      if (family.size > largestFamily) throw new Error(`a schema combines over ${largestFamily} others`);
      const target = isReference(member) ? this.#document.target(member.$ref, member) : undefined;
      for (const part of [target, ...this.#document.list(member.allOf)]) if (isRecord(part)) family.add(part);
    }
    return [...family];
  }

  /**
   * The schema's family, and the families of every union branch in it: all that may describe the same value.
   * @param skipped Unions whose branches are not wanted.
   */
  kin(schema: JsonRecord, skipped?: ReadonlySet<JsonRecord>): JsonRecord[] {
    const kin = new Set(this.family(schema));
    for (const union of kin) {
      if (skipped?.has(union)) continue;
      const branches = [...this.#document.list(union.oneOf), ...this.#document.list(union.anyOf)];
      for (const member of branches.flatMap((branch) => this.family(branch))) kin.add(member);
    }
    return [...kin];
  }

  /** The reference that leads nowhere, if one is among the schema's kin. */
  gapIn(schema: unknown): DanglingReference | undefined {
    try {
      if (isRecord(schema)) for (const each of this.kin(schema, this.#whole)) this.#whole.add(each);
      return undefined;
    } catch (cause) {
      if (cause instanceof DanglingReference) return cause;
      throw cause;
    }
  }

  /** A member's family, or the member alone if part of that is missing. */
  #knownOf(member: unknown): JsonRecord[] {
    try {
      return this.family(member);
    } catch (cause) {
      if (cause instanceof DanglingReference) return [member as JsonRecord];
      throw cause;
    }
  }

  /** The members that it describes. A name comes once for each schema of the family that has it. */
  members(schema: unknown): [name: string, schema: unknown][] {
    return this.family(schema).flatMap(({ properties }) => Object.entries(this.#document.record(properties)));
  }

  required(schema: unknown): string[] {
    return this.family(schema).flatMap(({ required }) => (isNames(required) ? required : []));
  }

  /**
   * Whether a closed part of it would refuse a member that another part describes. Generators write inheritance so, and
   * their servers take the members of all parts.
   */
  refusesOwnMember(schema: unknown): boolean {
    const closed = this.family(schema).filter(isClosed);
    const count = closed.length > 0 ? new Set(this.members(schema).map(([name]) => name)).size : 0;
    return closed.some(({ properties }) => Object.keys(this.#document.record(properties)).length < count);
  }

  /** The members that it marks as `readOnly`, or as `writeOnly`. */
  marked(schema: unknown, mark: string): string[] {
    const isMarked = (member: unknown): boolean => this.#knownOf(member).some((each) => isSet(each[mark]));
    return this.members(schema).flatMap(([name, member]) => (isMarked(member) ? [name] : []));
  }

  /** The values that the schema's `const` and `enum` keywords allow for one member, if it has any. */
  choices(schema: unknown, name: string): unknown[] | undefined {
    const lists = this.family(schema)
      .flatMap(({ properties }) => this.#knownOf(own(this.#document.record(properties), name)))
      .map((member) => (member.const === undefined ? member.enum : [member.const]))
      .filter(Array.isArray);
    return lists[0]?.filter((choice) => lists.every((list) => list.includes(choice)));
  }

  /** The named schemas that inherit from `parent`, which has a discriminator, and `parent` itself, with their names. */
  heirs(parent: JsonRecord): ReadonlyMap<JsonRecord, string> {
    this.#heirs ??= this.#findHeirs();
    return this.#heirs.get(parent) ?? new Map();
  }

  #findHeirs(): Map<JsonRecord, Map<JsonRecord, string>> {
    const heirs = new Map<JsonRecord, Map<JsonRecord, string>>();
    for (const [name, written] of Object.entries(this.#document.schemas)) {
      try {
        const schema = this.#document.follow(written) as JsonRecord;
        for (const parent of this.family(schema).filter(({ discriminator }) => discriminator)) {
          const known = heirs.get(parent) ?? new Map<JsonRecord, string>();
          if (schema === written || !known.has(schema)) heirs.set(parent, known.set(schema, name));
        }
      } catch {
        // A broken schema is left out here, so that it fails only the operations that use it.
      }
    }
    return heirs;
  }
}
