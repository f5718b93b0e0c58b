import { keywordOf } from '../json-schema/keywords.js';
import { mapChildren } from '../json-schema/walk.js';
import { isRecord, isSameJson, type JsonRecord } from '../protocol/json.js';
import { isEmptyList, withoutNulls } from './accept.js';

/** `withoutNulls` for a result or a question, which may hold schemas. */
export function withSchemasMended(message: unknown): unknown {
  return withoutNulls(message, (sent, name) => {
    const schema = schemaWithObjects(sent);
    return name === 'requestedSchema' ? withPlainFields(schema) : schema;
  });
}

function withPlainFields(form: unknown): unknown {
  if (!isRecord(form)) return form;
  // Go's SDK writes a form with no fields, which only asks for consent, without `properties`.
  if (Object.keys(form).every((key) => key === 'type')) return { ...form, properties: {} };
  if (!isRecord(form.properties)) return form;
  const fields = Object.entries(form.properties).map(([name, field]) => [name, withTypedChoices(notNullable(field))]);
  return { ...form, properties: Object.fromEntries(fields) };
}

/** pydantic writes optional fields as nullable, which forms do not allow. */
function notNullable(field: unknown): unknown {
  const { anyOf, type, ...rest } = Object(field);
  const written = Array.isArray(type) ? type.map((each) => ({ type: each })) : anyOf;
  const kinds = Array.isArray(written) ? written.filter((kind) => kind?.type !== 'null') : [];
  if (kinds.length !== 1 || typeof type === 'string') return field;
  const choices = Array.isArray(rest.enum) && { enum: rest.enum.filter((choice: unknown) => choice !== null) };
  return { ...kinds[0], ...rest, ...choices };
}

/** FastMCP gives the items of a multiple choice no `type`. */
function withTypedChoices(field: unknown): unknown {
  const { items } = Object(field);
  return items?.enum && !items.type ? { ...Object(field), items: { ...items, type: 'string' } } : field;
}

/**
 * The schema with `{}` wherever `[]` stands for a schema or a map, as servers in PHP and Lua write an empty one.
 * It is the same object if there is none.
 */
export function schemaWithObjects(schema: unknown): unknown {
  if (!isRecord(schema) || !JSON.stringify(schema).includes('[]')) return schema;
  const mended = mendSchema(schema);
  return isSameJson(mended, schema) ? schema : mended;
}

function mendSchema(schema: JsonRecord): JsonRecord {
  const orObject = (value: unknown): unknown => (isEmptyList(value) ? {} : value);
  const members = Object.entries(schema).map(([name, value]) => {
    const keyword = keywordOf(name);
    if (!keyword || keyword.accepts(value)) return [name, value];
    if (isEmptyList(value)) return [name, keyword.accepts({}) ? {} : value];
    if (keyword.holds && Array.isArray(value)) return [name, value.map(orObject)];
    if (keyword.holds !== 'named' || !isRecord(value)) return [name, value];
    return [name, Object.fromEntries(Object.entries(value).map(([key, each]) => [key, orObject(each)]))];
  });
  return mapChildren(Object.fromEntries(members), (child) => (isRecord(child) ? mendSchema(child) : child));
}
