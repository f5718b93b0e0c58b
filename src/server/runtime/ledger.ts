import type { CallerId } from './caller.js';
import { Shares } from './shares.js';

/** One key of a store. */
export interface Booking {
  /** Who wrote it first. */
  readonly caller: CallerId;
  readonly bytes: number;
  readonly expiresAt: number;
  /** Its text, where the ledger is the store itself. */
  readonly value?: string;
}

/** What an entry costs beyond its text. */
const overheadBytes = 100;
/** How far a key may outgrow its booking when there is no room, so that a task can still be marked as ended. */
const slackBytes = 256;
const sweepEveryMs = 60_000;
/** A full ledger is not swept again for every write that it refuses. */
const fullSweepEveryMs = 50;

/** Which caller holds which keys of a store, until when. It never drops a live key to make room. */
export class Ledger {
  readonly #shares: Shares;
  readonly #bookings = new Map<string, Booking>();
  #sweptAt = 0;

  constructor(limitBytes: number) {
    this.#shares = new Shares(limitBytes);
  }

  get(key: string): Booking | undefined {
    if ((this.#bookings.get(key)?.expiresAt ?? 0) <= Date.now()) this.delete(key);
    return this.#bookings.get(key);
  }

  /** What writing `value` would book, to be given to `set`; `undefined` if its caller has no room for it. */
  quote(key: string, value: string, expiresAt: number, writer: CallerId): Booking | undefined {
    if (!Number.isFinite(expiresAt)) throw new TypeError('ttlMs must be a finite number');
    const { caller = writer, bytes: before = 0 } = this.get(key) ?? {};
    const bytes = key.length + value.length + overheadBytes;
    const fits = (): boolean => bytes <= before || this.#shares.admits(caller, bytes - before);
    if (Math.abs(Date.now() - this.#sweptAt) >= (fits() ? sweepEveryMs : fullSweepEveryMs)) {
      this.#sweptAt = Date.now();
      for (const each of this.#bookings.keys()) this.get(each);
    }
    if (fits()) return { caller, bytes, expiresAt };
    return before && bytes <= before + slackBytes ? { caller, bytes: before, expiresAt } : undefined;
  }

  set(key: string, booking: Booking): void {
    this.delete(key);
    this.#bookings.set(key, booking);
    this.#shares.add(booking.caller, booking.bytes);
  }

  /** Records a key if `write` succeeds. Room is reserved meanwhile, so concurrent writes cannot exceed the limit. */
  async setIf(key: string, booking: Booking, write: () => Promise<boolean>): Promise<boolean> {
    const growth = Math.max(0, booking.bytes - (this.get(key)?.bytes ?? 0));
    this.#shares.add(booking.caller, growth);
    try {
      const isWritten = await write();
      if (isWritten) this.set(key, booking);
      return isWritten;
    } finally {
      this.#shares.add(booking.caller, -growth);
    }
  }

  delete(key: string): void {
    const booking = this.#bookings.get(key);
    if (booking) this.#shares.add(booking.caller, -booking.bytes);
    this.#bookings.delete(key);
  }
}
