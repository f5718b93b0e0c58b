import { allRevisions } from '../generated/revisions.js';
import type { Client } from './client/calling/client.js';
import { openClient } from './client/calling/open-client.js';
import { ClientConfig } from './client/config.js';
import { openCarrier, type Transport } from './client/connecting/carrier.js';
import type { Dialer } from './client/connecting/negotiate.js';
import { lazyPart } from './client/lazy-part.js';
import type { ClientOptions } from './client/options.js';
import { sharedOptionNames } from './client/running/operation.js';
import { ClientRuntime } from './client/running/runtime.js';
import { identityNames } from './protocol/identity.js';
import type { Knows } from './protocol/known.js';
import { checkSpelling } from './protocol/support/spelling.js';
import { HttpCarrier } from './transports/client/http-carrier.js';
import { HttpEndpoint, serverUrl } from './transports/client/http-endpoint.js';

export type { Authorizer, TokenSource, UnsignedRequest } from './client/authorizer.js';
export type { Client, RequestOptions } from './client/calling/client.js';
export type { Listening } from './client/calling/listen.js';
export type { Change, Subscription } from './client/calling/subscription.js';
export type { Transport, TransportConnection, TransportListener } from './client/connecting/carrier.js';
export { ClientError, type ClientErrorKind, RemoteError } from './client/errors.js';
export type { ClientExtension } from './client/extension.js';
export type { ClientLimits } from './client/limits.js';
export type { ClientContext, ClientMiddleware } from './client/middleware.js';
export type { CallOptions, ClientOptions, Diagnostic } from './client/options.js';
export type { FailedCall, Knows, TypedCall, UntypedCall } from './protocol/known.js';

const handshakes = /* @__PURE__ */ lazyPart(() => import('./legacy/client/handshake.js'));
const credentialing = /* @__PURE__ */ lazyPart(() => import('./client/connecting/credentials.js'));
const serving = /* @__PURE__ */ lazyPart(() =>
  Promise.all([import('./transports/client/in-process.js'), import('./wiring/stream.js')]),
);

/** A server's URL, alone or with the headers that it needs; `spawnServer(…)`; or a transport of your own. */
export type Target =
  | string
  | URL
  | { readonly url: string | URL; readonly headers?: Readonly<Record<string, string>> | undefined }
  | Transport;

/**
 * Connects to a server, finding the revision and transport that it speaks.
 * The type argument, `typeof server` or a generated type, types its tools and prompts; a server object brings its own.
 *
 * @example
 * await using client = await connect<Notes>('http://127.0.0.1:3000/mcp');
 * const result = await client.callTool('count', { query: 'oak' });
 */
export async function connect<Server extends Knows<unknown> = Knows<unknown>>(
  target: Target | Server,
  options: ClientOptions = {},
): Promise<Client<Server['~known']>> {
  const own = 'auth clientInfo extensions protocolVersion onDiagnostic onMessage strict fetch identity validator';
  checkSpelling('connect', options, `${sharedOptionNames} ${own} trustSchemas limits`);
  checkSpelling('timeout', options.timeout, 'idleMs totalMs');
  for (const extension of options.extensions ?? []) checkSpelling('extensions', extension, 'id settings');
  checkSpelling('identity', options.identity, identityNames);
  if (options.protocolVersion !== undefined && !allRevisions.includes(options.protocolVersion)) {
    throw new TypeError(`protocolVersion must be one of ${allRevisions.join(', ')}`);
  }
  const runtime = new ClientRuntime(new ClientConfig(options));
  return openClient(await dialerFor(target, runtime), runtime);
}

async function dialerFor(target: Target | Knows<unknown>, runtime: ClientRuntime): Promise<Dialer> {
  const handshakeAt =
    (endpoint?: HttpEndpoint): Dialer['handshake'] =>
    async (opening, revision) =>
      (await handshakes()).handshake(opening, revision, endpoint);

  const { auth, identity } = runtime.config.options;
  const place = typeof target === 'string' || target instanceof URL ? { url: target } : Object(target);
  if ('url' in place && !('open' in place)) {
    const url = serverUrl(place.url);
    const credentials = auth === undefined ? undefined : new (await credentialing()).Credentials(url, auth, runtime);
    const { headers } = place;
    const endpoint = new HttpEndpoint(url, headers, runtime.config, credentials);
    const dial = (): HttpCarrier => new HttpCarrier(endpoint);
    return { url, headers, credentials, reopens: true, dial, handshake: handshakeAt(endpoint) };
  }
  if (!('open' in place || 'handle' in place)) {
    throw new TypeError(
      'The target must be a URL, spawnServer(…), a server object, or a transport with an open method',
    );
  }
  if (auth !== undefined)
    throw new TypeError('auth is for a URL. A process takes its credentials from env, a server object from identity');
  const transport: Transport = 'open' in place ? place : await transportTo(place, identity);
  return {
    reopens: transport.reopens ?? false,
    dial: (listener) => openCarrier(transport, listener),
    handshake: handshakeAt(),
  };
}

/** The server's side of the connection is loaded here, so that a client with a URL does without it. */
async function transportTo(server: object, identity: ClientOptions['identity']): Promise<Transport> {
  const [{ inProcess }, { openSession }] = await serving();
  return inProcess(server, { identity }, openSession);
}
