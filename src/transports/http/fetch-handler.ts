import { checkSpelling } from '../../protocol/support/spelling.js';
import type { RequestLifetime } from '../../server/pipeline/round.js';
import { serviceOf } from '../../server/serving/service.js';
import { Endpoint, type EndpointParts } from './endpoint.js';
import type { Exchange } from './exchange.js';
import { FetchExchange } from './fetch-exchange.js';
import type { HttpOptions } from './origin-policy.js';

/** Answers a Fetch API `Request`. `createFetchHandler` makes one. */
export interface FetchHandler {
  /** As Workers call it. With `context`, a running call outlives its client's connection. */
  (request: Request, env: unknown, context: RequestLifetime): Promise<Response>;
  /** Whatever follows the request goes to `identify` and `locals`. */
  (request: Request, ...more: unknown[]): Promise<Response>;
  (request: Request): Promise<Response>;
  /** Refuses new requests, and gives running ones `limits.graceMs` to finish. */
  close(): Promise<void>;
}

/** Makes the handler of `tenon-mcp/fetch` and of `tenon-mcp/http`, which differ only in their `parts`. */
export function fetchHandler(server: object, options: HttpOptions, parts: EndpointParts): FetchHandler {
  checkSpelling('createFetchHandler', options, 'allowedOrigins allowedHosts playground identify locals');
  const endpoint = new Endpoint(serviceOf(server), options, false, parts);
  const handler = (...given: [Request, ...unknown[]]): Promise<Response> =>
    new Promise((resolve) => {
      const exchange: Exchange = new FetchExchange(given, resolve);
      const context = given[2] as RequestLifetime | undefined;
      // Only Workers pass their context as the third argument, so its shape is checked.
      if (typeof context?.waitUntil === 'function') exchange.lifetime = context;
      endpoint.handle(exchange);
    });
  // Deno passes only as many arguments as a handler declares.
  Object.defineProperty(handler, 'length', { value: 3 });
  const release = serviceOf(server).lifecycle.open();
  return Object.assign(handler, { close: () => endpoint.close().then(release) });
}
