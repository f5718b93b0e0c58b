import type { ClientOptions, Transport } from '../../../src/client.js';
import type { WatchEvent } from '../../../src/playground/relay-contract.js';

export interface Route {
  readonly label: string;
  /** A URL, or the way to a spawned server. */
  readonly target: string | Transport;
  readonly fetch?: ClientOptions['fetch'];
  /** The revision that is selected at first. */
  readonly revision?: ClientOptions['protocolVersion'];
}

/** How the page reaches its one server. */
export interface Link {
  /** Whether the person enters a token in the page. Under `tenon dev`, the relay holds the credentials instead. */
  readonly takesToken: boolean;
  route(onEvent: (event: WatchEvent) => void): Promise<Route>;
}

/** The page was served by the endpoint itself. */
export function mountedLink(): Link {
  const { host, pathname, search } = location;
  const route = { label: host + pathname, target: location.origin + pathname + search };
  return { takesToken: true, route: async () => route };
}
