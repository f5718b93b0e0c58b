import { isRecord, type JsonRecord, own } from '../../json-schema/json.js';
import { subschemas } from '../../json-schema/walk.js';
import { assertWellFormed } from '../../json-schema/well-formed.js';
import { type Form, isCommonFormat, isPortablePattern, type ObjectSchema } from './plain.js';
import { bounds, kindOf, need, type Shape, Shapes } from './shapes.js';

/** OpenAI's limits on one strict schema. An enum of more than `shortEnum` values has a limit of its own. */
const most = { depth: 10, properties: 5000, values: 1000, characters: 120_000, shortEnum: 250, enumCharacters: 15_000 };

/**
 * OpenAI's strict form: every object is closed, every member is required, and `null` stands for one left out.
 * Arguments that fit it fit the original once restored. Gives `undefined` if the schema cannot be put so.
 */
export function strictForm(original: JsonRecord): Form | undefined {
  try {
    assertWellFormed(original);
    const shapes = new Shapes(original);
    const schema = write(original, shapes);
    assertWithinLimits(schema);
    return { schema, isStrict: true, restore: (input) => withoutNulls(input, original, shapes) as JsonRecord };
  } catch (error) {
    if (error instanceof TypeError) return undefined;
    throw error;
  }
}

const isNull = ({ type }: Shape): boolean => type === 'null';

/** The members to offer. One that is only named so that it may be sent back, as in an OpenAPI tool, is left out. */
function namesOf({ properties = {}, required = [] }: Shape): string[] {
  const isOnlyNamed = (member: unknown): boolean =>
    isRecord(member) && member.readOnly === true && Object.keys(member).length === 1;
  return Object.keys(properties).filter((name) => !isOnlyNamed(properties[name]) || required.includes(name));
}

function hasJust(shape: Shape, names: readonly string[]): boolean {
  return namesOf(shape).length === names.length && names.every((name) => Object.hasOwn(shape.properties ?? {}, name));
}

function write(original: JsonRecord, shapes: Shapes): ObjectSchema {
  const [root, ...others] = shapes.of(original);
  need(root?.type === 'object' && others.length === 0);
  const $defs: JsonRecord = {};
  /** The shapes that are being written, and the `$defs` names of those that turned out to be recursive. */
  const open = new Set<Shape>();
  const defined = new Map<Shape, string>();

  function writeSchema(schema: unknown, isOptional: boolean): JsonRecord {
    const all = shapes.of(schema);
    const notes = isRecord(schema) ? schema : {};
    const admitsNull = all.some(isNull);
    // Where `null` means something of its own, such as "clear this", it cannot also stand for "left out".
    need(all.length > 0 && !(isOptional && admitsNull && notes.default !== null));
    const branches = all.filter((shape) => !isNull(shape));
    for (const [index, shape] of branches.entries()) {
      need(branches.slice(0, index).every((other) => areToldApart(shape, other)));
    }

    const written = branches.map(writeShape);
    const [only = { type: 'null' }] = written;
    const takesNull = (isOptional || admitsNull) && written.length > 0;
    const isSimple = written.length <= 1 && !only.$ref;
    const result: JsonRecord = isSimple ? only : { anyOf: takesNull ? [...written, { type: 'null' }] : written };
    if (isSimple && takesNull) result.type = [only.type, 'null'];
    if (isSimple && takesNull && Array.isArray(only.enum)) result.enum = [...only.enum, null];

    const fallback = notes.default === undefined || notes.default === null ? '' : JSON.stringify(notes.default);
    const format = branches.length === 1 && !only.format && branches[0]?.format;
    const description = [
      notes.description ?? result.description,
      format && `(format: ${format})`,
      fallback && `(default: ${fallback})`,
    ].filter(Boolean);
    for (const branch of isSimple ? [] : written)
      if (branch.description === notes.description) delete branch.description;
    return description.length > 0 ? { ...result, description: description.join(' ') } : result;
  }

  /** Whether `withoutNulls` could tell which of the two branches a value was written for. */
  function areToldApart(a: Shape, b: Shape): boolean {
    if (shapes.areDisjoint(a, b) || kindOf(a) !== kindOf(b)) return true;
    if (kindOf(a) === 'object') return !hasJust(a, namesOf(b));
    const items = a.type === 'array' ? [...shapes.of(a.items), ...shapes.of(b.items)] : [];
    return items.every((item) => kindOf(item) !== 'object' && item.type !== 'array');
  }

  function writeShape(shape: Shape): JsonRecord {
    shapes.count(shape);
    if (shape === root && open.has(shape)) return { $ref: '#' };
    if (open.has(shape) && !defined.has(shape)) defined.set(shape, `shape${defined.size + 1}`);
    if (!defined.has(shape)) {
      open.add(shape);
      const written = writeKeywords(shape);
      open.delete(shape);
      if (!defined.has(shape)) return written;
      $defs[defined.get(shape) as string] = written;
    }
    return { $ref: `#/$defs/${defined.get(shape)}` };
  }

  function writeKeywords(shape: Shape): JsonRecord {
    const kind = kindOf(shape);
    need(kind);
    const { type = kind, description, format, properties = {}, required = [] } = shape;
    const written: JsonRecord = { type, ...(description ? { description } : {}) };
    for (const keyword of ['enum', ...(bounds[kind] ?? [])]) if (keyword in shape) written[keyword] = shape[keyword];
    if (kind === 'string' && isCommonFormat(format)) written.format = format;
    need(isPortablePattern(written.pattern));
    if (kind !== 'object' && kind !== 'array') return written;

    need(open.size <= most.depth);
    if (kind === 'array') return { ...written, items: writeSchema(shape.items, false) };
    const names = namesOf(shape);
    const needed = new Set(required);
    // An object with no properties is a free-form map, which cannot be closed, unless the tool takes no arguments.
    need(names.length > 0 || shape.additionalProperties === false || (shape === root && shape.properties));
    need(required.every((name) => Object.hasOwn(properties, name)));
    const members = names.map((name) => [name, writeSchema(properties[name], !needed.has(name))]);
    return { ...written, properties: Object.fromEntries(members), required: names, additionalProperties: false };
  }

  const schema = writeShape(root);
  return { ...schema, type: 'object', ...(defined.size > 0 && { $defs }) };
}

