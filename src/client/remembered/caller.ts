import { metaExtras } from '../../../generated/constants.js';
import { canonicalJson, jsonCopy } from '../../json-schema/json.js';
import { type JsonRecord, pick } from '../../protocol/json.js';

/** Headers and `_meta` keys that name one request or its trace, in lower case and without `-`, `_` and `.`. */
const ofOneRequest =
  /^(x?(ms|amzn?|uber)?(client)?(request|correlation|trace|span)id|trace(parent|state)|x?b3.*|xdatadog.+|sentrytrace|xcloudtracecontext|grpctracebin|newrelic|x?idempotencykey|progresstoken)$/;

/**
 * Text that differs whenever a call's headers or `_meta` might make it another caller's.
 * @param headers Under their names in lower case.
 * @param countsBaggage Baggage travels with a trace, but may also name a tenant.
 */
export function describeCaller(headers: JsonRecord, meta: JsonRecord | undefined, countsBaggage: boolean): string {
  if (!meta && Object.keys(headers).length === 0) return '';
  const lasting = (members: JsonRecord = {}): [string, unknown][] =>
    Object.entries(members).filter(([name, value]) => {
      const plain = name
        .slice(name.lastIndexOf('/') + 1)
        .toLowerCase()
        .replace(/[-_.]/g, '');
      return value !== undefined && !ofOneRequest.test(plain) && (countsBaggage || plain !== 'baggage');
    });
  const parts = [lasting(headers).map(([name, value]) => [name, String(value)]), lasting(meta)];
  if (parts.every((part) => part.length === 0)) return '';
  // Copied through JSON first, since a `Date` or `URL` has no own members and would otherwise compare as `{}`.
  return canonicalJson(jsonCopy(parts.map(Object.fromEntries)));
}

/** A cache key for the `_meta` keys that a newer schema adds, such as a language, which may change any answer. */
export function describeLaterMeta(meta: unknown): string {
  return metaExtras.length > 0 ? describeCaller({}, pick(Object(meta), metaExtras), false) : '';
}
