/** What an entry costs beyond its text. */
const overheadBytes = 200;

/** A cache of strings that expire, with a limit on its total size. The least recently used are evicted first. */
export class Shelf {
  readonly #entries = new Map<string, { readonly text: string; readonly expiresAt: number }>();
  readonly #maxBytes: number;
  #bytes = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  get(key: string): string | undefined {
    const entry = this.#entries.get(key);
    this.#remove(key);
    if (!entry || entry.expiresAt <= Date.now()) return undefined;
    this.set(key, entry.text, entry.expiresAt);
    return entry.text;
  }

  set(key: string, text: string, expiresAt: number): void {
    this.#remove(key);
    if (sizeOf(text) > this.#maxBytes) return;
    this.#entries.set(key, { text, expiresAt });
    this.#bytes += sizeOf(text);
    for (const oldest of this.#entries.keys()) {
      if (this.#bytes <= this.#maxBytes) break;
      this.#remove(oldest);
    }
  }

  #remove(key: string): void {
    const entry = this.#entries.get(key);
    if (entry) this.#bytes -= sizeOf(entry.text);
    this.#entries.delete(key);
  }
}

/** A character takes two bytes at most. */
function sizeOf(text: string): number {
  return text.length * 2 + overheadBytes;
}
