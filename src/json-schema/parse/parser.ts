import type { JsonRecord } from '../json.js';
import type { Describer } from '../library/describe.js';
import type { Issue, SchemaValidator } from '../validator.js';

export type Parsed = { readonly value: unknown; readonly issues?: undefined } | { readonly issues: readonly Issue[] };

/** Parsed input is a copy, since a handler may change it and a later round must see the arguments as they were sent. */
export type Parse = (value: unknown) => Parsed | Promise<Parsed>;

/** A JSON Schema literal or a library's schema, ready for use. */
export interface Parser {
  readonly json: JsonRecord;
  readonly parse: Parse;
}

export interface ParserOptions {
  /** Checks literals in place of our own checker. */
  readonly validator?: SchemaValidator | undefined;
  readonly toJsonSchema?: Describer | undefined;
}
