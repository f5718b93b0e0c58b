import type { Rpc } from '../../client/connecting/rpc.js';
import { isRateLimited, mayPass, RemoteError } from '../../client/errors.js';
import type { CallOptions } from '../../client/options.js';
import type { ClientRuntime } from '../../client/running/runtime.js';
import { messageOf } from '../../protocol/errors.js';
import { quote } from '../../protocol/json.js';

/** A server that asks to be polled ends its stream often, so there is a pause between two passes. */
const pauseMs = 5_000;

/** An open listen that wants a resource. */
export interface Subscriber {
  readonly headers: CallOptions['headers'];
  end(error?: unknown): void;
}

/** Subscribes to resources again. A server that has restarted may still know a session, but not its subscriptions. */
export class Resubscriber {
  readonly #rpc: Rpc;
  readonly #runtime: ClientRuntime;
  readonly #subscribersOf: (uri: string) => Subscriber[];
  /** How often each URI has failed, the longest waiting first. */
  readonly #due = new Map<string, number>();
  #isRunning = false;

  constructor(rpc: Rpc, runtime: ClientRuntime, subscribersOf: (uri: string) => Subscriber[]) {
    this.#rpc = rpc;
    this.#runtime = runtime;
    this.#subscribersOf = subscribersOf;
  }

  /** Subscribes now, or in the next pass. */
  add(uris: readonly string[]): void {
    for (const uri of uris) this.#due.set(uri, 0);
    // It rejects only when the client closes.
    if (!this.#isRunning) this.#passes().catch(() => {});
  }

  async #passes(): Promise<void> {
    this.#isRunning = true;
    while (this.#due.size > 0 && this.#rpc.isOpen) {
      for (const [uri, failures] of [...this.#due]) await this.#subscribe(uri, failures);
      await this.#runtime.sleep(pauseMs);
    }
    this.#isRunning = false;
  }

  /**
   * Subscribes to one URI. A failure is retried `limits.reconnects` times, then ends the listens that want the URI. A
   * rate limit is retried without counting.
   */
  async #subscribe(uri: string, failures: number): Promise<void> {
    const { config } = this.#runtime;
    this.#due.delete(uri);
    const subscriber = this.#subscribersOf(uri).at(-1);
    if (!subscriber) return;
    try {
      const { headers } = subscriber;
      await this.#runtime.run({ headers }, (operation) => this.#rpc.call('resources/subscribe', { uri }, operation));
    } catch (error) {
      if (this.#runtime.isClosed) throw error;
      config.note(`Subscribing again to ${quote(uri)} failed: ${messageOf(error)}`);
      if (isRateLimited(error)) return void this.#due.set(uri, failures);
      // If the server refuses one URI, the listen goes on with its others, as when it was first opened.
      if (error instanceof RemoteError && !mayPass(error)) return;
      if (failures < config.limits.reconnects) this.#due.set(uri, failures + 1);
      else for (const each of this.#subscribersOf(uri)) each.end(error);
    }
  }
}
