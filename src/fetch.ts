import type { ServerMethods } from './server/api/server.js';
import { type FetchHandler, fetchHandler } from './transports/http/fetch-handler.js';
import type { HostOptions } from './transports/http/host.js';
import type { HttpOptions } from './transports/http/origin-policy.js';
import { openSessions } from './wiring/http-sessions.js';

export type { FetchHandler, HostOptions };

/** The options of `tenon-mcp/http`, without `playground`. */
export type FetchOptions = Omit<HttpOptions, 'playground'>;

/**
 * Serves Streamable HTTP wherever the Fetch API is spoken, as on workerd, Bun, Deno and Hono. It answers on any path.
 * Unlike the one in `tenon-mcp/http`, it brings no playground into a bundle.
 */
export function createFetchHandler<Server extends ServerMethods>(
  server: Server,
  options: FetchOptions & NoInfer<HostOptions<Server, [request: Request, ...more: unknown[]]>>,
): FetchHandler;
export function createFetchHandler(server: ServerMethods, options?: FetchOptions): FetchHandler;
export function createFetchHandler(server: ServerMethods, options: HttpOptions = {}): FetchHandler {
  if (options?.playground) {
    throw new TypeError("For the playground, import createFetchHandler from 'tenon-mcp/http'");
  }
  return fetchHandler(server, options, { openSessions });
}
