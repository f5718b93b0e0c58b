import { identityFields } from '../../generated/constants.js';
import { checkSpelling } from '../protocol/support/spelling.js';
import type { NotificationRow, RequestRow } from '../protocol/table.js';
import type { PromptDefinition, Protected, ResourceDefinition, ToolDefinition } from './api/definitions.js';
import type { Middleware } from './api/middleware.js';
import type { ServerOptions } from './api/options.js';
import type { HandleOptions, Server, ServerMethods } from './api/server.js';
import type { MountOptions } from './api/source.js';
import type { Handler } from './asking/asking-handler.js';
import { assemble } from './assemble.js';
import { methodRoute, notificationRoute } from './define/custom-method.js';
import { define } from './define/definition.js';
import { promptEntry } from './define/prompts.js';
import { addResource } from './define/resources.js';
import { toolEntry } from './define/tools.js';
import { addModule } from './define-module.js';
import { addMiddleware, methodOf } from './middleware-stage.js';
import { sentRow } from './pipeline/notification-rows.js';
import type { Route } from './pipeline/pipeline.js';
import { scopesOf } from './pipeline/scopes.js';
import { callToolDirectly, handle } from './serving/direct.js';

const optionNames =
  'instructions capabilities cache pageSize logger mapError onError ' +
  'validator toJsonSchema repairArguments auth identified extensions subscriptions secret store bus revisions limits';

/**
 * Starts a server's definition. Serve it with `serveStdio`, `serveHttp` or `createFetchHandler`.
 *
 * @example
 * const server = defineServer({ name: 'greeter', version: '1.0.0' })
 *   .tool('greet', { input: z.object({ name: z.string() }) }, ({ name }) => `Hello, ${name}.`);
 */
export function defineServer<Claims = Record<string, unknown>>(
  options: ServerOptions<Claims>,
): Server<unknown, unknown, Claims> {
  checkSpelling('defineServer', options, [...identityFields, optionNames].join(' '));
  checkSpelling('cache', options?.cache, 'ttlMs cacheScope');
  // The types of a chain exist for the compiler only; at run time every definition is handled alike.
  const server = {} as Server;
  const { service, announcer, mounts, taskOption } = assemble(server, options);
  const { registry } = service;
  const { extensions = [] } = options;
  const nameOf = (row: { method: string } | string): string => (typeof row === 'string' ? row : row?.method);
  const addRoute = (route: Route): void => {
    // The capability of a client's notification is the client's, unless it is an extension's, which both sides declare.
    if (!route.isNotification || /^(extensions|experimental)$/.test(route.row.capability?.[0] ?? '')) {
      registry.declareFor(route.row);
    }
    registry.addRoute(route);
  };

  const methods: Record<keyof ServerMethods, unknown> = {
    tool(name: string, definition: ToolDefinition, handler: Handler) {
      define('Tool', name, definition, handler, () => {
        const { task, ...rest } = definition;
        const entry = taskOption.apply(toolEntry(registry, name, rest, handler), task);
        for (const extension of extensions) extension.checkTool?.(entry.description);
        registry.tools.add(entry);
      });
      return server;
    },
    prompt(name: string, definition: PromptDefinition, handler: Handler) {
      define('Prompt', name, definition, handler, () =>
        registry.prompts.add(promptEntry(registry, name, definition, handler)),
      );
      return server;
    },
    resource(uri: string, definition: ResourceDefinition, handler: Handler) {
      define('Resource', uri, definition, handler, () => addResource(registry, uri, definition, handler));
      return server;
    },
    add(...modules: object[]) {
      for (const module of modules) addModule(server, module);
      return server;
    },
    method(row: RequestRow | string, definition: Protected, handler: Handler) {
      define('Method', nameOf(row), definition, handler, () =>
        addRoute(methodRoute(registry, row, definition, handler)),
      );
      return server;
    },
    onNotification(row: NotificationRow | string, handler: Handler) {
      if (typeof handler !== 'function') throw new TypeError('onNotification takes a row or a name, and a handler');
      define('Notification', nameOf(row), {}, handler, () => addRoute(notificationRoute(row, handler)));
      return server;
    },
    announces(given: NotificationRow | string, definition: Protected = {}) {
      checkSpelling('announces', definition, 'scopes');
      const row = sentRow(given);
      registry.addFeed({ row, scopes: scopesOf(definition) });
      registry.declareFor(row);
      return server;
    },
    use(...given: [Middleware] | [RequestRow | string, Middleware]) {
      if (given.length === 2 && typeof given[0] !== 'function') addMiddleware(service, given[1], methodOf(given[0]));
      else addMiddleware(service, given[0] as Middleware);
      return server;
    },
    mount(prefix: string, source: object, how?: MountOptions) {
      mounts.mount(prefix, source, how);
      return server;
    },
    notify: announcer.notifier,
    removeTool: (name: string) => registry.tools.remove(name),
    removePrompt: (name: string) => registry.prompts.remove(name),
    removeResource: (uri: string) => registry.resources.remove(uri) || registry.templates.remove(uri),
    callTool: (name: string, args?: unknown, ctx?: object) => callToolDirectly(service, name, args, ctx),
    handle: (message: unknown, options?: HandleOptions) => handle(service, message, options),
  };
  const withLocals = (): Server => {
    service.runtime.declaresLocals = true;
    return server;
  };
  Object.assign(server, methods, { withLocals });
  for (const extension of extensions) extension.setup?.(server);
  return server as Server<unknown, unknown, Claims>;
}
