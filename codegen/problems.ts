/** A fault in the generator's input. Its message says what to change, so it is shown without a stack. */
export class GenerateError extends Error {
  override readonly name = 'GenerateError';
}

/** Several faults at once, which are each shown on a line of their own. */
export class Faults extends GenerateError {
  readonly lines: readonly string[];

  constructor(...lines: string[]) {
    super(lines.join(' '));
    this.lines = lines;
  }
}

/** Receives what does not stop generation, but that a person should read. */
export type Warn = (message: string) => void;
