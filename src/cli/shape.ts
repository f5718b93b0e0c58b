import { follow, fragmentOf, fromPointer } from '../json-schema/pointer.js';
import { isRecord, type JsonRecord, valueAt } from '../protocol/json.js';

/** How many parts of one schema are read. */
const mostParts = 1_000;
/** The keywords that may narrow the `type` beside them to some choices. */
const narrowing = ['enum', 'const', 'anyOf', 'oneOf', 'allOf', '$ref'];

/** What a JSON Schema says that a value may be, seen through unions and local references. It validates nothing. */
export class Shape {
  readonly #root: unknown;
  readonly #parts = new Set<JsonRecord>();

  static of(schema: unknown): Shape {
    return new Shape([schema], schema);
  }

  private constructor(schemas: readonly unknown[], root: unknown) {
    this.#root = root;
    const add = (schema: unknown): unknown =>
      isRecord(schema) && this.#parts.size < mostParts && this.#parts.add(schema);
    schemas.forEach(add);
    // A set's iterator also visits what is added on the way.
    for (const { anyOf, oneOf, allOf, $ref } of this.#parts) {
      [anyOf, oneOf, allOf].flat().forEach(add);
      if (typeof $ref === 'string' && /^#(\/|$)/.test($ref)) add(follow(root, fromPointer(fragmentOf($ref))));
    }
  }

  /** Empty if it names none. */
  get types(): string[] {
    const named = this.#all('type').flat().filter(isText);
    return [...new Set(named.length > 0 ? named : this.choices.map(typeOf))];
  }

  get choices(): unknown[] {
    return [...this.#all('enum').flat(), ...this.#all('const')];
  }

  get items(): Shape {
    return new Shape([...this.#all('prefixItems'), ...this.#all('items')].flat(), this.#root);
  }

  /** Draft 7 writes a tuple's places as `items`, and 2020-12 as `prefixItems`. */
  itemAt(index: number): Shape {
    const placeIn = ({ prefixItems, items }: JsonRecord): unknown =>
      [prefixItems, items].find(Array.isArray)?.[index] ?? items;
    return new Shape([...this.#parts].map(placeIn), this.#root);
  }

  get keys(): string[] {
    return [...new Set(this.#all('properties').filter(isRecord).flatMap(Object.keys))];
  }

  /** Whether it takes keys beyond `keys`: because it says so, or because it says nothing of keys at all. */
  get isOpen(): boolean {
    const others = this.#all('additionalProperties');
    const isSilent = others.length === 0 && this.#all('properties').length === 0;
    return isSilent || others.some(Boolean) || this.#all('patternProperties').length > 0;
  }

  member(key: string): Shape {
    const named = this.#all('properties').flatMap((properties) => valueAt(properties, [key]) ?? []);
    return new Shape(named.length > 0 ? named : this.#all('additionalProperties'), this.#root);
  }

  /** Whether every object has `key`: the outermost schema says so, or each part that lists members does. */
  requires(key: string): boolean {
    const says = ({ required }: JsonRecord = {}): boolean => Array.isArray(required) && required.includes(key);
    const [outermost] = this.#parts;
    const objects = [...this.#parts].filter(({ properties }) => properties);
    return says(outermost) || (objects.length > 0 && objects.every(says));
  }

  /** A keyword's value in the outermost part that has it. */
  keyword(name: 'title' | 'description' | 'default' | 'format'): unknown {
    return this.#all(name)[0];
  }

  /** Such as `string`, `integer[]` or `"oak" | "ash"`. */
  describe(withItems = true): string {
    const choices = this.choices.map((choice) => JSON.stringify(choice));
    const types = choices.length > 0 ? this.#typesBesideChoices() : this.types;
    const list = (): string => this.items.describe(false).replace(/^.* \| .*$/s, '($&)');
    const named = types.map((type) => (type === 'array' && withItems ? `${list()}[]` : type));
    return [...new Set([...choices, ...named])].join(' | ') || 'any';
  }

  /** The types of a union's alternatives that list no choices. */
  #typesBesideChoices(): string[] {
    const parts = [...this.#parts];
    if (!parts.some(({ anyOf, oneOf }) => anyOf ?? oneOf)) return [];
    const free = parts.filter((part) => !narrowing.some((keyword) => keyword in part));
    return free.flatMap(({ type }) => type).filter(isText);
  }

  #all(keyword: string): unknown[] {
    return [...this.#parts].filter((part) => Object.hasOwn(part, keyword)).map((part) => part[keyword]);
  }
}

export function typeOf(value: unknown): string {
  return value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
}

function isText(value: unknown): value is string {
  return typeof value === 'string';
}
