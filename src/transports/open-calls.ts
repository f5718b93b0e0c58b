import { unavailable } from '../protocol/errors.js';
import { BusySet } from '../protocol/support/busy-map.js';
import type { NotificationMessage } from '../protocol/wire/parse-message.js';
import type { Call, Edge } from '../server/serving/call.js';
import type { Sender } from '../server/serving/channel.js';
import { notificationCall } from '../server/serving/notifications.js';
import type { Service } from '../server/serving/service.js';
import { shuttingDown } from '../server/serving/shutting-down.js';

/** The requests that one transport is serving, so that it can close gracefully. */
export class OpenCalls {
  readonly calls = new BusySet<Call>();
  #closed: Promise<void> | undefined;
  #onEmpty: (() => void) | undefined;

  get isClosing(): boolean {
    return this.#closed !== undefined;
  }

  /** Runs a call, unless the transport is closing. Its channel must `delete` it when it ends. */
  start(call: Call, edge: Pick<Edge, 'answer'>): void {
    if (this.isClosing) call.fail(unavailable(shuttingDown));
    if (call.isSettled) return;
    this.calls.add(call);
    const running = call.run(edge);
    // Keeps the request alive on workerd, so a cancelled handler can clean up and an older client can resume.
    call.channel.http?.lifetime?.waitUntil(running);
  }

  /** Hands a client's notification to the server's handler for it, if there is one. */
  hear(service: Service, notification: NotificationMessage, from: Sender, edge: Edge): void {
    const call: Call | undefined = notificationCall(service, notification, from, () => call && this.delete(call));
    if (call) this.start(call, { answer: () => edge.hear(call) });
  }

  delete(call: Call): void {
    this.calls.delete(call);
    if (this.calls.size === 0) this.#onEmpty?.();
  }

  /** Ends listens, and gives other requests `graceMs` to finish. The rest then get an error, and their signals fire. */
  close(graceMs: number): Promise<void> {
    this.#closed ??= new Promise((resolve) => {
      if (this.calls.size === 0) return resolve();
      for (const call of this.calls.values()) call.windDown();
      const timer = setTimeout(() => {
        for (const call of this.calls.values()) call.fail(unavailable(shuttingDown));
      }, graceMs);
      this.#onEmpty = () => {
        clearTimeout(timer);
        resolve();
      };
    });
    return this.#closed;
  }
}
