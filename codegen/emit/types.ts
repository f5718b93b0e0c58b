import { compile, type JSONSchema } from 'json-schema-to-typescript';
import { type Definitions, mapChildren, refName, type Schema } from '../schema.js';
import { escapeInvisible } from '../user-schema/text.js';
import { literal, printModule } from './source.js';

/** Only these keywords are copied for json-schema-to-typescript, so a schema cannot inject source through `tsType`. */
const shapeKeywords = [
  ...['type', 'const', 'enum', 'properties', 'required', 'additionalProperties', 'items'],
  ...['anyOf', 'allOf', 'oneOf'],
];
/** A prefix that hides member names which json-schema-to-typescript treats specially. It is removed afterwards. */
const disguise = '\u0001';
const needsDisguise = (key: string): boolean =>
  key in Object.prototype || key === '[k: string]' || key.startsWith(disguise);
const disguised = (key: string): string => (needsDisguise(key) ? disguise + key : key);

/** A module with exactly one declaration for each definition. */
export async function emitTypes(definitions: Definitions): Promise<string> {
  const declarations: string[] = [];
  for (const [name, definition] of Object.entries(definitions)) declarations.push(await declare(name, definition));
  return printModule([escapeInvisible(declarations.join('\n\n'))]);
}

/** The declaration of one type. Compiling each alone, with references as bare names, is what prevents `Foo1` copies. */
async function declare(name: string, definition: Schema): Promise<string> {
  const schema = prepare(definition);
  // `_meta` is open to any key. Other objects are closed, so that a misspelt member does not compile.
  if (name.endsWith('MetaObject') && schema.properties) schema.additionalProperties ??= true;
  const source = await compile(schema as unknown as JSONSchema, 'Name', {
    additionalProperties: false,
    bannerComment: '',
    format: false,
  });
  return source
    .replace(/^(export (?:interface|type)) Name\b/m, `$1 ${name}`)
    .replace(/^"\\u0001/gm, '"')
    .trim();
}

function prepare(schema: Schema): Schema {
  const doc = schema.description === undefined ? {} : { description: commentText(schema.description) };
  const values = 'const' in schema ? [schema.const] : schema.enum;
  if (JSON.stringify(schema.not) === '{}' || values?.length === 0) return { ...doc, tsType: 'never' };
  // The compiler would follow a `$ref` inside a constant.
  if (values?.some((value) => typeof value === 'object' && value))
    return { ...doc, tsType: `(${values.map(literal).join(' | ')})` };
  const target = refName(schema);
  if (target !== undefined) return { ...doc, tsType: target };

  const { anyOf, oneOf, allOf, ...own } = schema as Schema & { oneOf?: Schema[] };
  // Beside an object's own members, alternatives often only say which of them are required.
  const unions = [anyOf, oneOf].filter((options) => options?.some((option) => !own.properties || hasShape(option)));
  const parts = [...(allOf ?? []).filter(hasShape), ...unions.map((options) => ({ anyOf: options }) as Schema)];
  const ownShape = parts.length > 0 && !own.properties && !own.items && !values ? undefined : shapeOf(own);
  if (parts.length === 0) return { ...doc, ...ownShape };
  if (!ownShape && !allOf && parts.length === 1) return { ...doc, anyOf: (unions[0] ?? []).map(prepare) };
  return { ...doc, allOf: [...parts.map(prepare), ...(ownShape ? [ownShape] : [])] };
}

/** The type of a schema that has no reference, union or intersection. */
function shapeOf(schema: Schema): Schema {
  const kept = Object.entries(schema).filter(([keyword]) => shapeKeywords.includes(keyword));
  const shape = mapChildren(Object.fromEntries(kept), prepare);
  if (shape.properties) {
    shape.properties = Object.fromEntries(
      Object.entries(shape.properties).map(([key, each]) => [disguised(key), each]),
    );
    if (shape.required) shape.required = shape.required.map(disguised);
  }
  if (Object.keys(shape).length === 0) return { tsType: 'unknown' };
  if (schema.patternProperties) shape.additionalProperties = true;
  if (shape.type === 'object' && Object.keys(shape.properties ?? {}).length === 0) shape.additionalProperties ??= true;
  const first = (schema.prefixItems as Schema[] | undefined)?.map(prepare);
  if (!first) return shape;
  const additionalItems = shape.items?.tsType === 'never' ? false : (shape.items ?? true);
  return {
    ...shape,
    items: first as never,
    additionalItems,
    minItems: Math.min(Number(schema.minItems ?? 0), first.length),
  };
}

const hasShape = (schema: Schema): boolean =>
  Object.keys(schema).some(
    (keyword) => keyword === '$ref' || (keyword !== 'required' && shapeKeywords.includes(keyword)),
  );

/** Makes text safe in a doc comment. Line separators are escaped, as `declare` would take them for line starts. */
const commentText = (text: string): string =>
  escapeInvisible(text.replace(/\r\n?/g, '\n').replaceAll('\t', '  ')).replaceAll('*/', '*\\/');
