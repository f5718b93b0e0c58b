/** Whom a difference between two schemas breaks. */
export interface Effect {
  /** A value written for the old schema may now be refused, or no longer be understood. */
  readonly breaksWriters: boolean;
  /** A value written for the new schema may surprise a reader of the old one. */
  readonly breaksReaders: boolean;
}

/** A difference at one place in a value. */
export interface Finding extends Effect {
  /** Completes a sentence that begins with the path: "is now required". */
  readonly message: string;
}

export const effect = (breaksWriters: boolean, breaksReaders: boolean): Effect => ({ breaksWriters, breaksReaders });
export const narrower: Effect = effect(true, false);
export const wider: Effect = effect(false, true);
