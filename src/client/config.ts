import { isPromise } from '../loading/lazy.js';
import { messageOf } from '../protocol/errors.js';
import type { Issue } from '../protocol/issues.js';
import { quote } from '../protocol/json.js';
import { withLimits } from '../protocol/support/with-limits.js';
import { invalid, withIssues } from './errors.js';
import { type ClientLimits, defaultLimits } from './limits.js';
import type { ClientOptions, Diagnostic } from './options.js';
import { inFull } from './timeout.js';

/** What a client was configured with, and the ways to report that follow from it. It never changes. */
export class ClientConfig {
  readonly options: ClientOptions;
  readonly limits: ClientLimits;

  constructor(options: ClientOptions) {
    this.options = options;
    this.limits = withLimits(defaultLimits, options.limits, ['reconnects']);
    this.noteIgnoredTimeout(options);
  }

  /** Untyped code may pass a bare `timeout` of 0 or the like. The call goes on under the deadlines that it would have had. */
  noteIgnoredTimeout({ timeout }: Pick<ClientOptions, 'timeout'>): void {
    if (timeout === undefined || typeof inFull(timeout) === 'object') return;
    this.note(`A timeout of ${quote(String(timeout))} is ignored; give a positive number, or Infinity for none`);
  }

  report(message: string, issues: readonly Issue[] = []): void {
    this.#tell({ message: withIssues(message, issues), issues });
  }

  /** Reports an event that no server message is to blame for, such as a reconnection or a failed callback. */
  note(message: string): void {
    this.#tell({ message, issues: [], isBlameless: true });
  }

  /** Reports a server's fault that can be put up with. Under `strict` it throws instead. */
  tolerate(message: string, issues: readonly Issue[] = []): void {
    if (this.options.strict) throw invalid(message, issues);
    this.report(message, issues);
  }

  /** Calls one of the program's callbacks, whose failure must not reach the connection. */
  callBack<Args extends unknown[]>(callback: ((...args: Args) => unknown) | undefined, ...args: Args): void {
    const failed = (error: unknown): void => this.report(`A callback failed: ${messageOf(error)}`);
    try {
      const returned = callback?.(...args);
      if (isPromise(returned)) returned.then(undefined, failed);
    } catch (error) {
      failed(error);
    }
  }

  #tell(diagnostic: Diagnostic): void {
    // If this callback fails, there is nowhere left to report to.
    (async () => this.options.onDiagnostic?.(diagnostic))().catch(() => {});
  }
}
