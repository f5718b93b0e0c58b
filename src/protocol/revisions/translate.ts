import type { Gaps, GapsByPart, MessageGaps, Passage } from '../gaps.js';
import { isRecord, type JsonRecord, own } from '../json.js';
import { narrowed, rearranged } from './later-gaps.js';

/** A part of a message in the model's terms, as a revision must be sent it. A result may be one that asks. */
export function toRevision<Value>(gaps: MessageGaps, part: keyof GapsByPart, method: string, value: Value): Value {
  return cross(gaps, part, method, value);
}

/** A part of a revision's message, in the model's terms. It need not have been checked. */
export function toModel<Value>(gaps: MessageGaps, part: keyof GapsByPart, method: string, value: Value): Value {
  return gaps.received ? cross(gaps.received, part, method, value) : value;
}

function cross<Value>(passage: Passage, part: keyof GapsByPart, method: string, value: Value): Value {
  const rows = passage[part];
  const resultType = part === 'results' && isRecord(value) ? value.resultType : undefined;
  if (resultType === 'input_required') return crossAsks(passage, value as JsonRecord) as Value;
  // Any other kind of result, such as a task, is an extension's.
  const isOwn = resultType === undefined || resultType === 'complete';
  const gaps = (isOwn ? own(rows, method) : undefined) ?? rows['*'];
  return translate(value === undefined && gaps?.supplies ? ({} as Value) : value, gaps);
}

function crossAsks(passage: Passage, given: JsonRecord): JsonRecord {
  const result = translate(given, passage.inputRequired);
  const asks = isRecord(result.inputRequests) ? Object.entries(result.inputRequests) : [];
  const changed = asks.flatMap(([key, ask]) => {
    if (!isRecord(ask) || typeof ask.method !== 'string') return [];
    const params = cross(passage, 'params', ask.method, ask.params);
    return params === ask.params ? [] : [[key, { ...ask, params }] as const];
  });
  return changed.length > 0 ? { ...result, inputRequests: Object.fromEntries([...asks, ...changed]) } : result;
}

/** A copy of a value with its gaps bridged, or the value itself if it has none. Members that no revision defines stay. */
export function translate<Value>(value: Value, gaps: Gaps | undefined): Value {
  if (!gaps || value === undefined) return value;
  if (gaps.asList === undefined) return bridge(value, gaps) as Value;
  const items = [value].flat();
  return bridge(gaps.asList || items.length !== 1 ? items : items[0], gaps) as Value;
}

function bridge(given: unknown, gaps: Gaps, isItem?: boolean): unknown {
  // `toJSON` is applied first, so that a value is translated as it will be sent: a `Date` as a string.
  const value = narrowed(isRecord(given) && typeof given.toJSON === 'function' ? given.toJSON() : given, gaps, isItem);
  const { onlyObjectWith, variants } = gaps;
  if (onlyObjectWith && !isObjectWith(value, onlyObjectWith)) return undefined;
  if (Array.isArray(value)) {
    return value.flatMap((item) => {
      const bridged = bridge(item, gaps, true);
      // An item that was missing from the start is left for the check to report.
      return bridged === undefined && item !== undefined ? [] : [bridged];
    });
  }
  if (!isRecord(value)) return value;
  if (variants) {
    const variant = typeof value.type === 'string' ? own(variants, value.type) : undefined;
    return variant === false ? translate(asText(value), variants.text || undefined) : translate(value, variant);
  }
  return rearranged(value, (given) => bridgeMembers(given, gaps), gaps);
}

function bridgeMembers(value: JsonRecord, { lacks, members, entries, schemaMaps }: Gaps): JsonRecord {
  const copy: [name: string, member: unknown][] = [];
  for (const name of Object.keys(value)) {
    if (lacks?.includes(name)) continue;
    const bridged = schemaMaps?.includes(name)
      ? withoutBooleanSchemas(value[name])
      : translate(value[name], entries ?? (members && own(members, name)));
    if (bridged !== undefined) copy.push([name, bridged]);
  }
  return Object.fromEntries(copy);
}

function isObjectWith(value: unknown, members: Readonly<JsonRecord>): boolean {
  return isRecord(value) && Object.entries(members).every(([name, member]) => value[name] === member);
}

/** A text block to replace one that the peer's revision lacks. A link keeps its URI; media gets only a notice. */
function asText({ type, uri, name = type, description, mimeType, annotations }: JsonRecord): JsonRecord {
  const text = uri
    ? `${name}: ${uri}${description ? ` (${description})` : ''}`
    : `[${mimeType ?? type} content left out: this client's protocol revision cannot carry it]`;
  return { type: 'text', text, ...(annotations !== undefined && { annotations }) };
}

function withoutBooleanSchemas(schemas: unknown): unknown {
  if (!isRecord(schemas)) return schemas;
  const spelledOut = (schema: unknown): unknown => (schema === true ? {} : schema === false ? { not: {} } : schema);
  return Object.fromEntries(Object.entries(schemas).map(([name, schema]) => [name, spelledOut(schema)]));
}
