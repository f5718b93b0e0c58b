import { ts } from 'ts-morph';
import { shorten } from '../../../src/json-schema/json.js';
import { dateSchema } from '../../../src/json-schema/library/standard.js';
import type { GenerateError, Warn } from '../../problems.js';
import { type Definitions, refName, refTo, type Schema } from '../../schema.js';
import { type Comment, commentOf } from './comments.js';
import { constrain } from './constraints.js';
import { type Constant, constantOf, literalOf, taggedDefault } from './defaults.js';
import { literalSchemas, patternOf } from './literals.js';
import { faultAt, isOwn } from './place.js';
import { type Refusals, TooLarge } from './refusals.js';
import { branchNodes, isLibrary, isUnresolved, itemNode, unwrap } from './written-types.js';

const { TypeFlags } = ts;
/** Stands in for a refused type. Any constraint fits a `$ref`, so its tags cause no further errors. */
const refused: Schema = { $ref: '#' };
const limits = { depth: 64, types: 20_000 };

/** Where a type is used. */
export interface Site {
  /** What an error points at. */
  readonly at: ts.Node;
  /** What an error calls the value, such as `search.filter.since`. */
  readonly path: string;
  readonly written: ts.TypeNode | undefined;
}

/** A property or a parameter. */
export interface Member extends Site {
  readonly name: string;
  readonly type: ts.Type;
  readonly isOptional: boolean;
  readonly comment: Comment | undefined;
  /** Whether a mapped type brought the comment along. */
  readonly isMapped?: boolean;
  readonly initializer?: ts.Expression | undefined;
  /** Its value in the default of the object that holds it. */
  readonly preset?: Constant | undefined;
}

export interface Default {
  readonly site: Site;
  readonly schema: Schema;
}

/** Where warnings and errors are reported. */
export interface Listeners {
  readonly warn: Warn;
  readonly refusals: Refusals;
}

export const isDate = (type: ts.Type): boolean =>
  type.getSymbol()?.name === 'Date' && Boolean(type.getSymbol()?.declarations?.some(isLibrary));
export const branchesOf = (type: ts.Type): readonly ts.Type[] => (type.isUnion() ? type.types : [type]);
export const isAbsent = (type: ts.Type): boolean => Boolean(type.flags & TypeFlags.VoidLike);

/** Turns types into one JSON Schema. Only a type that holds itself goes into `$defs`. */
export class TypeReader {
  /** Each default that was met, to be checked once the schema is whole. */
  readonly defaults: Default[] = [];
  readonly refusals: Refusals;
  readonly #definitions: Definitions = {};
  readonly #names = new Map<ts.Type, string>();
  readonly #open: ts.Type[] = [];
  readonly #checker: ts.TypeChecker;
  readonly #side: 'input' | 'output';
  readonly #warn: Warn;
  #count = 0;

  constructor(checker: ts.TypeChecker, side: 'input' | 'output', { warn, refusals }: Listeners) {
    this.refusals = refusals;
    this.#checker = checker;
    this.#side = side;
    this.#warn = warn;
  }