function assertWithinLimits(root: JsonRecord): void {
  const all = subschemas(root).map(({ schema }) => schema as Shape);
  const names = all.flatMap(namesOf);
  const enums = all.map((schema) => (schema.enum ?? []).map(String));
  const literals = [...names, ...enums.flat(), ...Object.keys(root.$defs ?? {})].join('');
  need(names.length <= most.properties && enums.flat().length <= most.values);
  need(enums.every((values) => values.length <= most.shortEnum || values.join('').length <= most.enumCharacters));
  // OpenAI also refuses a name or value that JSON must escape, such as one with a quote or a line break.
  need(literals.length <= most.characters && JSON.stringify(literals) === `"${literals}"`);
}

/** Drops each `null` that stands for a member left out. What fits no shape is left for the server to refuse. */
function withoutNulls(value: unknown, schema: unknown, shapes: Shapes): unknown {
  if (Array.isArray(value)) {
    const list = shapes.of(schema).find(({ type }) => type === 'array');
    return list ? value.map((item) => withoutNulls(item, list.items, shapes)) : value;
  }
  if (!isRecord(value)) return value;
  const names = Object.keys(value);
  const objects = shapes.of(schema).filter((shape) => kindOf(shape) === 'object');
  const tagged = objects.filter((shape) =>
    names.every((name) => shapes.tagOf(shape, name)?.includes(value[name]) ?? true),
  );
  const { properties = {}, required = [] } =
    tagged.find((shape) => hasJust(shape, names)) ?? tagged[0] ?? objects[0] ?? {};
  const members = Object.entries(value).flatMap(([name, member]) => {
    const described = own(properties, name);
    if (described === undefined) return [[name, member]];
    // Even a member whose default is `null` is left out, since a partial update would take that `null` as "clear this".
    const isLeftOut = member === null && !required.includes(name);
    return isLeftOut ? [] : [[name, withoutNulls(member, described, shapes)]];
  });
  return Object.fromEntries(members);
}
