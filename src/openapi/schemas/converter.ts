import { isRecord, type JsonRecord } from '../../protocol/json.js';
import { type Document, isReference } from '../document/document.js';
import { isSet } from '../document/literals.js';
import { assertionsOf, isNames, type Side } from './assertions.js';
import { isClosed, Lineage } from './lineage.js';
import { overlaps } from './overlap.js';
import { unicodePattern } from './patterns.js';
import { type Keywords, Shape } from './shape.js';
import { type Discriminated, nameIn, Unions } from './unions.js';
import { combiners, isIdName, orDigits, orNull, withNull } from './widen.js';

/** What a schema inherits from the one that includes it through `$ref`, `allOf` or a union. */
interface Setting {
  /** Members to leave out, because they are fixed, or another schema of the value marks them read- or write-only. */
  readonly omitted: readonly string[];
  /** Unions that offer no choice any more, as the value is known to be one of their branches. */
  readonly settled: readonly JsonRecord[];
  /** Whether the value has members that other schemas describe, which this one must not refuse. */
  readonly isOpen: boolean;
}

const mostVariants = 256;
/** What marks a member as belonging to the other side. */
const marks: Readonly<Record<Side, string>> = { request: 'readOnly', response: 'writeOnly' };
const alone: Setting = { omitted: [], settled: [], isOpen: false };
/** The keywords whose one schema describes members or items. */
const memberParts = ['items', 'additionalProperties', 'unevaluatedItems', 'unevaluatedProperties'];
/**
 * An answer's members take more than is written, which would change the verdict of a condition. So its schema has none,
 * nor the `unevaluated` keywords, which depend on them.
 */
const singleParts: Readonly<Record<Side, readonly string[]>> = {
  request: [...memberParts, 'propertyNames', 'contains', 'not', 'if', 'then', 'else'],
  response: ['items', 'additionalProperties', 'propertyNames'],
};

/** Turns a document's schemas into JSON Schema 2020-12, each one once. It never changes the document. */
export class Converter {
  readonly #document: Document;
  readonly #side: Side;
  readonly #lineage: Lineage;
  readonly #unions: Unions;
  readonly #shapes = new Map<JsonRecord, Shape>();
  readonly #variants = new Map<JsonRecord, { setting: Setting; shape: Shape }[]>();
  readonly #warn: (message: string) => void;
  readonly #warned = new Set<string>();
  /** Converts conditions, in which an id takes no digits: they would change a verdict, or be sent as text. */
  readonly #conditions: Converter;

  constructor(document: Document, side: Side, warn: (message: string) => void, isForConditions = false) {
    this.#document = document;
    this.#side = side;
    this.#warn = (message) => {
      if (!this.#warned.has(message)) warn(message);
      this.#warned.add(message);
    };
    this.#conditions = isForConditions ? this : new Converter(document, side, this.#warn, true);
    this.#lineage = new Lineage(document);
    this.#unions = new Unions(document, this.#lineage);
  }

  /** @param omitted Members to leave out of it. */
  convert(schema: unknown, omitted: readonly string[] = []): Shape {
    return this.#shape(schema, { ...alone, omitted });
  }

