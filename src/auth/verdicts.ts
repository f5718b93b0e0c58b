import { copyPlain } from '../protocol/json.js';
import type { Alleged } from './token-check.js';

export const longestRememberMs = 60_000;
/** The limit on the total characters of the cached tokens. Past it, the oldest are evicted. */
const mostHeld = 8 * 1024 * 1024;
/** What a verdict costs beyond its token. */
const overhead = 256;

interface Verdict {
  readonly alleged: Alleged;
  readonly until: number;
}

/**
 * Caches the tokens that have passed their check, so that a signature is not verified on every call. An entry ends
 * after `ms`, when its token expires, or when the keys that checked it are replaced. A failed check is never cached.
 */
export class Verdicts {
  readonly #ms: number;
  readonly #byHeader = new Map<string, Verdict>();
  #held = 0;

  constructor(ms: number) {
    this.#ms = ms;
  }

  /** Copies the claims, so that one request's changes to them do not reach another. */
  get(header: string): Alleged | undefined {
    const verdict = this.#byHeader.get(header);
    if (!verdict) return undefined;
    const { alleged, until } = verdict;
    const now = Date.now();
    // The second condition drops an entry that would outlast `ms` because the clock was set back.
    if (now < Math.min(until, alleged.basis?.until ?? until) && until <= now + this.#ms)
      return { ...alleged, claims: copyPlain(alleged.claims) };
    this.#forget(header);
    return undefined;
  }

  keep(header: string, alleged: Alleged): void {
    if (this.#ms === 0) return;
    const until = Math.min(Date.now() + this.#ms, Number(alleged.expiresAt ?? Number.POSITIVE_INFINITY));
    this.#forget(header);
    this.#byHeader.set(header, { alleged: { ...alleged, claims: copyPlain(alleged.claims) }, until });
    this.#held += header.length + overhead;
    for (const oldest of this.#byHeader.keys()) {
      if (this.#held <= mostHeld) return;
      this.#forget(oldest);
    }
  }

  #forget(header: string): void {
    if (this.#byHeader.delete(header)) this.#held -= header.length + overhead;
  }
}
