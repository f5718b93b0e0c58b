import type { Rpc } from '../../client/connecting/rpc.js';
import { hasCode, mayPass } from '../../client/errors.js';
import type { CallOptions } from '../../client/options.js';
import { noTimeout } from '../../client/running/operation.js';
import type { ClientRuntime } from '../../client/running/runtime.js';
import { messageOf } from '../../protocol/errors.js';
import { quote } from '../../protocol/json.js';

/** A server that asks to be polled ends its stream often, so there is a pause between two passes. */
const pauseMs = 5_000;

interface Due {
  readonly headers: CallOptions['headers'];
  readonly failures: number;
}

/** Subscribes to resources again. A server that has restarted may still know a session, but not its subscriptions. */
export class Resubscriber {
  readonly #rpc: Rpc;
  readonly #runtime: ClientRuntime;
  readonly #isWanted: (uri: string) => boolean;
  /** By URI, the longest waiting first. */
  readonly #due = new Map<string, Due>();
  #isRunning = false;

  constructor(rpc: Rpc, runtime: ClientRuntime, isWanted: (uri: string) => boolean) {
    this.#rpc = rpc;
    this.#runtime = runtime;
    this.#isWanted = isWanted;
  }

  /** Subscribes now, or in the next pass. Each URI comes with the headers of a listen that wants it. */
  add(uris: readonly (readonly [uri: string, headers: Due['headers']])[]): void {
    for (const [uri, headers] of uris) this.#due.set(uri, { headers, failures: 0 });
    // It rejects only when the client closes.
    if (!this.#isRunning) this.#passes().catch(() => {});
  }

  async #passes(): Promise<void> {
    this.#isRunning = true;
    while (this.#due.size > 0 && this.#rpc.isOpen) {
      for (const [uri, due] of [...this.#due]) await this.#subscribe(uri, due);
      await this.#runtime.run({ timeout: noTimeout }, (operation) => operation.sleep(pauseMs));
    }
    this.#isRunning = false;
  }

  /** A failure that may pass is tried again, up to `limits.reconnects` times. A rate limit is waited out. */
  async #subscribe(uri: string, { headers, failures }: Due): Promise<void> {
    const { config } = this.#runtime;
    this.#due.delete(uri);
    if (!this.#isWanted(uri)) return;
    try {
      await this.#runtime.run({ headers }, (operation) => this.#rpc.call('resources/subscribe', { uri }, operation));
    } catch (error) {
      if (this.#runtime.isClosed) throw error;
      if (hasCode(error, 429)) this.#due.set(uri, { headers, failures });
      else if (mayPass(error) && failures < config.limits.reconnects)
        this.#due.set(uri, { headers, failures: failures + 1 });
      config.note(`Subscribing again to ${quote(uri)} failed: ${messageOf(error)}`);
    }
  }
}