  #shape(written: unknown, outer: Setting = alone): Shape {
    const target = this.#document.follow(written);
    const isAlias = isReference(written) && Object.keys(written).length === 1;
    let schema = isAlias ? this.#document.target(written.$ref, written) : written;
    if (!isRecord(target)) schema = target;
    if (!isRecord(schema)) return new Shape(schema === false ? { not: new Shape({}) } : {});
    const shape = this.#remembered(schema, outer);
    if (isAlias) shape.name ??= nameIn(written.$ref);
    return shape;
  }

  /** The shape of a member or an item. In an answer it may be null, which few documents take care to declare. */
  #member(written: unknown, name = ''): Shape {
    const shape = this.#shapeOrAny(written);
    if (this.#side === 'request') return isIdName(name) && this.#conditions !== this ? orDigits(shape) : shape;
    return written === false ? shape : orNull(shape);
  }

  /** What the document fails to describe is left for the API to check. */
  #shapeOrAny(written: unknown): Shape {
    const gap = this.#lineage.gapIn(written)?.message;
    if (gap === undefined) return this.#shape(written);
    this.#warn(`Any value is allowed in a ${this.#side} where ${gap}`);
    const description = this.#document.text((written as JsonRecord).description);
    return new Shape(description ? { description } : {});
  }

  /** A schema has one shape, and one more for each setting that changes it. */
  #remembered(schema: JsonRecord, outer: Setting): Shape {
    const setting = this.#news(schema, outer);
    const variants = this.#variants.get(schema) ?? [];
    const known = setting ? variants.find((each) => isSame(each.setting, setting))?.shape : this.#shapes.get(schema);
    if (known) return known;
    // Unions that all lead to each other would give a variant for every order in which they can be entered.
    if (setting && variants.length >= mostVariants)
      throw new Error(`a schema is combined in over ${mostVariants} ways`);
    const shape = new Shape((made) => this.#keywords(schema, setting ?? alone, made));
    if (setting) this.#variants.set(schema, [...variants, { setting, shape }]);
    else this.#shapes.set(schema, shape);
    return shape;
  }

  /** The part of `outer` that affects `schema` and is not in the schema's own setting, or `undefined` if none is. */
  #news(schema: JsonRecord, outer: Setting): Setting | undefined {
    if (isSame(outer, alone)) return undefined;
    const kin = this.#lineage.kin(schema);
    const namesIn = ({ required, properties }: JsonRecord): string[] => [
      ...(isNames(required) ? required : []),
      ...Object.keys(this.#document.record(properties)),
    ];
    const named = new Set(outer.omitted.length > 0 ? kin.flatMap(namesIn) : []);
    const own = this.#settingOf(schema, alone);
    const omitted = outer.omitted.filter((name) => named.has(name) && !own.omitted.includes(name)).sort();
    const settled = kin.filter((union) => outer.settled.includes(union) && !own.settled.includes(union));
    const news = { omitted, settled, isOpen: outer.isOpen && !own.isOpen && kin.some(isClosed) };
    return isSame(news, alone) ? undefined : news;
  }

  #settingOf(schema: JsonRecord, outer: Setting): Setting {
    const marked = this.#lineage.marked(schema, marks[this.#side]);
    return {
      omitted: [...new Set([...outer.omitted, ...marked])],
      settled: [...outer.settled, ...this.#unions.settledBy(schema)],
      isOpen: outer.isOpen || this.#lineage.refusesOwnMember(schema),
    };
  }

  #keywords(schema: JsonRecord, outer: Setting, shape: Shape): Keywords {
    const setting = this.#settingOf(schema, outer);
    if (setting.omitted.length > 0) shape.omitted = new Set(setting.omitted);
    const description = this.#document.text(schema.description);
    const isPlainReference = isReference(schema) && !this.#document.hasRefSiblings;
    const written = isPlainReference ? { default: schema.default, deprecated: schema.deprecated } : schema;
    const isSettled = setting.settled.includes(schema);
    const union = isSettled || isPlainReference ? undefined : this.#unions.discriminated(schema);
    let keywords: Keywords;
    if (union && !union.keyword) {
      keywords = { type: 'object', ...(description && { description }), anyOf: this.#tagged(union, schema, setting) };
    } else {
      keywords = assertionsOf(written, this.#side, description);
      this.#addMembers(written, keywords, setting);
      if (isClosed(keywords) || keywords.unevaluatedProperties === false) this.#admitMarked(schema, keywords);
      if (isReference(schema)) keywords.$ref = this.#referent(schema, setting);
      this.#addCombinations(written, keywords, setting, union?.keyword ?? (isSettled ? 'both' : undefined));
      if (union) keywords.anyOf = this.#tagged(union, schema, setting);
    }
    const isNullable = [schema, ...this.#document.list(schema.allOf).filter(isAside)].some(
      (each) => isRecord(each) && (isSet(each.nullable) || isSet(each['x-nullable'])),
    );
    return isNullable ? withNull(keywords) : keywords;
  }

  /** Names the other side's members in a closed object, which would otherwise refuse a value that was read and sent back. */
  #admitMarked(schema: JsonRecord, keywords: Keywords): void {
    const mark = marks[this.#side];
    for (const name of this.#lineage.marked(schema, mark))
      keywords.properties = { ...keywords.properties, [name]: new Shape({ [mark]: true }) };
  }

  #referent(schema: JsonRecord & { $ref: string }, setting: Setting): Shape {
    const shape = this.#shape(this.#document.target(schema.$ref, schema), setting);
    shape.name ??= nameIn(schema.$ref);
    return shape;
  }

  /** Adds the keywords that describe an object's members and a list's items. */
  #addMembers(written: JsonRecord, keywords: Keywords, { omitted, isOpen }: Setting): void {
    const entriesOf = (keyword: string): [string, unknown][] => Object.entries(this.#document.record(written[keyword]));
    if (isRecord(written.properties)) {
      const offered = entriesOf('properties').filter(([name]) => !omitted.includes(name));
      keywords.properties = Object.fromEntries(offered.map(([name, member]) => [name, this.#member(member, name)]));
    }
    const required = isNames(written.required) ? written.required.filter((name) => !omitted.includes(name)) : [];
    if (required.length > 0) keywords.required = [...new Set(required)];
    for (const keyword of singleParts[this.#side]) {
      const part = written[keyword];
      if (typeof part === 'boolean') keywords[keyword] = part;
      else if (isRecord(part))
        keywords[keyword] = memberParts.includes(keyword) ? this.#member(part) : this.#conditions.#shape(part);
    }
    if (isOpen && isClosed(keywords)) delete keywords.additionalProperties;
    const tuple = this.#document.list(written.prefixItems ?? (Array.isArray(written.items) ? written.items : []));
    if (tuple.length > 0)
      addTuple(
        keywords,
        tuple.map((item) => this.#member(item)),
      );
    if (isRecord(written.dependentSchemas)) {
      const dependents = entriesOf('dependentSchemas').map(([name, schema]) => [name, this.#conditions.#shape(schema)]);
      keywords.dependentSchemas = Object.fromEntries(dependents);
    }
    if (isRecord(written.patternProperties)) {
      const respelt = entriesOf('patternProperties').map(([pattern, member]) => [unicodePattern(pattern), member]);
      // Without one of the patterns, its members would count as additional ones.
      if (respelt.some(([pattern]) => pattern === undefined)) delete keywords.additionalProperties;
      else keywords.patternProperties = Object.fromEntries(respelt.map(([key, each]) => [key, this.#member(each)]));
    }
  }

  /** @param except The union that is not to be added. */
  #addCombinations(written: JsonRecord, keywords: Keywords, setting: Setting, except: string | undefined): void {
    const parts = this.#document.list(written.allOf).filter((part) => !this.#lineage.family(part).includes(written));
    const all = parts.map((part) => this.#shape(part, setting));
    for (const keyword of ['anyOf', 'oneOf'] as const) {
      const branches = except === keyword || except === 'both' ? [] : this.#document.list(written[keyword]);
      if (branches.length === 0) continue;
      const shapes = branches.map((branch) => this.#shape(branch, within(written, setting)));
      // In an answer, null members can make a value fit several branches.
      const isExclusive = keyword === 'oneOf' && this.#side === 'request' && !setting.isOpen;
      const meant = isExclusive && !overlaps(branches, this.#lineage) ? 'oneOf' : 'anyOf';
      if (keywords[meant] || except) all.push(new Shape({ [meant]: shapes }));
      else keywords[meant] = shapes;
    }
    if (all.length === 1 && !keywords.$ref) keywords.$ref = all[0] as Shape;
    else if (all.length > 0) keywords.allOf = all;
  }

  /** The branches of a union with a discriminator, each requiring the values that choose it. */
  #tagged({ member, branches }: Discriminated, union: JsonRecord, setting: Setting): Shape[] {
    return branches.map(({ schema, tags }) => {
      const shape = this.#shape(schema, within(union, setting));
      if (tags.length === 0 || setting.omitted.includes(member)) return shape;
      const tag = new Shape(tags.length === 1 ? { const: tags[0] } : { enum: tags });
      return new Shape({ type: 'object', properties: { [member]: tag }, required: [member], $ref: shape });
    });
  }
}

/** Draft-07 ignores `prefixItems` and applies `items` to every item, so `items` must take the first ones too. */
function addTuple(keywords: Keywords, first: Shape[]): void {
  const { items, maxItems = Infinity } = keywords;
  keywords.prefixItems = first;
  if (items instanceof Shape) keywords.items = new Shape({ anyOf: [...first, items] });
  if (items !== false) return;
  keywords.maxItems = Math.min(Number(maxItems), first.length);
  keywords.items = new Shape({});
}

/** Whether a part of an `allOf` only says what could not be written beside a reference, such as `nullable`. */
function isAside(part: unknown): boolean {
  return isRecord(part) && !['type', 'properties', ...combiners].some((keyword) => keyword in part);
}

/** The setting of a union's branches. A branch that leads back to the union would otherwise never end. */
function within(union: JsonRecord, setting: Setting): Setting {
  return { ...setting, settled: [...setting.settled, union] };
}

function isSame(one: Setting, other: Setting): boolean {
  const same = (a: readonly unknown[], b: readonly unknown[]): boolean =>
    a.length === b.length && a.every((each, index) => each === b[index]);
  return one.isOpen === other.isOpen && same(one.omitted, other.omitted) && same(one.settled, other.settled);
}
