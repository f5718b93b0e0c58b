import { pipeline } from 'node:stream/promises';
import { createParser } from 'eventsource-parser';
import { ClientConfig } from '../../client/config.js';
import { Credentials } from '../../client/connecting/credentials.js';
import { asClientError } from '../../client/errors.js';
import type { ClientOptions } from '../../client/options.js';
import { ClientRuntime } from '../../client/running/runtime.js';
import { relayPaths, type TargetSummary } from '../../playground/relay-contract.js';
import { Refusal } from '../../protocol/errors.js';
import { parseUrl } from '../../protocol/support/url.js';
import { HttpEndpoint, serverUrl } from '../../transports/client/http-endpoint.js';
import type { Relay, Visit } from './dev-server.js';
import { readMessage } from './messages.js';

const methods = ['GET', 'POST', 'DELETE'] as const;
/** Only the protocol's headers pass, either way: no cookie, credential or challenge. */
const passed = /^(accept|content-type|last-event-id|retry-after|mcp-.+)$/;
const mostAnnouncementBytes = 8_192;

/** Passes the page's requests on to the target, adding the credentials that the page never sees. */
export class HttpRelay implements Relay {
  readonly summary: TargetSummary & { readonly url: string };
  readonly #endpoint: HttpEndpoint;
  /** Where the target's open HTTP+SSE streams have said that they take messages. */
  readonly #announced = new Set<URL>();

  constructor(url: string, headers: Readonly<Record<string, string>> | undefined, options: ClientOptions) {
    const config = new ClientConfig(options);
    const href = serverUrl(url);
    const credentials =
      options.auth === undefined ? undefined : new Credentials(href, options.auth, new ClientRuntime(config));
    this.#endpoint = new HttpEndpoint(href, headers, config, credentials);
    const { origin, pathname } = new URL(url);
    this.summary = { label: origin + pathname, url: origin + pathname };
  }

  async serve({ url, exchange, response }: Visit): Promise<void> {
    const method = methods.find((each) => each === exchange.method);
    if (!method || url.pathname !== relayPaths.http) throw new Refusal(404, { message: 'There is nothing here' });
    const destination = this.#destination(url.searchParams.get('url'));
    const left = new AbortController();
    exchange.onDisconnect(() => left.abort());
    const body = method === 'POST' && { body: await readMessage(response.req) };
    const answer = await this.#endpoint
      .fetch({ method, url: destination, headers: passedOf(exchange.headers()), signal: left.signal, ...body })
      .catch((error) => {
        const failure = asClientError(error);
        // The page retries after a 502 but not a 401, and here each retry would start another sign-in.
        throw failure.kind === 'unauthorized' ? new Refusal(401, { message: failure.message }) : failure;
      });
    response.writeHead(answer.status, passedOf(answer.headers)).flushHeaders();
    const chunks = answer.body ?? [];
    await pipeline(method === 'GET' ? this.#heedingAnnouncement(chunks) : chunks, response);
  }

  #destination(wanted: string | null): string {
    if (wanted === this.summary.url) return this.#endpoint.url;
    const announced = [...this.#announced].find(({ href }) => href === wanted);
    if (announced) return announced.href;
    throw new Refusal(403, { message: 'tenon dev reaches only the target that it was started with' });
  }

  async *#heedingAnnouncement(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): AsyncIterable<Uint8Array> {
    const base = new URL(this.summary.url);
    const decoder = new TextDecoder();
    let unread = mostAnnouncementBytes;
    let announced: URL | undefined;
    const parser = createParser({
      onEvent: ({ event, data }) => {
        if (announced || event !== 'endpoint') return;
        announced = parseUrl(data, base);
        if (announced?.origin === base.origin) this.#announced.add(announced);
      },
    });
    try {
      for await (const chunk of chunks) {
        if (unread > 0) parser.feed(decoder.decode(chunk.subarray(0, unread), { stream: true }));
        unread -= chunk.length;
        yield chunk;
      }
    } finally {
      if (announced) this.#announced.delete(announced);
    }
  }
}

function passedOf(headers: Iterable<readonly [string, string]>): Record<string, string> {
  return Object.fromEntries([...headers].filter(([name]) => passed.test(name)));
}
