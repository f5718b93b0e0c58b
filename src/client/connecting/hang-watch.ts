import { ClientError } from '../errors.js';
import { rowOf } from '../rows.js';
import type { Operation } from '../running/operation.js';
import type { Link } from './link.js';

interface Ping {
  readonly link: Link;
  readonly id: number;
  readonly sentAt: number;
  /** How many messages had been received when it was sent. */
  readonly received: number;
}

/** Closes a stream that all calls share once its far end has stopped answering, so that a new one is opened. */
export class HangWatch {
  readonly #patienceMs: number;
  #ping: Ping | undefined;

  constructor(patienceMs: number) {
    this.#patienceMs = patienceMs;
  }

  /** A request has timed out or been cancelled. The first pings the server, and a later one judges its silence. */
  noteGivenUp(link: Link, operation: Operation): void {
    const { rpc } = link;
    const ping = this.#ping;
    if (ping?.link === link && ping.received === rpc.received) {
      // A server that does one thing at a time may be busy with an earlier call that is still awaited.
      const mayBeBusy = [...rpc.pending.values()].some(
        (each) => !each.onChange && (each.id < ping.id || each.operation.isOlderThan(operation)),
      );
      if (!mayBeBusy && performance.now() - ping.sentAt >= this.#patienceMs)
        rpc.close(new ClientError('closed', `The server did not answer a ping within ${this.#patienceMs} ms`));
      return;
    }
    const { id, method, params } = link.isModern
      ? link.encode(rowOf('requests', 'server/discover'), {}, operation)
      : { id: rpc.nextId(), method: 'ping', params: undefined };
    this.#ping = { link, id, sentAt: performance.now(), received: rpc.received };
    const text = JSON.stringify({ jsonrpc: '2.0', id, method, params });
    rpc.post(text, { headers: operation.options.headers }).then((failure) => {
      // A ping that was refused, as by a rate limit, is owed no answer.
      if (failure instanceof ClientError && failure.kind !== 'timeout' && this.#ping?.id === id) this.#ping = undefined;
    });
  }
}
