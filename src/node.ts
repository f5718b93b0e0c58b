import cluster from 'node:cluster';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { loadAheadUntil } from './loading/load-ahead.js';
import { checkSpelling } from './protocol/support/spelling.js';
import type { ServerMethods } from './server/api/server.js';
import { serviceOf } from './server/serving/service.js';
import { serveInBatch } from './transports/http/batching.js';
import { Endpoint } from './transports/http/endpoint.js';
import type { HostOptions } from './transports/http/host.js';
import { NodeExchange } from './transports/http/node-exchange.js';
import type { HttpOptions } from './transports/http/origin-policy.js';
import { type HttpServer, listenOnPort, type ServeHttpOptions } from './transports/http/serve-http.js';
import { endpointParts } from './wiring/http.js';

export type { HostOptions, HttpOptions, HttpServer, ServeHttpOptions };

/** Serves Streamable HTTP on a port of its own. Resolves once it is listening. */
export function serveHttp<Server extends ServerMethods>(
  server: Server,
  options: ServeHttpOptions & NoInfer<HostOptions<Server, [request: IncomingMessage, response: ServerResponse]>>,
): Promise<HttpServer>;
export function serveHttp(server: ServerMethods, options: ServeHttpOptions): Promise<HttpServer>;
export async function serveHttp(server: ServerMethods, options: ServeHttpOptions): Promise<HttpServer> {
  checkSpelling(
    'serveHttp',
    options,
    'port host path healthPath keepAliveTimeoutMs allowedOrigins allowedHosts playground identify locals',
  );
  // A server that is not ready must fail before the port is bound.
  serviceOf(server).lifecycle.assertReady();
  warnOfClusterWithoutSecret(server);
  const listening = await listenOnPort(serviceOf(server), options, endpointParts);
  const close = loadAheadUntil(listening.close);
  return { url: listening.url, close, [Symbol.asyncDispose]: close };
}

/** Answers a node:http request. `createNodeHandler` makes one. */
export interface NodeHandler {
  /** @param body The body, if a framework has read it and keeps it elsewhere than in `request.body`. */
  (request: IncomingMessage, response: ServerResponse, body?: unknown): void;
  /** Refuses new requests, and gives running ones `limits.graceMs` to finish. */
  close(): Promise<void>;
}

/** Serves Streamable HTTP inside node:http, Express or Fastify. It answers on any path. */
export function createNodeHandler<Server extends ServerMethods>(
  server: Server,
  options: HttpOptions & NoInfer<HostOptions<Server, [request: IncomingMessage, response: ServerResponse]>>,
): NodeHandler;
export function createNodeHandler(server: ServerMethods, options?: HttpOptions): NodeHandler;
export function createNodeHandler(server: ServerMethods, options: HttpOptions = {}): NodeHandler {
  checkSpelling('createNodeHandler', options, 'allowedOrigins allowedHosts playground identify locals');
  const endpoint = new Endpoint(serviceOf(server), options, true, endpointParts);
  const handler = (request: IncomingMessage & { body?: unknown }, response: ServerResponse, body?: unknown): void => {
    // Express passes its `next` function as the third argument.
    const parsed = body === undefined || typeof body === 'function' ? request.body : body;
    serveInBatch(endpoint, new NodeExchange(request, response, parsed), request);
  };
  warnOfClusterWithoutSecret(server);
  const release = serviceOf(server).lifecycle.open();
  return Object.assign(handler, { close: loadAheadUntil(() => endpoint.close().then(release)) });
}

/** Without a secret each process makes its own, so one worker of a cluster refuses what another has sealed. */
function warnOfClusterWithoutSecret(server: ServerMethods): void {
  const { secrets, log } = serviceOf(server).runtime;
  if (cluster.isWorker && !secrets)
    log.warn('This is a cluster worker with no `secret`, so its sessions and asks will fail in the other workers');
}
