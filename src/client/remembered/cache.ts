import { canonicalJson } from '../../json-schema/json.js';
import type { JsonRecord } from '../../protocol/json.js';
import type { NotificationMessage } from '../../protocol/wire/parse-message.js';
import { describeLaterMeta } from './caller.js';

interface Entry {
  readonly method: string;
  readonly uri: unknown;
  /** As text, so that each reader gets a copy and its size is known. */
  readonly result: string;
  /** By both clocks: the steady one stops while a laptop sleeps, and the other can be set back. */
  readonly freshUntil: { readonly steady: number; readonly wall: number };
}

const mostEntries = 1_000;

const isFresh = ({ freshUntil }: Entry): boolean =>
  performance.now() < freshUntil.steady && Date.now() < freshUntil.wall;

/** The answers that servers have allowed to be kept. When it is full, the oldest go. */
export class Cache {
  /** Changes whenever something is invalidated, so that an answer which was under way is not kept. */
  generation = 0;
  readonly #mostBytes: number;
  readonly #entries = new Map<string, Entry>();
  #bytes = 0;

  constructor(mostBytes: number) {
    this.#mostBytes = mostBytes;
  }

  /** @param caller The key of the request's caller. A private answer is given only to the caller that got it. */
  get(method: string, params: JsonRecord, caller: string): JsonRecord | undefined {
    const { shared, own } = keysOf(method, params, caller);
    const entry = this.#entries.get(own) ?? this.#entries.get(shared);
    return entry && isFresh(entry) ? JSON.parse(entry.result) : undefined;
  }

  set(method: string, params: JsonRecord, caller: string, result: JsonRecord): void {
    const { shared, own } = keysOf(method, params, caller);
    this.#delete(shared);
    this.#delete(own);
    const ttlMs = Number(result.ttlMs);
    if (!ttlMs) return;
    const text = JSON.stringify(result);
    const key = result.cacheScope === 'public' ? shared : own;
    this.#entries.set(key, {
      method,
      uri: params.uri,
      result: text,
      freshUntil: { steady: performance.now() + ttlMs, wall: Date.now() + ttlMs },
    });
    this.#bytes += key.length + text.length;
    for (const oldest of this.#entries.keys()) {
      if (this.#entries.size <= mostEntries && this.#bytes <= this.#mostBytes) break;
      this.#delete(oldest);
    }
  }

  /** Forgets what a change outdates: the lists of its kind, or a resource and those that contain it. */
  outdate(change?: NotificationMessage): void {
    const kind = change ? `${change.method.split('/')[1]}/` : '';
    const uri = change?.params?.uri;
    this.forget((entry) =>
      typeof uri === 'string'
        ? typeof entry.uri === 'string' && uri.startsWith(entry.uri)
        : !change || (entry.method.startsWith(kind) && entry.uri === undefined),
    );
  }

  forget(which: (entry: Entry) => boolean): void {
    this.generation++;
    for (const [key, entry] of this.#entries) if (which(entry)) this.#delete(key);
  }

  #delete(key: string): void {
    const entry = this.#entries.get(key);
    if (entry) this.#bytes -= key.length + entry.result.length;
    this.#entries.delete(key);
  }
}

function keysOf(method: string, { _meta, ...params }: JsonRecord, caller: string): { shared: string; own: string } {
  const shared = canonicalJson([method, params]) + describeLaterMeta(_meta);
  return { shared, own: `${shared} ${caller}` };
}
