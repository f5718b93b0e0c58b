import type { Limits } from '../index.js';
import { withLimits } from '../protocol/support/with-limits.js';

/** Bounds on a document, on the tools that are made of it, and on the API's answers. */
export interface OpenApiLimits {
  /** All the files of a document together. Default 128 MiB. */
  readonly documentBytes: number;
  /** One YAML file, which takes up to a hundred times its size in memory to read. Default 24 MiB. */
  readonly yamlBytes: number;
  /** The files of a document. Default 20,000. */
  readonly documentFiles: number;
  /** How deep one file may nest. Default 256. */
  readonly documentDepth: number;
  /** One tool's input schema, as JSON. Default 4 MiB. */
  readonly inputSchemaBytes: number;
  /** One tool's output schema. A larger one is left out. Default 256 KiB. */
  readonly outputSchemaBytes: number;
  /** The schemas of all tools together. Default 128 MiB. */
  readonly toolsBytes: number;
  /** The body of a response. A longer one is cut. Default 1 MiB. */
  readonly responseBytes: number;
  /** One call of the API, from its first request to its last byte; also reading one file from a URL. Default 30 s. */
  readonly requestMs: number;
}

const mebi = 1024 * 1024;

const defaults: OpenApiLimits = {
  documentBytes: 128 * mebi,
  yamlBytes: 24 * mebi,
  documentFiles: 20_000,
  documentDepth: 256,
  inputSchemaBytes: 4 * mebi,
  outputSchemaBytes: mebi / 4,
  toolsBytes: 128 * mebi,
  responseBytes: mebi,
  requestMs: 30_000,
};

/** Splits the `limits` option into those above and the rest, which the server checks. */
export function splitLimits(given: Partial<Limits & OpenApiLimits> = {}): [OpenApiLimits, Partial<Limits>] {
  const those = (areOurs: boolean): object =>
    Object.fromEntries(Object.entries(given).filter(([name]) => Object.hasOwn(defaults, name) === areOurs));
  return [withLimits(defaults, those(true)), those(false)];
}

/** The document as a whole is too large, so no part of it is served. */
export class LimitError extends Error {}

export function tooDeep(limit: number): LimitError {
  return new LimitError(`it is nested over ${limit} deep (limits.documentDepth)`);
}
