import type { Route, Step } from '../pipeline/pipeline.js';
import type { Round } from '../pipeline/round.js';
import type { Service } from '../serving/service.js';

/** A host's round, as a server that is mounted on it sees it. The runtime stays the host's. */
export function entering({ server, runtime }: Service, round: Round): Round {
  return { ...round, server, log: runtime.log.within(round.log) };
}

/** Serves a host's request through a mounted server's own pipeline, so that its middleware and scopes hold. */
export function inside(service: Service, method: string): Step {
  return (params, round) =>
    service.pipeline.run(service.registry.routes.get(method) as Route, params, entering(service, round));
}
