import { json, ToolError, type ToolReturn } from '../index.js';
import { compileSchema } from '../json-schema/check/compile.js';
import type { SchemaCheck, SchemaValidator } from '../json-schema/validator.js';
import { describeIssues } from '../protocol/issues.js';
import type { JsonRecord } from '../protocol/json.js';
import type { Shown } from './http/result.js';
import type { Converter } from './schemas/converter.js';
import { facetsOf, Shape } from './schemas/shape.js';
import { orNull } from './schemas/widen.js';

/**
 * The shape that accepts any of an operation's responses. Its root has `type: 'object'` if they are all objects, and
 * otherwise takes `null`, which is how Go writes an empty list.
 */
export function outputShape(converter: Converter, schemas: readonly unknown[]): Shape {
  const shapes = [...new Set(schemas.map((schema) => converter.convert(schema)))];
  const [only] = shapes;
  const types = facetsOf(shapes).map(({ keywords }) => keywords.type ?? (keywords.properties && 'object'));
  const isObject = types.includes('object') && types.every((type) => type === 'object' || type === undefined);
  const any = only && shapes.length === 1 ? only : new Shape({ anyOf: shapes });
  return new Shape(isObject ? { type: 'object', $ref: any } : { $ref: orNull(any) });
}

export function toResult({ content, value }: Shown): ToolReturn {
  return value === undefined ? { content } : json(value, { content });
}

/**
 * Makes the results of a tool that has an output schema. The server would mask a response that does not fit it, but the
 * operation has already run, so the model gets an error that says so and includes the response.
 */
export function checkedResults(
  schema: JsonRecord,
  validator: SchemaValidator = compileSchema,
): (shown: Shown) => Promise<ToolReturn> {
  let check: SchemaCheck | Promise<SchemaCheck> | undefined;
  return async (shown) => {
    check ??= validator(schema);
    const faults = shown.value === undefined ? 'it is not whole JSON' : describeIssues((await check)(shown.value));
    if (faults === '') return toResult(shown);
    const texts = shown.content.flatMap((block) => (block.type === 'text' ? block.text : []));
    throw new ToolError(
      shown.redact(
        [`The call succeeded, but its answer is not as the API's document says: ${faults}`, ...texts].join('\n'),
      ),
    );
  };
}
