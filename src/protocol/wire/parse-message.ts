import { errorCodes } from '../../../generated/constants.js';
import type { Error as ErrorObject, RequestId } from '../../../generated/types.js';
import { isRecord, type JsonRecord, nestsDeeperThan } from '../json.js';
import { fromUtf8, isBytes } from '../support/bytes.js';
import { outlineOf } from './json-outline.js';

/** A JSON-RPC notification: a message that gets no answer. */
export interface NotificationMessage {
  readonly jsonrpc: '2.0';
  readonly method: string;
  readonly params?: JsonRecord;
}

export interface RequestMessage extends NotificationMessage {
  readonly id: RequestId;
}

/** A JSON-RPC response, with either a `result` or an `error`. */
export type ResponseMessage =
  | { readonly jsonrpc: '2.0'; readonly id: RequestId; readonly result: JsonRecord; readonly error?: undefined }
  | {
      readonly jsonrpc: '2.0';
      readonly id?: RequestId | null;
      readonly error: ErrorObject;
      readonly result?: undefined;
    };

/** A message sorted by its envelope. `invalid` carries the error to answer with, and the id if it was readable. */
export type ParsedMessage =
  | { readonly kind: 'request'; readonly message: RequestMessage }
  | { readonly kind: 'notification'; readonly message: NotificationMessage }
  | { readonly kind: 'response'; readonly message: ResponseMessage }
  | { readonly kind: 'batch'; readonly messages: readonly unknown[] }
  | { readonly kind: 'invalid'; readonly id: RequestId | undefined; readonly error: ErrorObject };

export const defaultMessageLimits = { messageBytes: 32 * 1024 * 1024, jsonDepth: 256, jsonValues: 2_000_000 };

type JsonLimits = Pick<typeof defaultMessageLimits, 'jsonDepth' | 'jsonValues'>;

/** Text up to this length is cheap to parse whatever it holds, so it is not measured first. */
const shortText = 64 * 1024;

/**
 * Reads one JSON-RPC message from text, UTF-8 bytes or an already parsed value. Never throws.
 * Only the envelope is checked: the method tables and `validate` check params and results.
 */
export function parseMessage(
  input: unknown,
  {
    jsonDepth = defaultMessageLimits.jsonDepth,
    jsonValues = defaultMessageLimits.jsonValues,
  }: { readonly jsonDepth?: number; readonly jsonValues?: number } = {},
): ParsedMessage {
  return read(input, { jsonDepth, jsonValues }, classify);
}

function read(
  input: unknown,
  { jsonDepth, jsonValues }: JsonLimits,
  sort: (value: unknown) => ParsedMessage,
): ParsedMessage {
  let value = input;
  let mayBeTooDeep = true;
  if (typeof input === 'string' || isBytes(input)) {
    try {
      const text = typeof input === 'string' ? input.replace(/^\uFEFF/, '') : fromUtf8(input);
      const outline = text.length > Math.min(shortText, jsonValues) ? outlineOf(text) : undefined;
      if (outline && outline.depth > jsonDepth) return tooDeep(outline, jsonDepth);
      if (outline && outline.values > jsonValues) {
        return invalid(outline, `JSON holds more than ${jsonValues} values (limits.jsonValues)`);
      }
      // Each level takes two characters, so a very short text needs no walk.
      mayBeTooDeep = !outline && text.length > 2 * jsonDepth;
      value = JSON.parse(text);
    } catch (error) {
      const message = `Parse error: the message is not ${error instanceof SyntaxError ? 'JSON' : 'UTF-8'}`;
      return { kind: 'invalid', id: undefined, error: { code: errorCodes.ParseError, message } };
    }
  }
  return mayBeTooDeep && nestsDeeperThan(value, jsonDepth) ? tooDeep(value, jsonDepth) : sort(value);
}

/**
 * Parses leniently a message that `parseMessage` found invalid. Older peers send `null` or `[]` for absent `params` or
 * an empty `result`, and `null` for the `error` of a success or the `result` of a failure.
 */
export function parseOlderMessage(input: unknown, limits: JsonLimits): ParsedMessage {
  return read(input, limits, (value) => classify(isRecord(value) ? withoutEmpties(value) : value));
}

function withoutEmpties({ params, result, error, ...envelope }: JsonRecord): JsonRecord {
  const isEmpty = (member: unknown): boolean => member === null || (Array.isArray(member) && member.length === 0);
  const isSuccess = envelope.method === undefined && error == null;
  return {
    ...envelope,
    params: isEmpty(params) ? undefined : params,
    result: isEmpty(result) ? (isSuccess ? {} : undefined) : result,
    error: error ?? undefined,
  };
}

function tooDeep(value: unknown, jsonDepth: number): ParsedMessage {
  return invalid(value, `JSON is nested more than ${jsonDepth} deep (limits.jsonDepth)`);
}

function classify(value: unknown): ParsedMessage {
  if (Array.isArray(value)) return value.length ? { kind: 'batch', messages: value } : invalid(value, 'empty batch');
  if (!isRecord(value)) return invalid(value, 'a message must be a JSON object');
  const fault = value.jsonrpc === '2.0' ? faultOf(value) : '"jsonrpc" must be "2.0"';
  if (fault) return invalid(value, fault);
  const kind = value.method === undefined ? 'response' : value.id === undefined ? 'notification' : 'request';
  return { kind, message: value } as unknown as ParsedMessage;
}

function faultOf({ id, method, params, result, error }: JsonRecord): string | undefined {
  const badId = '"id" must be a string or a safe integer';
  if (method !== undefined) {
    if (typeof method !== 'string') return '"method" must be a string';
    if (id !== undefined && !isRequestId(id)) return badId;
    if (result !== undefined || error !== undefined) return '"method" cannot stand beside "result" or "error"';
    return params === undefined || isRecord(params) ? undefined : '"params" must be an object';
  }
  if (error !== undefined) {
    if (result !== undefined) return '"result" cannot stand beside "error"';
    if (id != null && !isRequestId(id)) return badId;
    const wellFormed = isRecord(error) && Number.isInteger(error.code) && typeof error.message === 'string';
    return wellFormed ? undefined : '"error" must have an integer "code" and a string "message"';
  }
  if (result === undefined) return '"method" is missing';
  if (!isRequestId(id)) return badId;
  return isRecord(result) ? undefined : '"result" must be an object';
}

export function isRequestId(value: unknown): value is RequestId {
  return typeof value === 'string' || Number.isSafeInteger(value);
}

function invalid(value: unknown, fault: string): ParsedMessage {
  const id = isRecord(value) && isRequestId(value.id) ? value.id : undefined;
  return { kind: 'invalid', id, error: { code: errorCodes.InvalidRequest, message: `Invalid message: ${fault}` } };
}
