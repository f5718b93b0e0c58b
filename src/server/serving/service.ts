import type { Server } from '../api/server.js';
import type { Changing } from '../changes/changing.js';
import type { Pipeline } from '../pipeline/pipeline.js';
import type { Edge } from './call.js';
import type { Lifecycle } from './lifecycle.js';

/** The parts that stand behind a `Server`, as transports and extensions reach them. `defineServer` makes them. */
export interface Service extends Changing {
  readonly server: Server;
  readonly pipeline: Pipeline;
  /** Serves the modern revisions. */
  readonly edge: Edge;
  readonly lifecycle: Lifecycle;
}

export const serviceKey: unique symbol = Symbol.for('tenon.service');

export function serviceOf(server: object): Service {
  const service = (server as { [serviceKey]?: Service } | undefined)?.[serviceKey];
  if (!service) throw new TypeError('Expected a server made by defineServer()');
  return service;
}
