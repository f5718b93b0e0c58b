import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';

/** Whether a schema is described as what it accepts, or as what it produces. */
export type Side = 'input' | 'output';

/** A Standard Schema, which may or may not be able to describe itself. */
export interface LibrarySchema {
  readonly '~standard': {
    readonly vendor?: string;
    readonly validate: StandardSchemaV1.Props['validate'];
    readonly jsonSchema?: StandardJSONSchemaV1.Converter;
  };
}

export type LibraryIssue = StandardSchemaV1.Issue;
export type LibraryResult = StandardSchemaV1.Result<unknown>;

export function isLibrarySchema(value: unknown): value is LibrarySchema {
  return Boolean((value as Partial<LibrarySchema> | null)?.['~standard']);
}

/** The schema of a `Date` in JSON. Its `$comment` tells it from other date-time strings, and is never published. */
export const dateSchema = { type: 'string', format: 'date-time', $comment: 'Date' } as const;
