import type { Gaps, GapsByPart, MessageGaps, Move, Passage, Supply } from '../gaps.js';
import { isRecord, type JsonRecord, own, valueAt, withValueAt } from '../json.js';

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

function bridge(given: unknown, gaps: Gaps): unknown {
  // What counts is what will be sent: a `Date` is a string.
  const value = isRecord(given) && typeof given.toJSON === 'function' ? given.toJSON() : given;
  const { onlyTypes, onlyObjectWith } = gaps;
  if (onlyTypes && !onlyTypes.some((type) => isOfType(value, type))) return undefined;
  if (onlyObjectWith && !isObjectWith(value, onlyObjectWith)) return undefined;
  if (!Array.isArray(value)) return bridgeOne(value, gaps);
  return value.flatMap((item) => {
    const bridged = bridge(item, onlyTypes ? { ...gaps, onlyTypes: undefined } : gaps);
    // An item that was missing from the start is left for the check to report.
    return bridged === undefined && item !== undefined ? [] : [bridged];
  });
}

function bridgeOne(value: unknown, gaps: Gaps): unknown {
  const { substitutes, variants, lacksVariants, lacks, members, entries, schemaMaps } = gaps;
  const { supplies = [], movesIn = [], movesOut = [] } = gaps;
  if (!isRecord(value)) {
    const pair = substitutes?.find(([lacked]) => lacked === value);
    return pair ? pair[1] : value;
  }
  if (lacksVariants?.includes(value.type as string)) return undefined;
  if (variants) {
    const variant = typeof value.type === 'string' ? own(variants, value.type) : undefined;
    return variant === false ? translate(asText(value), variants.text || undefined) : translate(value, variant);
  }
  const copy: [name: string, member: unknown][] = [];
  const put = (name: string, member: unknown): void => {
    const bridged = schemaMaps?.includes(name)
      ? withoutBooleanSchemas(member)
      : translate(member, entries ?? (members && own(members, name)));
    if (bridged !== undefined) copy.push([name, bridged]);
  };
  const isGiven = ({ from }: Move): boolean => valueAt(value, from) !== undefined;
  const given = movesIn.filter(isGiven).reduce(withMove, value);
  for (const name of Object.keys(given)) if (!lacks?.includes(name)) put(name, given[name]);
  for (const supply of supplies) {
    const { member, from, value: constant } = supply;
    if (copy.some(([name]) => name === member) || !applies(supply, given)) continue;
    put(member, (from && own(given, from)) ?? structuredClone(constant));
  }
  return movesOut.reduce(withMove, Object.fromEntries(copy));
}

function applies({ when = {} }: Supply | Move, holder: JsonRecord): boolean {
  return Object.entries(when).every(([name, values]) =>
    values.length > 0 ? values.includes(holder[name]) : holder[name] !== undefined,
  );
}

function withMove(holder: JsonRecord, move: Move): JsonRecord {
  const { from, to, keeps } = move;
  return applies(move, holder)
    ? withValueAt(keeps ? holder : withValueAt(holder, from), to, valueAt(holder, from))
    : holder;
}

function isOfType(value: unknown, type: string): boolean {
  if (type === 'integer') return Number.isInteger(value);
  return type === (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);
}

function isObjectWith(value: unknown, members: Readonly<JsonRecord>): boolean {
  return isRecord(value) && Object.entries(members).every(([name, member]) => value[name] === member);
}

/** A block of a type that the peer would reject. A link keeps its address; media can only be mentioned. */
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
