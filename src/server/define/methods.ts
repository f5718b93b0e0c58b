import type { ServerRequests } from '../../../generated/server.js';
import type { ParamsOf } from '../../protocol/table.js';
import { modelRow } from '../pipeline/model-rows.js';
import type { Route, Step } from '../pipeline/pipeline.js';
import { complete } from './completion.js';
import { getPrompt } from './prompts.js';
import { listResources, readResource } from './read-resources.js';
import type { Registry } from './registry.js';
import { callTool } from './tools.js';

/** The route of one of the protocol's methods that Tenon serves itself. */
export function builtIn<Method extends keyof ServerRequests>(
  method: Method,
  handle: Step<ParamsOf<ServerRequests[Method]>>,
): Route {
  return { row: modelRow(method), handle: handle as unknown as Step, origin: 'builtIn' };
}

/** The methods that serve a registry's definitions. A row with no route is answered with "method not found". */
export function routesOf(registry: Registry): Route[] {
  const { discovery, tools, prompts, templates } = registry;
  return [
    builtIn('server/discover', () => discovery.answer),
    builtIn('tools/list', ({ cursor }, round) => tools.page(cursor, round)),
    builtIn('tools/call', (params, round) => callTool(registry, params, round)),
    builtIn('prompts/list', ({ cursor }, round) => prompts.page(cursor, round)),
    builtIn('prompts/get', (params, round) => getPrompt(registry, params, round)),
    builtIn('resources/list', (params, round) => listResources(registry, params, round)),
    builtIn('resources/templates/list', ({ cursor }, round) => templates.page(cursor, round)),
    builtIn('resources/read', (params, round) => readResource(registry, params, round)),
    builtIn('completion/complete', (params, round) => complete(registry, params, round)),
  ];
}
