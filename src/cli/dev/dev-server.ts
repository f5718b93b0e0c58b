import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { servePage } from '../../playground/page.js';
import { relayFaultHeader, relayPaths, type TargetSummary } from '../../playground/relay-contract.js';
import { messageOf, Refusal } from '../../protocol/errors.js';
import { NodeExchange } from '../../transports/http/node-exchange.js';

/** One admitted request of the page. */
export interface Visit {
  readonly url: URL;
  readonly exchange: NodeExchange;
  readonly response: ServerResponse;
}

/** Passes the page's requests to the one target, which is all that the page can reach. */
export interface Relay {
  readonly summary: TargetSummary;
  /** Throws a `Refusal` for what it does not serve. */
  serve(visit: Visit): Promise<void>;
  close?(): Promise<void>;
}

interface DevServer {
  /** With the token. */
  readonly url: string;
  close(): Promise<void>;
}

/** Keeps a browser from running or caching responses other than the page, which may hold the target's text. */
const inertHeaders = {
  'content-security-policy': "default-src 'none'; sandbox",
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

export async function serveDev(
  relay: Relay,
  { port, revision }: { port: number } & Pick<TargetSummary, 'revision'>,
): Promise<DevServer> {
  const token = randomBytes(24).toString('base64url');

  const answer = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const exchange = new NodeExchange(request, response);
    for (const [name, value] of Object.entries(inertHeaders)) response.setHeader(name, value);
    try {
      const url = admit(request, token);
      if (url.pathname === relayPaths.page) await servePage(exchange, 'relayed');
      else if (url.pathname !== relayPaths.target) await relay.serve({ url, exchange, response });
      else
        exchange.respond(200, { 'content-type': 'application/json' }, JSON.stringify({ ...relay.summary, revision }));
    } catch (error) {
      const headers = { 'content-type': 'text/plain; charset=utf-8', [relayFaultHeader]: '1' };
      if (response.headersSent) response.destroy();
      else exchange.respond(error instanceof Refusal ? error.status : 502, headers, messageOf(error));
    }
  };

  const listener = createServer(answer);
  await once(listener.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(listener.address() as AddressInfo).port}/?token=${token}`,
    async close() {
      listener.close();
      listener.closeAllConnections();
      await relay.close?.();
    },
  };
}

/** Keeps out other sites, other local pages and other users of the machine. */
function admit({ headers: { host = '', origin }, socket, url: target = '' }: IncomingMessage, token: string): URL {
  const hosts = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${socket.localPort}`).host);
  if (!hosts.includes(host)) throw new Refusal(403, { message: `Host must be ${hosts.join(' or ')}` });
  const own = `http://${host}`;
  if (origin !== undefined && origin !== own) throw new Refusal(403, { message: `Origin must be ${own}` });
  const url = new URL(target.startsWith('/') ? own + target : own);
  const given = Buffer.from(url.searchParams.get('token') ?? '');
  if (given.length === token.length && timingSafeEqual(given, Buffer.from(token))) return url;
  throw new Refusal(403, { message: 'The token is missing or old. Open the address that tenon dev printed.' });
}
