import { isRecord, type JsonRecord, own } from '../../protocol/json.js';
import { type Document, isReference } from '../document/document.js';
import type { Lineage } from './lineage.js';

export interface Branch {
  readonly schema: unknown;
  /** The discriminator values that select this branch. With none, any value that fits its schema selects it. */
  readonly tags: readonly unknown[];
}

export interface Discriminated {
  /** The member whose value chooses a branch. */
  readonly member: string;
  readonly branches: readonly Branch[];
  /** The keyword that lists the branches, or `undefined` if they are the schema itself and its heirs. */
  readonly keyword: 'oneOf' | 'anyOf' | undefined;
}

/** Reads the alternatives that a written schema offers. */
export class Unions {
  readonly #document: Document;
  readonly #lineage: Lineage;
  readonly #discriminated = new Map<JsonRecord, Discriminated | undefined>();

  constructor(document: Document, lineage: Lineage) {
    this.#document = document;
    this.#lineage = lineage;
  }

  /** The unions that a schema both inherits from and is a branch of, as `Cat` is of `Pet`. They offer it no choice. */
  settledBy(schema: JsonRecord): JsonRecord[] {
    const family = this.#lineage.family(schema);
    return family.slice(1).filter((union) => {
      const branches = this.discriminated(union)?.branches.map((branch) => branch.schema) ?? this.#listed(union);
      const targets = branches.map((branch) => this.#document.follow(branch));
      return targets.some((target) => target !== union && family.includes(target as JsonRecord));
    });
  }

  discriminated(schema: JsonRecord): Discriminated | undefined {
    if (!schema.discriminator) return undefined;
    if (!this.#discriminated.has(schema)) this.#discriminated.set(schema, this.#discriminate(schema));
    return this.#discriminated.get(schema);
  }

  #listed({ oneOf, anyOf }: JsonRecord): unknown[] {
    return this.#document.list(oneOf ?? anyOf);
  }

  #discriminate(schema: JsonRecord): Discriminated | undefined {
    const { discriminator } = schema;
    const member = isRecord(discriminator) ? discriminator.propertyName : discriminator;
    if (typeof member !== 'string') return undefined;
    const mapped = isRecord(discriminator) ? this.#mapping(discriminator) : new Map<unknown, string[]>();
    const branchOf = (branch: unknown, name: string | undefined): Branch => {
      const target = this.#document.follow(branch);
      const { 'x-discriminator-value': value, 'x-ms-discriminator-value': azure } = isRecord(target) ? target : {};
      const implied = this.#document.text(value ?? azure) ?? name;
      const tags = mapped.get(target) ?? (implied === undefined ? [] : [implied]);
      // If the branch has its own `const` or `enum` for the member, tags that it does not allow are dropped.
      const choices = this.#lineage.choices(branch, member);
      return { schema: branch, tags: choices?.filter((choice) => tags.includes(String(choice))) ?? tags };
    };
    const listed = this.#listed(schema);
    if (listed.length > 0) {
      // If no schema declares the member, the discriminator is a mistake, and schema names are not used as its values.
      const isDeclared = [schema, ...listed].some((each) =>
        this.#lineage.members(each).some(([name]) => name === member),
      );
      const branches = listed.map((branch) =>
        branchOf(branch, isDeclared && isReference(branch) ? nameIn(branch.$ref) : undefined),
      );
      return { member, branches, keyword: schema.oneOf ? 'oneOf' : 'anyOf' };
    }
    const names = this.#lineage.heirs(schema);
    const heirs = [...new Set([...names.keys(), ...mapped.keys()])].filter((heir) => heir !== schema);
    if (heirs.length === 0) return undefined;
    const branches = heirs.map((heir) => branchOf(heir, names.get(heir as JsonRecord)));
    const claimed = new Set(branches.flatMap(({ tags }) => tags));
    const left = this.#lineage.choices(schema, member) ?? branchOf(schema, names.get(schema)).tags;
    const tags = left.filter((tag) => !claimed.has(tag));
    return { member, branches: tags.length > 0 ? [...branches, { schema, tags }] : branches, keyword: undefined };
  }

  /** The values that a discriminator's `mapping` gives to each schema. */
  #mapping(discriminator: JsonRecord): Map<unknown, string[]> {
    const mapped = new Map<unknown, string[]>();
    for (const [tag, place] of Object.entries(this.#document.record(discriminator.mapping))) {
      try {
        const named = own(this.#document.schemas, String(place));
        const target = this.#document.follow(named ?? this.#document.target(String(place), discriminator));
        mapped.set(target, [...(mapped.get(target) ?? []), tag]);
      } catch {
        // A mapping that leads nowhere chooses no branch, and leaves the others usable.
      }
    }
    return mapped;
  }
}

/** The last name in a reference: that of a schema, or of a file without its extension. */
export function nameIn(reference: string): string {
  return reference.slice(reference.lastIndexOf('/') + 1).replace(/\.(json|ya?ml)#?$/, '');
}
