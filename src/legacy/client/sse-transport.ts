import type { Carrier } from '../../client/connecting/carrier.js';
import type { Rpc } from '../../client/connecting/rpc.js';
import { ClientError, SessionExpired } from '../../client/errors.js';
import type { Operation } from '../../client/running/operation.js';
import { quote } from '../../protocol/json.js';
import { parseUrl } from '../../protocol/support/url.js';
import { discard, type HttpEndpoint, httpError, isEventStream } from '../../transports/client/http-endpoint.js';
import type { StreamReader } from '../../transports/client/silence.js';

/** HTTP+SSE, from 2024-11-05: one stream carries all that the server says, and its first event says where to POST. */
export async function openSseCarrier(
  endpoint: HttpEndpoint,
  rpc: Rpc,
  opening: Operation,
  silenceMs: number,
): Promise<Carrier> {
  const closing = new AbortController();
  const { signal } = closing;
  const forget = opening.onStop(() => closing.abort());
  let url: string;
  try {
    const headers = { accept: 'text/event-stream' };
    const response = await endpoint.fetch({ method: 'GET', headers, signal, operation: opening });
    if (!response.ok || !isEventStream(response)) throw httpError(response);
    url = await readStream(endpoint, response, rpc, silenceMs);
  } catch (error) {
    closing.abort();
    throw error;
  } finally {
    forget();
  }
  let posted = 0;
  return {
    hasResponses: false,
    async send({ text: body, operation }) {
      const request = { url, headers: { 'content-type': 'application/json' }, body, operation };
      const response = await endpoint.fetch({ method: 'POST', ...request, signal: operation.signal });
      // A 404 for one of the handshake's two messages more likely means a wrong address, as behind a proxy that adds a
      // prefix.
      const hasExpired = response.status === 404 && posted >= 2;
      if (!response.ok && !hasExpired) throw httpError(response, await endpoint.readBody(response));
      discard(response);
      if (hasExpired) throw new SessionExpired();
      posted++;
    },
    close: () => closing.abort(),
  };
}

/** Resolves with the address to POST to, and goes on reading. */
function readStream(endpoint: HttpEndpoint, response: Response, rpc: Rpc, silenceMs: number): Promise<string> {
  const reader: StreamReader = {
    silenceMs,
    // A call that blocks the server stops its keep-alives too, so a running call is left to its own timeout.
    get isRepeatable() {
      return rpc.pending.size === 0;
    },
    // Every answer waits behind the message that is arriving.
    touch() {
      for (const { operation } of rpc.pending.values()) operation.touch();
    },
  };
  return new Promise((resolve, reject) => {
    const onEvent = (data: string, name: string): void => {
      const url = name === 'endpoint' ? parseUrl(data, endpoint.url) : undefined;
      // The first event settles the promise, so later ones cannot move the endpoint.
      if (url?.origin === new URL(endpoint.url).origin) resolve(url.href);
      else
        reject(new ClientError('invalid', `The server's first event is no endpoint at its own origin: ${quote(data)}`));
      if (name === 'message') rpc.onMessage(data);
    };
    const ended = (error: unknown = new ClientError('closed', "The server's event stream ended")): void => {
      reject(error);
      rpc.onClose(error);
    };
    endpoint.readEvents(response, {}, onEvent, reader).then(() => ended(), ended);
  });
}