  /** `schema` as a document of its own. The protocol wants the root spelled out, not referred to. */
  whole(schema: Schema): Schema {
    const { $ref: _, ...rest } = schema;
    const root = { ...this.#definitions[refName(schema) ?? ''], ...rest };
    return this.#names.size > 0 ? { ...root, $defs: this.#definitions } : root;
  }

  read(type: ts.Type, site: Site): Schema {
    if (this.#open.length > limits.depth) throw this.#tooLarge(site, `nests over ${limits.depth} types deep`);
    if (++this.#count > limits.types) throw this.#tooLarge(site, `takes the schema over ${limits.types} types`);
    const { aliases, node } = unwrap(site.written, this.#checker);
    const schema = this.#named(type, { ...site, written: node });
    return aliases.reduce((inner, alias) => constrain(inner, commentOf(alias), this.#warn), schema);
  }

  /** Reads some alternatives of a union, in the order in which they were written. */
  union(types: readonly ts.Type[], site: Site): Schema {
    const checker = this.#checker;
    const nodes = branchNodes(site.written, checker);
    const written = nodes.flatMap((node) =>
      branchesOf(checker.getTypeFromTypeNode(node)).map((type) => ({ type, node })),
    );
    const rank = (type: ts.Type): number => written.findIndex((one) => one.type === type);
    const sorted = types.toSorted((one, other) => rank(one) - rank(other));
    const literals = sorted.filter((type) => !(type.flags & TypeFlags.Null) && literalOf(type, checker));
    const others = sorted.filter((type) => !literalOf(type, checker));
    const anyOf = [
      ...literalSchemas(literals, checker),
      ...others.flatMap((type) => {
        // `Email | Phone` is one string to the checker, but each has constraints of its own.
        const ways = written.filter((one) => one.type === type).map(({ node }) => node);
        return (ways.length > 0 ? ways : [undefined]).map((node) => this.read(type, { ...site, written: node }));
      }),
      ...(types.some((type) => type.flags & TypeFlags.Null) ? [{ type: 'null' }] : []),
    ];
    if (anyOf.length === 0) throw this.#fault(site, 'is always undefined, which JSON cannot carry');
    return anyOf.length === 1 ? (anyOf[0] as Schema) : { anyOf };
  }

  /** `schema` with what the comment on its parameter says. */
  commented(schema: Schema, { comment }: Member): Schema {
    return comment ? constrain(schema, comment, this.#warn) : schema;
  }

  membersOf(type: ts.Type, site: Site): Member[] {
    return type.getProperties().flatMap((symbol) => {
      const declaration = symbol.declarations?.[0];
      const at = declaration && isOwn(declaration.getSourceFile()) ? declaration : site.at;
      // JSON leaves out members with a symbol key, such as a brand, and a class's `#private` members.
      if (/^__[@#]/.test(symbol.escapedName as string)) return [];
      return {
        name: symbol.name,
        type: this.#checker.getTypeOfSymbol(symbol),
        isOptional: Boolean(symbol.flags & ts.SymbolFlags.Optional),
        comment: declaration && commentOf(declaration),
        isMapped: Boolean((type as ts.ObjectType).objectFlags & ts.ObjectFlags.Mapped),
        at,
        path: `${site.path}.${symbol.name}`,
        written: (declaration as ts.PropertySignature | undefined)?.type,
      };
    });
  }

  objectOf(members: readonly Member[]): Schema {
    const properties: Record<string, Schema> = {};
    const required: string[] = [];
    for (const member of members) {
      const { name, type, isOptional, initializer } = member;
      const schema = this.refusals.attemptPart(() => this.#memberSchema(member));
      if (!schema) continue;
      properties[name] = schema;
      if (!(isOptional || initializer || 'default' in schema || branchesOf(type).some(isAbsent))) required.push(name);
    }
    return { type: 'object', properties, ...(required.length > 0 && { required }) };
  }

  #memberSchema(member: Member): Schema {
    const { name, type, comment } = member;
    if (name === '__proto__') throw this.#fault(member, 'has a name that a JavaScript object cannot hold safely');
    const present = branchesOf(type).filter((branch) => !isAbsent(branch) && !(branch.flags & TypeFlags.Never));
    // `other?: never` says that a member belongs to another alternative.
    if (present.length === 0 && member.isOptional) return { not: {} };
    const bare = this.#present(type, member);
    const schema = comment ? constrain(bare, comment, this.#warn, member.isMapped) : bare;
    const fallback = this.#defaultOf(member);
    if (!fallback) return schema;
    const withDefault = { ...schema, default: fallback.value };
    this.defaults.push({ site: member, schema: withDefault });
    return withDefault;
  }

  #object(type: ts.Type, site: Site): Schema {
    const members = this.membersOf(type, site);
    const [index, ...more] = this.#checker.getIndexInfosOfType(type);
    const schema = members.length > 0 ? this.objectOf(members) : { type: 'object' };
    if (!index) return schema;
    const isNumbered = Boolean(index.keyType.flags & TypeFlags.Number);
    const keys = isNumbered
      ? { pattern: '^-?\\d+(\\.\\d+)?$' }
      : this.read(index.keyType, { ...site, written: undefined });
    if (more.length > 0 || (keys.pattern && members.length > 0))
      throw this.#fault(site, 'has keys of several kinds. Use one string index signature');
    const values = { ...site, path: `${site.path}[key]`, written: index.declaration?.type ?? itemNode(site.written) };
    return {
      ...schema,
      ...(keys.pattern !== undefined && { propertyNames: keys }),
      additionalProperties: index.type.flags & TypeFlags.Never ? false : this.#present(index.type, values),
    };
  }

  #defaultOf({ initializer, comment, preset }: Member): Constant | undefined {
    if (this.#side === 'output') return undefined;
    return preset ?? (initializer ? constantOf(initializer, this.#checker) : comment && taggedDefault(comment));
  }

  /** Reads a type in a place where `undefined` means that the value is left out. */
  #present(type: ts.Type, site: Site): Schema {
    const branches = branchesOf(type);
    if (!branches.some(isAbsent)) return this.read(type, site);
    const declared = site.written && this.#checker.getTypeFromTypeNode(site.written);
    const present = branches.filter((branch) => !isAbsent(branch));
    const isAsDeclared = (whole: ts.Type): boolean =>
      branchesOf(whole).length === present.length && branchesOf(whole).every((branch) => present.includes(branch));
    return declared && isAsDeclared(declared) ? this.read(declared, site) : this.union(present, site);
  }

  /** Gives a reference for a type that is met again inside itself. */
  #named(type: ts.Type, site: Site): Schema {
    const isPlainList = this.#checker.isArrayType(type) && !type.aliasSymbol;
    if (this.#open.includes(type) && !isPlainList && !this.#names.has(type)) this.#names.set(type, this.#nameFor(type));
    if (!this.#names.has(type)) {
      this.#open.push(type);
      const schema = this.refusals.attemptPart(() => this.#described(type, this.#structure(type, site))) ?? refused;
      this.#open.pop();
      if (!this.#names.has(type)) return schema;
      this.#definitions[this.#names.get(type) as string] = schema;
    }
    return refTo(this.#names.get(type) as string);
  }

  #nameFor(type: ts.Type): string {
    const stem = /^[A-Za-z]\w*/.exec((type.aliasSymbol ?? type.getSymbol())?.name ?? '')?.[0] ?? 'Type';
    const taken = new Set(this.#names.values());
    let name = stem;
    for (let count = 2; taken.has(name); count++) name = `${stem}${count}`;
    return name;
  }

  #described(type: ts.Type, schema: Schema): Schema {
    const declaration = type.getSymbol()?.declarations?.[0];
    const isNamed = declaration && (ts.isInterfaceDeclaration(declaration) || ts.isEnumDeclaration(declaration));
    return isNamed && !isLibrary(declaration) ? constrain(schema, commentOf(declaration), this.#warn) : schema;
  }

  #structure(type: ts.Type, site: Site): Schema {
    const checker = this.#checker;
    const { flags } = type;
    if (isUnresolved(type)) throw this.#fault(site, 'has a type that cannot be resolved');
    if (flags & (TypeFlags.Any | TypeFlags.Unknown)) return {};
    if (type.isUnion() || literalOf(type, checker)) return this.union(branchesOf(type), site);
    if (flags & (TypeFlags.String | TypeFlags.StringMapping)) return { type: 'string' };
    if (flags & TypeFlags.TemplateLiteral)
      return { type: 'string', pattern: patternOf(type as ts.TemplateLiteralType) };
    if (flags & TypeFlags.Number) return { type: 'number' };
    if (flags & TypeFlags.NonPrimitive) return { type: 'object' };
    if (isDate(type)) return { ...dateSchema };
    if (checker.isTupleType(type)) return this.#tuple(type as ts.TupleTypeReference, site);
    if (checker.isArrayType(type)) {
      const [item] = checker.getTypeArguments(type as ts.TypeReference) as [ts.Type];
      if (item.flags & TypeFlags.Never) return { type: 'array', maxItems: 0 };
      const items = this.read(item, { ...site, path: `${site.path}[]`, written: itemNode(site.written) });
      return { type: 'array', items };
    }
    if (type.isIntersection()) {
      // A brand, such as `string & { __brand: 'Id' }`, exists only for the compiler.
      const base = type.types.find((part) => !(part.flags & TypeFlags.Object) || checker.isArrayLikeType(part));
      if (base) return this.read(base, { ...site, written: undefined });
    }
    if (flags & (TypeFlags.Object | TypeFlags.Intersection) && !this.#hasBehaviour(type))
      return this.#object(type, site);
    throw this.#fault(site, `is of type ${checker.typeToString(type)}, which JSON cannot carry`);
  }

  /** A function, a built-in such as `Map`, or a class that parsed JSON would not be an instance of. */
  #hasBehaviour(type: ts.Type): boolean {
    if (type.getCallSignatures().length > 0 || type.getConstructSignatures().length > 0) return true;
    const behaviour = ts.SymbolFlags.Method | ts.SymbolFlags.Accessor;
    const symbol = type.getSymbol();
    if (symbol?.name === 'Error' && symbol.declarations?.some(isLibrary)) return true;
    const isClass = Boolean(symbol && symbol.flags & ts.SymbolFlags.Class);
    return type.getProperties().some(({ flags }) => flags & (isClass ? behaviour : ts.SymbolFlags.Method));
  }

  #tuple(type: ts.TupleTypeReference, site: Site): Schema {
    const { elementFlags, fixedLength, minLength } = type.target;
    if (elementFlags.length > fixedLength + 1) throw this.#fault(site, 'has items after a rest element');
    const items = elementFlags.map((flags, index) => {
      const item = this.#checker.getTypeArguments(type)[index] as ts.Type;
      const place = { ...site, path: `${site.path}[${index}]`, written: itemNode(site.written, index) };
      return flags & ts.ElementFlags.Optional ? this.#present(item, place) : this.read(item, place);
    });
    const rest = items[fixedLength];
    return {
      type: 'array',
      ...(fixedLength > 0 && { prefixItems: items.slice(0, fixedLength) }),
      ...(minLength > 0 && { minItems: minLength }),
      ...(rest ? { items: rest } : { maxItems: fixedLength }),
    };
  }

  #tooLarge(site: Site, problem: string): TooLarge {
    return new TooLarge(this.#fault(site, problem).message);
  }

  #fault({ at, path }: Site, problem: string): GenerateError {
    return faultAt(at, `${shorten(path, 120)} ${problem}.`);
  }
}
