export type JsonRecord = Record<string, unknown>;

/** Whether `value` is what JSON calls an object. */
export function isRecord(value: unknown): value is JsonRecord {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Whether `value` is an object or a list. */
export function isContainer(value: unknown): value is JsonRecord {
  return typeof value === 'object' && value !== null;
}

/** Looks up a key that a peer chose, which must never find something inherited. */
export function own<Value>(record: Readonly<Record<string, Value>>, key: string): Value | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

/** `text`, or its first `length` characters and an ellipsis. */
export function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/** A peer's text, made fit to stand in a message of ours: quoted, escaped and short. */
export function quote(text: string): string {
  return JSON.stringify(shorten(text, 200));
}

/** Gives `12` for 0.0120 and for 1.2e5, so that two spellings of a number can be compared. */
export function significantDigits(numeral: string): string {
  return /[1-9](?:\d*[1-9])?/.exec(numeral.replace(/\.|e.*/gi, ''))?.[0] ?? '';
}

/** JSON in which equal values give equal text, whatever the order of their keys. Stored digests depend on that text. */
export function canonicalJson(value: unknown): string {
  const byKey = ([a]: [string, unknown], [b]: [string, unknown]): number => (a < b ? -1 : 1);
  return JSON.stringify(value, (_, member) =>
    isRecord(member) ? Object.fromEntries(Object.entries(member).sort(byKey)) : member,
  );
}

/** A copy made through JSON, so it holds only what would be sent. */
export function jsonCopy<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value));
}

/** Copies the lists and plain objects in `value`, many times faster than `structuredClone`. */
export function copyPlain<Value>(value: Value): Value {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(copyPlain) as Value;
  if (Object.getPrototypeOf(value) !== Object.prototype) return value;
  const copy = { ...value };
  for (const key in copy) if (typeof copy[key] === 'object') copy[key] = copyPlain(copy[key]);
  return copy;
}

/**
 * A value's built-in class, such as `Map`. Unlike `instanceof`, it holds for a value of another realm, which Node's own
 * errors and buffers are under Jest or jsdom.
 */
export function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

export function isError(value: unknown): value is Error {
  return value instanceof Error || classOf(value) === 'Error';
}

export function messageOf(error: unknown): string {
  return isError(error) ? error.message : String(error);
}
