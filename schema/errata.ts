import type { Erratum } from '../codegen/overlay.js';
import { type Definitions, refTo } from '../codegen/schema.js';

const scalars = ['string', 'integer', 'boolean'];
const anyObject = { additionalProperties: {}, type: 'object' };
const formAnswer = '/ElicitResult/properties/content/additionalProperties';

/** The `resultType` of each request's own result, and of the bases that those extend. */
const completeResultTypes = (definitions: Definitions): string[] =>
  Object.keys(definitions)
    .filter((name) => name !== 'Result' && name.endsWith('Result') && definitions[name]?.properties?.resultType)
    .filter((name) => name === 'CacheableResult' || name.replace(/Result$/, 'Request') in definitions)
    .map((name) => `/${name}/properties/resultType`);

/** Points to `_meta` in each message whose name ends in `kind` and whose inline params do not declare it. */
const missingMeta =
  (kind: string) =>
  (definitions: Definitions): string[] =>
    Object.keys(definitions)
      .filter((name) => {
        const members = definitions[name]?.properties?.params?.properties;
        return name.endsWith(kind) && members && !members._meta;
      })
      .map((name) => `/${name}/properties/params/properties/_meta`);

/** Where upstream's JSON disagrees with the specification. Applied in order. */
export const errata: readonly Erratum[] = [
  // Valid messages that the schema rejects.
  {
    why: 'JSON has fractions and null',
    since: '2026-07-28',
    at: '/JSONValue/anyOf/2/type',
    was: scalars,
    now: ['string', 'number', 'boolean', 'null'],
  },
  {
    why: 'a form answer may be a fraction',
    since: '2025-11-25',
    at: `${formAnswer}/anyOf/1/type`,
    was: scalars,
    now: ['string', 'number', 'boolean'],
  },
  {
    why: 'a form answer may be a fraction',
    since: '2025-06-18',
    until: '2025-06-18',
    at: `${formAnswer}/type`,
    was: scalars,
    now: ['string', 'number', 'boolean'],
  },
  {
    why: 'JSON-RPC answers an unreadable request with a null id',
    since: '2025-11-25',
    at: '/JSONRPCErrorResponse/properties/id',
    was: refTo('RequestId'),
    now: { anyOf: [refTo('RequestId'), { type: 'null' }] },
  },
  {
    why: 'JSON-RPC answers an unreadable request with a null id',
    until: '2025-06-18',
    at: '/JSONRPCError/properties/id',
    was: refTo('RequestId'),
    now: { anyOf: [refTo('RequestId'), { type: 'null' }] },
  },
  {
    why: 'the answer to an unreadable request may have no id',
    until: '2025-06-18',
    at: '/JSONRPCError/required',
    was: ['error', 'id', 'jsonrpc'],
    now: ['error', 'jsonrpc'],
  },

  // Invalid messages that the schema accepts.
  {
    why: '`resultType` tells results apart',
    since: '2026-07-28',
    at: completeResultTypes,
    was: { type: 'string' },
    now: { type: 'string', const: 'complete' },
  },
  {
    why: '`resultType` tells results apart',
    since: '2026-07-28',
    at: '/InputRequiredResult/properties/resultType',
    was: { type: 'string' },
    now: { type: 'string', const: 'input_required' },
  },
  {
    why: 'asking for input takes a question or a state',
    since: '2026-07-28',
    at: '/InputRequiredResult/anyOf',
    was: undefined,
    now: [{ required: ['inputRequests'] }, { required: ['requestState'] }],
  },
  {
    why: 'a request with a bad id is not a notification',
    at: '/JSONRPCNotification/dependencies',
    was: undefined,
    now: { id: false },
  },
  {
    why: 'a response has a result or an error, not both',
    at: (definitions) => [
      `/${definitions.JSONRPCResultResponse ? 'JSONRPCResultResponse' : 'JSONRPCResponse'}/dependencies`,
    ],
    was: undefined,
    now: { error: false },
  },
  {
    why: 'a response has a result or an error, not both',
    at: (definitions) => [
      `/${definitions.JSONRPCErrorResponse ? 'JSONRPCErrorResponse' : 'JSONRPCError'}/dependencies`,
    ],
    was: undefined,
    now: { result: false },
  },
  {
    why: 'a batch is not empty',
    since: '2025-03-26',
    until: '2025-03-26',
    at: () =>
      ['/JSONRPCBatchRequest', '/JSONRPCBatchResponse', '/JSONRPCMessage/anyOf/2', '/JSONRPCMessage/anyOf/5'].map(
        (batch) => `${batch}/minItems`,
      ),
    was: undefined,
    now: 1,
  },
  {
    why: 'a broken choice field is not a text field',
    since: '2025-06-18',
    at: '/StringSchema/dependencies',
    was: undefined,
    now: { enum: false, oneOf: false },
  },
  {
    why: 'a choice field with broken titles is not an untitled one',
    since: '2025-11-25',
    at: '/UntitledSingleSelectEnumSchema/dependencies',
    was: undefined,
    now: { enumNames: false },
  },
  {
    why: 'contents with a broken `text` are not a blob',
    at: '/BlobResourceContents/dependencies',
    was: undefined,
    now: { text: false },
  },
  {
    why: 'every request may have `_meta`',
    until: '2025-06-18',
    at: missingMeta('Request'),
    was: undefined,
    now: { ...anyObject, properties: { progressToken: refTo('ProgressToken') } },
  },
  {
    why: 'every notification may have `_meta`',
    until: '2025-06-18',
    at: missingMeta('Notification'),
    was: undefined,
    now: anyObject,
  },
  {
    why: 'a completion has at most 100 values',
    until: '2025-11-25',
    at: '/CompleteResult/properties/completion/properties/values/maxItems',
    was: undefined,
    now: 100,
  },
  {
    why: 'parsing may have rounded a larger id',
    at: '/RequestId',
    was: { type: ['string', 'integer'] },
    now: { type: ['string', 'integer'], minimum: Number.MIN_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER },
  },
];
