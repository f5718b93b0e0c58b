import { isRecord, valueAt } from '../../../src/protocol/json.js';

const mostKept = 10_000;

/** The client rounds long numbers as it parses. This restores their digits in schemas, sampling messages and logs. */
export class Originals {
  /** The exact values, by the JSON of their rounded form. If two round alike, the one received last wins. */
  readonly #exact = new Map<string, unknown>();

  note(message: unknown, exact: () => unknown): void {
    const parts = partsOf(message);
    const originals = parts.some((part) => part !== undefined) ? partsOf(exact()) : [];
    for (const [at, original] of originals.entries()) {
      const key = JSON.stringify(parts[at]);
      this.#exact.delete(key);
      if (key !== JSON.stringify(original)) this.#exact.set(key, original);
      if (this.#exact.size > mostKept) this.#exact.delete(this.#exact.keys().next().value as string);
    }
  }

  of<Value>(value: Value): Value {
    return ((this.#exact.size > 0 && this.#exact.get(JSON.stringify(value))) || value) as Value;
  }
}

function partsOf(message: unknown): unknown[] {
  const inResult = (member: string): unknown[] => {
    const found = valueAt(message, ['result', member]);
    return isRecord(found) || Array.isArray(found) ? Object.values(found) : [];
  };
  return [
    valueAt(message, ['params', 'data']),
    ...[message, ...inResult('inputRequests')].flatMap((ask) => [
      valueAt(ask, ['params', 'requestedSchema']),
      valueAt(ask, ['params', 'messages']),
    ]),
    ...inResult('tools').flatMap((tool) => [valueAt(tool, ['inputSchema']), valueAt(tool, ['outputSchema'])]),
  ];
}
