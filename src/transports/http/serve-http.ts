import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { type AddressInfo, Server } from 'node:net';
// Unlike the globals, these keep running under most fake timers.
import { clearInterval, setInterval } from 'node:timers';
import { Refusal } from '../../protocol/errors.js';
import { BusySet } from '../../protocol/support/busy-map.js';
import { longestWaitMs } from '../../protocol/support/timers.js';
import { encodeError } from '../../protocol/wire/encode-message.js';
import type { Service } from '../../server/serving/service.js';
import { tolerateLostLogs } from '../stdio/lost-logs.js';
import { serveInBatch } from './batching.js';
import { Endpoint, type EndpointParts } from './endpoint.js';
import { respondWithJson } from './http-channel.js';
import { NodeExchange } from './node-exchange.js';
import { type HttpOptions, loopbackNames } from './origin-policy.js';

/** Where `serveHttp` listens, and whom it admits. */
export interface ServeHttpOptions extends HttpOptions {
  /** 0 takes any free port. */
  port: number;
  /** Default: `127.0.0.1`. */
  host?: string;
  /** Default: `/mcp`. */
  path?: string;
  /** A path, such as `/healthz`, that answers 200 to anyone, and 503 once the server is closing. Default: none. */
  healthPath?: string;
  /** How long an idle connection is kept. It must be longer than a load balancer in front keeps it. Default 75 s. */
  keepAliveTimeoutMs?: number;
}

/** A server that `serveHttp` has started, and that is listening. */
export interface HttpServer extends AsyncDisposable {
  /** The endpoint, with the port that was bound. */
  readonly url: string;
  /** Stops accepting, gives running requests `limits.graceMs` to finish, and closes every connection. */
  close(): Promise<void>;
}

/** The time that clients have to read the last answers before their connections are cut. */
const lastReadMs = 1_000;

export async function listenOnPort(
  service: Service,
  options: ServeHttpOptions,
  parts: EndpointParts,
): Promise<HttpServer> {
  const { port, host = '127.0.0.1', path = '/mcp', healthPath, keepAliveTimeoutMs = 75_000 } = options;
  if (!Number.isInteger(keepAliveTimeoutMs) || keepAliveTimeoutMs < 1 || keepAliveTimeoutMs > longestWaitMs) {
    throw new TypeError(`keepAliveTimeoutMs must be an integer from 1 to ${longestWaitMs}`);
  }
  if (!path.startsWith('/')) throw new TypeError('path must start with "/"');
  if (healthPath !== undefined && (!/^\//.test(healthPath) || trimPath(healthPath) === trimPath(path)))
    throw new TypeError('healthPath must start with "/", and differ from path');
  if (!host) throw new TypeError('host is empty; to listen on every interface, use "0.0.0.0" or "::"');
  const name = host.includes(':') ? `[${host}]` : host;
  // Loopback has many names and spellings, so the resolved address is tested instead of `host`.
  const { address, family } = await lookup(host);
  const { hostname } = new URL(`http://${family === 6 ? `[${address.replace(/%.*/, '')}]` : address}`);
  const isLoopback = /^(127\.|\[::1]|\[::ffff:7f..:)/.test(hostname);
  const allowedHosts = [...loopbackNames, name, hostname, ...(options.allowedHosts ?? [])];
  const endpoint = new Endpoint(service, isLoopback ? { ...options, allowedHosts } : options, true, parts);

  let closed: Promise<void> | undefined;
  const unsent = new BusySet<ServerResponse>();
  function onSent(this: ServerResponse): void {
    unsent.delete(this);
  }
  /**
   * Whether a call in a handshake session is running. Once the port is closed, its client can send answers or a
   * cancellation only on a connection that is already open.
   */
  const keepsConnections = (): boolean =>
    [...endpoint.open.calls.values()].some(({ channel }) => channel.http?.header('mcp-session-id'));
  const listener = createServer((request, response) => {
    if (closed && !keepsConnections()) response.setHeader('connection', 'close');
    unsent.add(response);
    response.on('close', onSent);
    const exchange = new NodeExchange(request, response);
    if (request.url === path || trimPath(request.url ?? '') === trimPath(path) || endpoint.isForMetadata(exchange)) {
      serveInBatch(endpoint, exchange, request);
    } else if (healthPath && trimPath(request.url ?? '') === trimPath(healthPath)) {
      response.writeHead(closed ? 503 : 200, { 'cache-control': 'no-store' }).end();
    } else {
      const error = new Refusal(404, { message: `The MCP endpoint is ${path}` });
      respondWithJson(exchange, encodeError(undefined, error), error);
    }
  });
  listener.keepAliveTimeout = keepAliveTimeoutMs;
  await once(listener.listen(port, address), 'listening');
  const release = service.lifecycle.open();
  tolerateLostLogs();

  /** Closes idle connections while draining, or a load balancer would keep sending requests on them, to be refused. */
  const turnAway = (): void => {
    const isSending = [...unsent.values()].some(({ writableEnded }) => writableEnded);
    if (!isSending && !keepsConnections()) listener.closeIdleConnections();
  };
  const shutDown = async (): Promise<void> => {
    // Uses the `close` of node:net, as that of node:http also cuts connections whose response has ended but is unsent.
    const stopped = new Promise((resolve) => Server.prototype.close.call(listener, resolve));
    const turningAway = setInterval(turnAway, 10);
    await endpoint.close();
    await release();
    clearInterval(turningAway);
    // The `close` of node:http must be called before `stopped` is awaited, as Bun does not report stopping until then.
    const sweeping = setInterval(() => unsent.size === 0 && listener.close().closeIdleConnections(), 10);
    const cutOff = setTimeout(() => listener.close().closeAllConnections(), lastReadMs);
    await stopped;
    clearInterval(sweeping);
    clearTimeout(cutOff);
    listener.close();
  };
  const close = (): Promise<void> => {
    closed ??= shutDown();
    return closed;
  };
  const url = `http://${name}:${(listener.address() as AddressInfo).port}${path}`;
  if (port === undefined) service.runtime.log.warn(`serveHttp was given no port, so it took a free one: ${url}`);
  return { url, close, [Symbol.asyncDispose]: close };
}

/** Drops the query and a trailing slash. */
function trimPath(target: string): string {
  return target.replace(/\/?(\?.*)?$/s, '');
}
