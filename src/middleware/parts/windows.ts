import { unavailable } from '../../protocol/errors.js';

interface Window {
  count: number;
  readonly endsAt: number;
  readonly opener: string;
}

/** Anyone may open a window until there are this many. Those with under `few` open may go on to twice as many. */
const sharedRoom = 100_000;
const few = 4;
const sweepEveryMs = 1_000;

/** Counts in fixed windows of one length, in this process. A window is never dropped before its end. */
export class Windows {
  readonly #windowMs: number;
  /** In the order of their ends. */
  readonly #windows = new Map<string, Window>();
  readonly #opened = new Map<string, number>();
  #sweptAt = 0;

  constructor(windowMs: number) {
    this.#windowMs = windowMs;
  }

  /** Counts one in the window of `key`, if it has one. */
  add(key: string, now: number): Readonly<Window> | undefined {
    const window = this.#windows.get(key);
    if (!window || !this.#isOpen(window, now)) return undefined;
    window.count++;
    return window;
  }

  /** @param opener The caller that the window counts against, since one caller may make up any number of keys. */
  open(key: string, opener: string, now: number): void {
    this.#close(key);
    if (Math.abs(now - this.#sweptAt) >= sweepEveryMs) this.#sweep(now);
    const opened = this.#opened.get(opener) ?? 0;
    if (this.#windows.size >= (opened < few ? 2 * sharedRoom : sharedRoom)) {
      throw unavailable('Too many callers are being counted');
    }
    this.#windows.set(key, { count: 1, endsAt: now + this.#windowMs, opener });
    this.#opened.set(opener, opened + 1);
  }

  /** A window that starts in the future was opened before the clock was set back, and counts as closed. */
  #isOpen({ endsAt }: Window, now: number): boolean {
    return now < endsAt && endsAt <= now + this.#windowMs;
  }

  #sweep(now: number): void {
    this.#sweptAt = now;
    for (const [key, window] of this.#windows) {
      if (this.#isOpen(window, now)) return;
      this.#close(key);
    }
  }

  #close(key: string): void {
    const opener = this.#windows.get(key)?.opener;
    if (opener === undefined) return;
    this.#windows.delete(key);
    const left = (this.#opened.get(opener) ?? 1) - 1;
    if (left > 0) this.#opened.set(opener, left);
    else this.#opened.delete(opener);
  }
}
