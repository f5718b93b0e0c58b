import { isLibrarySchema } from '../../json-schema/library/standard.js';
import { referenceResolver } from '../../json-schema/references.js';
import { isRecord, type JsonRecord, quote } from '../../protocol/json.js';
import { questionRow } from '../pipeline/questions.js';

class FieldError extends TypeError {}

/**
 * A JSON Schema as a form. Constraints that forms lack, such as an unusual `format`, are left to the check of the
 * answer. Throws, naming the field, on one that a form cannot show at all.
 */
export function formOf(root: JsonRecord): JsonRecord {
  const resolve = referenceResolver(root);
  /** Resolves a `$ref`, which libraries emit for a named schema and which forms do not support. */
  const inline = (schema: unknown): JsonRecord => {
    const { $ref, ...rest } = Object(schema);
    return { ...(typeof $ref === 'string' && Object(resolve($ref))), ...rest };
  };
  const { properties, required, anyOf, oneOf, allOf, propertyNames } = inline(root);
  const hasOtherFields = (anyOf ?? oneOf ?? allOf ?? propertyNames) && Object.keys(properties ?? {}).length === 0;
  if (!isRecord(properties) || hasOtherFields)
    throw new TypeError("a form's schema must be one object with properties");
  const fields = Object.entries(properties).map(([name, schema]) => {
    const { items, ...rest } = inline(schema);
    const { format, ...plain } = withPlainChoices(items ? { ...rest, items: inline(items) } : rest);
    const field = [{ ...plain, format }, plain].find(isField);
    if (field) return [name, field];
    throw new FieldError(
      `a form cannot hold the field ${quote(name)}: use a string, number, boolean, or one or more of a list of strings`,
    );
  });
  return { type: 'object', properties: Object.fromEntries(fields), required };
}

/**
 * Finds the field that a form cannot hold. zod and Valibot throw on a `Date` and the like without naming the field, so
 * the schema is converted again with those errors turned off, and `formOf` names it.
 */
export function faultyField(schema: unknown): Error | undefined {
  const converter = isLibrarySchema(schema) && schema['~standard'].jsonSchema;
  if (!converter) return undefined;
  const libraryOptions = { unrepresentable: 'any', errorMode: 'ignore' };
  try {
    formOf(converter.input({ target: 'draft-2020-12', libraryOptions }));
  } catch (error) {
    if (error instanceof FieldError) return error;
  }
  return undefined;
}

function isField(field: JsonRecord): boolean {
  const isChoiceOfOthers = field.type !== 'string' && (field.enum ?? field.anyOf ?? field.oneOf) !== undefined;
  const params = { message: '', requestedSchema: { type: 'object', properties: { field } } };
  return !isChoiceOfOthers && questionRow('elicitation/create').params(params);
}

/** Libraries spell a choice in many ways; a form knows `enum`, or a list of titled constants. */
function withPlainChoices(schema: JsonRecord, titledKeyword = 'oneOf'): JsonRecord {
  if (isRecord(schema.items)) return { ...schema, items: withPlainChoices(schema.items, 'anyOf') };
  const { anyOf, oneOf = anyOf, const: only, ...rest } = schema;
  const listed = Array.isArray(rest.enum) ? rest.enum : only === undefined ? [] : [only];
  const options: JsonRecord[] = Array.isArray(oneOf) ? oneOf.map(Object) : listed.map((value) => ({ const: value }));
  if (options.length === 0 || options.some((option) => typeof option.const !== 'string')) return schema;
  if (!options.some(({ title }) => title))
    return { ...rest, type: 'string', enum: options.map((option) => option.const) };
  const titled = options.map((option) => ({ const: option.const, title: option.title ?? option.const }));
  return { ...rest, ...(titledKeyword === 'oneOf' && { type: 'string' }), [titledKeyword]: titled };
}
