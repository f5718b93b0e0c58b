import type { Carrier, Delivery } from '../../client/connecting/carrier.js';
import { BusySet } from '../../protocol/support/busy-map.js';
import { backgroundTimer } from '../../protocol/support/timers.js';
import type { StreamPosition } from './event-parser.js';
import { discard, type HttpEndpoint, httpError, isEventStream, responseIn } from './http-endpoint.js';

/** How long a stream may stay open after its answer. Cutting it at once would cost a reusable connection. */
const lingerMs = 1_000;

/** Streamable HTTP: each message is a POST, and whatever concerns it comes back in the response. */
export class HttpCarrier implements Carrier {
  readonly hasResponses = true;
  readonly endpoint: HttpEndpoint;
  readonly #running = new BusySet<AbortController>();

  constructor(endpoint: HttpEndpoint) {
    this.endpoint = endpoint;
  }

  async send(delivery: Delivery): Promise<number> {
    const running = new AbortController();
    const forget = delivery.operation.onStop(() => running.abort());
    this.#running.add(running);
    try {
      return await this.exchange(delivery, running);
    } catch (error) {
      // A request whose response is late is still open.
      if (delivery.operation.isRepeatable) running.abort();
      throw error;
    } finally {
      forget();
      this.#running.delete(running);
    }
  }

  close(): void | Promise<void> {
    for (const running of this.#running.values()) running.abort();
  }

  protected async exchange(
    delivery: Delivery,
    running: AbortController,
    position: StreamPosition = {},
  ): Promise<number> {
    const response = await this.post(delivery, running.signal);
    const { ok, status } = response;
    if (!ok) delivery.operation.retryAfter = response.headers.get('retry-after');
    if (ok && !delivery.isPending()) {
      discard(response);
    } else if (ok && isEventStream(response)) {
      await this.readMessages(response, delivery, running, position);
    } else {
      const body = await this.endpoint.readBody(response, delivery.operation);
      if (!ok && (status === 401 || status === 403 || !delivery.isPending() || !responseIn(body)?.error))
        throw httpError(response, body);
      if (body.length > 0) delivery.receive(body, status);
    }
    return status;
  }

  protected post({ text, headers, operation }: Delivery, signal: AbortSignal): Promise<Response> {
    const all = { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers };
    return this.endpoint.fetch({ method: 'POST', headers: all, body: text, signal, operation });
  }

  protected async readMessages(
    response: Response,
    delivery: Delivery,
    running: AbortController,
    position: StreamPosition,
  ): Promise<void> {
    let lingering: ReturnType<typeof setTimeout> | undefined;
    const onEvent = (data: string, name: string): void => {
      if (name === 'message') delivery.receive(data, response.status);
      if (!delivery.isPending()) lingering ??= backgroundTimer(lingerMs, () => running.abort());
    };
    await this.endpoint
      .readEvents(response, position, onEvent, delivery.operation)
      .finally(() => clearTimeout(lingering));
  }
}
