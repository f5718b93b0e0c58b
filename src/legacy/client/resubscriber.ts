import type { Rpc } from '../../client/connecting/rpc.js';
import { hasCode, mayPass } from '../../client/errors.js';
import type { CallOptions } from '../../client/options.js';
import { noTimeout } from '../../client/running/operation.js';
import type { ClientRuntime } from '../../client/running/runtime.js';
import { messageOf } from '../../protocol/errors.js';
import { quote } from '../../protocol/json.js';

/** A server that asks to be polled ends its stream often, so there is a pause between two passes. */
const pauseMs = 5_000;

/** Subscribes to resources again. A server that has restarted may still know a session, but not its subscriptions. */
export class Resubscriber {
  readonly #rpc: Rpc;
  readonly #runtime: ClientRuntime;
  readonly #wanted: () => ReadonlyMap<string, CallOptions['headers']>;
  #isDue = false;
  #isRunning = false;

  /** @param wanted Gives the URIs that are listened for now, each with the headers of its listen. */
  constructor(rpc: Rpc, runtime: ClientRuntime, wanted: () => ReadonlyMap<string, CallOptions['headers']>) {
    this.#rpc = rpc;
    this.#runtime = runtime;
    this.#wanted = wanted;
  }

  /** Starts a pass, now or after the one that is under way. */
  start(): void {
    this.#isDue = true;
    if (this.#isRunning) return;
    this.#isRunning = true;
    // It rejects only when the client closes.
    this.#passes().catch(() => {});
  }

  async #passes(): Promise<void> {
    while (this.#isDue && this.#rpc.isOpen && this.#wanted().size > 0) {
      this.#isDue = false;
      for (const [uri, headers] of this.#wanted()) await this.#subscribe(uri, headers);
      await this.#runtime.run({ timeout: noTimeout }, (operation) => operation.sleep(pauseMs));
    }
    this.#isRunning = false;
  }

  async #subscribe(uri: string, headers: CallOptions['headers']): Promise<void> {
    try {
      await this.#runtime.run({ headers }, (operation) => this.#rpc.call('resources/subscribe', { uri }, operation));
    } catch (error) {
      if (this.#runtime.isClosed) throw error;
      this.#isDue ||= mayPass(error) || hasCode(error, 429);
      this.#runtime.config.note(`Subscribing again to ${quote(uri)} failed: ${messageOf(error)}`);
    }
  }
}
