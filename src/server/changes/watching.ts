import type { Deliver, Interest } from '../runtime/changes.js';
import type { Changing } from './changing.js';

export interface ClientWatch {
  /** Replaces what is watched. Resolves when the upstreams of any proxies are listening for it, and never rejects. */
  follow(interests: readonly Interest[]): Promise<unknown>;
  stop(): void;
}

/**
 * Watches for one client: for what the server announces, and through its proxies. Resolves once changes are arriving.
 * @param meta The `_meta` of the client's listen.
 */
export async function watchFor(server: Changing, deliver: Deliver, meta?: object): Promise<ClientWatch> {
  const watch = await (await server.runtime.changes()).watch(deliver);
  const subscriber = { server, deliver, meta };
  let isStopped = false;
  return {
    follow(interests) {
      watch.follow(interests);
      return server.follow(subscriber, isStopped ? [] : interests);
    },
    stop() {
      isStopped = true;
      watch.stop();
      server.follow(subscriber, []);
    },
  };
}
