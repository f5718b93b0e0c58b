import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';

/** A schema from zod, ArkType, Valibot or any library that implements Standard Schema and Standard JSON Schema. */
export interface StandardSchema<Input = unknown, Output = Input> {
  readonly '~standard': {
    readonly types?: { readonly input: Input; readonly output: Output } | undefined;
    readonly validate: StandardSchemaV1.Props['validate'];
    readonly jsonSchema: StandardJSONSchemaV1.Converter;
  };
}

/** Any Standard Schema. One that cannot describe itself needs the server's `toJsonSchema`. */
export interface LibrarySchemaOf<Input, Output> {
  readonly '~standard': {
    readonly types?: { readonly input: Input; readonly output: Output } | undefined;
    readonly validate: StandardSchemaV1.Props['validate'];
  };
}

/**
 * A JSON Schema literal needs `type` or a like keyword, so that `{ query: z.string() }` is a compile error. A schema
 * whose keys are unknown at compile time is exempt.
 */
export type Literal<Schema> = Schema & (Described | (string extends keyof Schema ? unknown : never));
type Described =
  | { type: unknown }
  | { anyOf: unknown }
  | { oneOf: unknown }
  | { allOf: unknown }
  | { $ref: unknown }
  | { enum: unknown }
  // No schema matches this. It is a hint, since the compiler shows a union's last member in its error.
  | { 'wrap the fields in z.object(), or give a JSON Schema its type': never };
