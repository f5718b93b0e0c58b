import { type AnyClient, assertConnected } from '../client.js';
import type { Backend } from './backend.js';
import { clusterBackend } from './cluster.js';
import { sentinelBackend } from './sentinel.js';
import { singleBackend } from './single.js';

const backends = /* @__PURE__ */ new WeakMap<AnyClient, Backend>();

/** Gives the one backend that all the stores and buses of a client share. */
export function backendOf(client: AnyClient): Backend {
  assertConnected(client);
  const backend = backends.get(client) ?? create(client);
  backends.set(client, backend);
  return backend;
}

function create(client: AnyClient): Backend {
  if ('masters' in client) return clusterBackend(client);
  return 'getMasterNode' in client ? sentinelBackend(client) : singleBackend(client);
}
