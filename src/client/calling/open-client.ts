import { isRecord, type JsonRecord } from '../../protocol/json.js';
import type { NotificationRow, RequestRow } from '../../protocol/table.js';
import { type Dialer, openLink } from '../connecting/negotiate.js';
import { onNotification } from '../connecting/notifications.js';
import { Supervisor } from '../connecting/supervisor.js';
import type { ClientExtension } from '../extension.js';
import type { ClientMiddleware } from '../middleware.js';
import type { CallOptions } from '../options.js';
import { rowOf } from '../rows.js';
import type { ClientRuntime } from '../running/runtime.js';
import type { Client, ClientMethods, RequestOptions } from './client.js';
import { disposeKey } from './dispose.js';
import { type ListenOptions, listen } from './listen.js';
import { listAll } from './lists.js';
import { Requester } from './requester.js';
import { Tools } from './tools.js';

/** The internal parts of a `Client`, which Tenon's own extensions are given. */
export interface ClientParts {
  readonly requester: Requester;
  readonly tools: Tools;
}

/** An extension of Tenon's own, which adds to a client's workings. */
export interface BuiltInExtension extends ClientExtension {
  /** Called once for each client. */
  setup?(client: object, parts: ClientParts): void;
}

export async function openClient(dialer: Dialer, runtime: ClientRuntime): Promise<Client> {
  const supervisor = new Supervisor(dialer, await openLink(dialer, runtime), runtime);
  const requester = new Requester(supervisor);
  const tools = new Tools(requester);

  const request = (method: string | RequestRow, params: JsonRecord = {}, options: RequestOptions = {}) =>
    runtime.run(options, (operation) => {
      const { manualInput } = options;
      const row = rowOf('requests', method);
      if (row.method === 'tools/call') return tools.call(params as { name: string }, operation, manualInput);
      return requester.request(row, params, operation, { manualInput });
    });
  const list = (method: string | RequestRow, params: JsonRecord, options: CallOptions = {}) =>
    runtime.run(options, (operation) => listAll(rowOf('requests', method), operation, requester, params));
  const close = (): Promise<void> => runtime.close();

  const methods: Record<keyof ClientMethods, unknown> = {
    get protocolVersion() {
      return supervisor.latest.protocolVersion;
    },
    get serverInfo() {
      return supervisor.latest.serverInfo;
    },
    get serverCapabilities() {
      return supervisor.latest.serverCapabilities;
    },
    get instructions() {
      return supervisor.latest.instructions;
    },
    listTools: (options: CallOptions = {}) => runtime.run(options, (operation) => tools.list(operation)),
    listPrompts: (options?: CallOptions) => list('prompts/list', {}, options),
    listResources: (options?: CallOptions) => list('resources/list', {}, options),
    listResourceTemplates: (options?: CallOptions) => list('resources/templates/list', {}, options),
    callTool: (name: string, args: unknown = {}, options?: CallOptions) =>
      request('tools/call', { name, arguments: args }, options),
    getPrompt: (name: string, args: unknown = {}, options?: CallOptions) =>
      request('prompts/get', { name, arguments: asText(args) }, options),
    readResource: (uri: string, options?: CallOptions) => request('resources/read', { uri }, options),
    complete: (params: JsonRecord, options?: CallOptions) => request('completion/complete', params, options),
    listen: (filter: JsonRecord, options: ListenOptions = {}) => listen(filter, options, supervisor),
    request,
    list,
    notify: (method: string | NotificationRow, params: JsonRecord = {}, options: CallOptions = {}) =>
      runtime.run(options, (operation) => requester.notify(rowOf('sends', method), params, operation)),
    onNotification: (method: string | NotificationRow, handler: (params: unknown) => unknown) =>
      onNotification(rowOf('notifications', method), handler, runtime),
    use(middleware: ClientMiddleware) {
      requester.middleware.push(middleware);
      return methods;
    },
    close,
    [disposeKey()]: close,
  };
  const extensions: readonly BuiltInExtension[] = runtime.config.options.extensions ?? [];
  for (const extension of extensions) extension.setup?.(methods, { requester, tools });
  // The cast is safe: the types of the server's tools have no counterpart at run time.
  return methods as Client;
}

/** A prompt's arguments travel as text, though its schema's type may take a number, a boolean or `undefined`. */
function asText(args: unknown): unknown {
  if (!isRecord(args)) return args;
  const given = Object.entries(args).filter(([, value]) => value !== undefined);
  return Object.fromEntries(
    given.map(([name, value]) => [name, /number|boolean/.test(typeof value) ? `${value}` : value]),
  );
}
