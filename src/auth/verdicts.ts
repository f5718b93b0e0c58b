import { copyPlain } from '../protocol/json.js';
import type { Alleged } from './token-check.js';

export const longestRememberMs = 60_000;
/** The characters of all the tokens that are remembered. Past it, the oldest go. */
const mostHeld = 8 * 1024 * 1024;
/** What a verdict costs beyond its token. */
const overhead = 256;

interface Verdict {
  readonly alleged: Alleged;
  readonly until: number;
}

/**
 * The tokens that have passed their check, so that a signature is verified once and not on every call. A verdict ends
 * after `ms`, with its token, or with the keys that it rests on, whichever is first. A bad token is never remembered.
 */
export class Verdicts {
  readonly #ms: number;
  readonly #byHeader = new Map<string, Verdict>();
  #held = 0;

  constructor(ms: number) {
    this.#ms = ms;
  }

  /** Each request gets claims of its own, as it would from the check. */
  get(header: string): Alleged | undefined {
    const verdict = this.#byHeader.get(header);
    if (!verdict) return undefined;
    const { alleged, until } = verdict;
    const now = Date.now();
    // A clock that is set back must not lengthen it.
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
