import type { Logger } from '../api/context.js';
import type { ServerOptions } from '../api/options.js';

/** Where one server's warnings and masked failures go. */
export class Log {
  /** The server's name. */
  readonly name: string;
  readonly logger: Logger | undefined;
  readonly onError: ServerOptions['onError'];

  constructor(name: string, logger: Logger | undefined, onError: ServerOptions['onError']) {
    this.name = name;
    this.logger = logger;
    this.onError = onError;
  }

  /** Writes to the logger, or to stderr if there is none or it fails. Work in the background relies on it not to throw. */
  warn(message: string): void {
    const print = (): void => console.error(`[${this.name}] ${message}`);
    (async () => (this.logger ? this.logger.warn(message) : print()))().catch(print);
  }

  /** This log, falling back on that of a server through which the request came. */
  within(outer: Log): Log {
    return new Log(this.name, this.logger ?? outer.logger, this.onError ?? outer.onError);
  }
}
