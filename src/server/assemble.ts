import { lazy } from '../loading/lazy.js';
import type { ServerOptions } from './api/options.js';
import type { Server } from './api/server.js';
import { Announcer, publishing } from './changes/announcer.js';
import { backendKey } from './composition/backend.js';
import { Mounts } from './composition/mounts.js';
import { builtIn, routesOf } from './define/methods.js';
import { Registry } from './define/registry.js';
import { checkStage } from './pipeline/check-stage.js';
import { mapErrorStages } from './pipeline/map-error.js';
import { Pipeline } from './pipeline/pipeline.js';
import { Runtime } from './runtime/runtime.js';
import { lifecycleOf } from './serving/lifecycle.js';
import { ModernEdge } from './serving/modern-edge.js';
import { type Service, serviceKey } from './serving/service.js';
import { TaskOption } from './task-option.js';

export interface Parts {
  readonly service: Service;
  readonly announcer: Announcer;
  readonly mounts: Mounts;
  readonly taskOption: TaskOption;
}

/** Makes and connects the parts of a server, and attaches its `Service` and its backend for mounts to `server`. */
export function assemble(server: Server, options: ServerOptions<unknown>): Parts {
  const changes = lazy(async () => new (await publishing()).Changes(runtime));
  const runtime: Runtime = new Runtime(options, changes);
  const registry = new Registry(options, runtime.revisions);
  const pipeline = new Pipeline();
  const service: Service = {
    server,
    runtime,
    registry,
    pipeline,
    edge: new ModernEdge(runtime, registry),
    lifecycle: lifecycleOf(server, options.extensions ?? [], runtime, pipeline, () => taskOption.assertServed()),
    announces: Boolean(options.subscriptions),
    mounted: [],
    mayWatch: (uri, round) => mounts.mayWatch(uri, round),
    follow: (...wish) => Promise.all(mounts.followers.map((follower) => follower(...wish))),
  };
  pipeline.add(checkStage);
  for (const stage of options.mapError ? mapErrorStages(options.mapError) : []) pipeline.add(stage);
  for (const route of routesOf(registry)) registry.addRoute(route);
  registry.addRoute(
    builtIn('subscriptions/listen', async (params, round) => (await publishing()).listen(service, params, round)),
  );
  const announcer = new Announcer(service);
  const mounts = new Mounts(service, announcer);
  const taskOption = new TaskOption(service, mounts);
  Object.defineProperties(server, { [serviceKey]: { value: service }, [backendKey]: { value: mounts } });
  return { service, announcer, mounts, taskOption };
}
