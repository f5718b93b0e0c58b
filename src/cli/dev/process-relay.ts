import { randomUUID } from 'node:crypto';
import type { Transport, TransportConnection } from '../../client.js';
import { type ProcessEvent, relayPaths, type TargetSummary, type WatchEvent } from '../../playground/relay-contract.js';
import { messageOf, Refusal } from '../../protocol/errors.js';
import type { Exchange } from '../../transports/http/exchange.js';
import type { Relay, Visit } from './dev-server.js';
import { messageBytes, openEvents, type PageEvents, readMessage } from './messages.js';

const mostProcesses = 16;

/** Gives each connection of the page a server process of its own, which ends with it. */
export class ProcessRelay implements Relay {
  readonly summary: TargetSummary;
  readonly #transport: Transport;
  readonly #running = new Map<string, TransportConnection>();
  readonly #ending = new Set<Promise<unknown>>();
  readonly #pages = new Set<PageEvents<WatchEvent>>();

  constructor(transport: Transport, name: string) {
    this.#transport = transport;
    this.summary = { label: `${name} over stdio` };
  }

  announce(event: WatchEvent): void {
    for (const page of this.#pages) page.send(event);
  }

  async serve(visit: Visit): Promise<void> {
    const { url, exchange } = visit;
    const route = `${exchange.method} ${url.pathname}`;
    if (route === `GET ${relayPaths.events}`) this.#subscribe(exchange);
    else if (route === `GET ${relayPaths.process}`) await this.#start(exchange);
    else if (route === `POST ${relayPaths.process}`) await this.#deliver(visit);
    else throw new Refusal(404, { message: 'There is nothing here' });
  }

  async close(): Promise<void> {
    for (const id of this.#running.keys()) this.#end(id);
    await Promise.all(this.#ending);
  }

  #subscribe(exchange: Exchange): void {
    const page = openEvents<WatchEvent>(exchange);
    this.#pages.add(page);
    exchange.onDisconnect(() => this.#pages.delete(page));
  }

  async #start(exchange: Exchange): Promise<void> {
    // The old server may hold a port or a lock that the new one needs.
    await Promise.all(this.#ending);
    const page = openEvents<ProcessEvent>(exchange);
    if (this.#running.size >= mostProcesses)
      return page.end({ type: 'ended', cause: `${mostProcesses} servers are running already. Close another tab.` });
    const id = randomUUID();
    const onClose = (cause: unknown): void => {
      page.end({ type: 'ended', cause: messageOf(cause) });
      this.#end(id);
    };
    const onMessage = (line: unknown): void =>
      page.send({ type: 'message', text: Buffer.from(line as Uint8Array).toString() });
    try {
      this.#running.set(id, await this.#transport.open({ messageBytes, onMessage, onClose }));
    } catch (error) {
      return onClose(error);
    }
    page.send({ type: 'started', id });
    exchange.onDisconnect(() => this.#end(id));
  }

  async #deliver({ url, exchange, response }: Visit): Promise<void> {
    const text = await readMessage(response.req);
    // A message for a server that has just ended is dropped. Its event stream tells the page why.
    await this.#running.get(url.searchParams.get('id') ?? '')?.send(text);
    exchange.respond(202, {});
  }

  #end(id: string): void {
    const ending = Promise.resolve(this.#running.get(id)?.close()).finally(() => this.#ending.delete(ending));
    this.#running.delete(id);
    this.#ending.add(ending);
  }
}
