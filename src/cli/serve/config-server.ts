import { realpath } from 'node:fs/promises';
import manifest from '../../../package.json' with { type: 'json' };
import { ClientError, type ClientErrorKind, isClientClosed } from '../../client/errors.js';
import { type Client, connect } from '../../client.js';
import { proxy } from '../../compose.js';
import { type ConfiguredServer, readConfig } from '../../config.js';
import { clientTasks } from '../../extensions/tasks/client/client-tasks.js';
import { defineServer, type Server } from '../../index.js';
import { serverFault } from '../../protocol/errors.js';
import { quote } from '../../protocol/json.js';
import { note, warn } from '../../terminal/output.js';
import { spawnServer } from '../../transports/stdio/spawn-server.js';
import { explain } from '../explain.js';
import { UsageError } from '../usage-error.js';
import { type ConfigFlags, defaultWait } from './config-flags.js';
import { type Send, withTasksAtNeed } from './tasks-at-need.js';

interface Gateway {
  readonly server: Server;
  /** Ends the connections, and the processes that were started. */
  close(): Promise<void>;
}

/**
 * The variable that lists the config files of the gateways that started this process, one a line. It stops endless
 * recursion, since a host's file often lists the gateway itself.
 */
const outerFiles = 'TENON_GATEWAY_FILES';

/** What a host is told of a server whose call has failed in each way. */
const events: Partial<Record<ClientErrorKind, (error: ClientError) => string>> = {
  closed: () => 'has ended, or cannot be reached',
  timeout: () => 'did not answer in time',
  invalid: ({ message }) => `could not be called or understood (${message})`,
};

/** Starts each usable server of a file. None is waited for, and one that fails is tried again. */
export async function configServer(
  file: string,
  { wait = defaultWait, timeout = 3_600 }: ConfigFlags,
): Promise<Gateway> {
  const config = await readConfig(file);
  const files = process.env[outerFiles]?.split('\n') ?? [];
  const path = await realpath(file).catch(() => file);
  const server = defineServer({ name: 'tenon', version: manifest.version, subscriptions: true });
  if (files.includes(path)) {
    warn(`${file} lists its own gateway, which serves nothing there`);
    return { server, close: async () => {} };
  }
  for (const { message } of [...config.errors, ...config.warnings]) warn(message);
  if (config.servers.length === 0) throw new UsageError(`${file} has no server that can be used.`);

  const closing = new AbortController();
  const clients = new Set<Promise<Client>>();
  for (const [prefix, entry] of byPrefix(config.servers)) {
    const open = (): Promise<Client> => {
      const client = connectTo(entry, [...files, path], closing.signal).then((made) =>
        withTasksAtNeed(forwarding(made, entry.name, timeout * 1000)),
      );
      clients.add(client);
      client.catch(() => clients.delete(client));
      return client;
    };
    server.mount(prefix, proxy(open), { optional: true, waitMs: wait * 1000 });
  }
  async function close(): Promise<void> {
    closing.abort();
    await Promise.allSettled([...clients].map(async (client) => (await client).close()));
  }
  return { server, close };
}

/**
 * Removes the total deadline from forwarded requests, since the host decides how long to wait and cancels. `idleMs`
 * ends a call that has gone silent, in case the host has died. Connecting and listing keep the client's own deadlines.
 */
function forwarding(client: Client, name: string, idleMs: number): Client {
  const send = client.request as Send;
  const timeout = { idleMs, totalMs: Number.POSITIVE_INFINITY };
  const request: Send = (method, params, options) =>
    send(method, params, { ...options, timeout }).catch((error) => rethrowForHost(error, name));
  return Object.assign(client, { request });
}

/**
 * Tells the host which server gave no usable answer, where a proxy would say only "Internal error". The cause of a
 * silence goes to the log alone, as it may quote the server's stderr.
 */
function rethrowForHost(error: unknown, name: string): never {
  const event = error instanceof ClientError && !isClientClosed(error) && events[error.kind]?.(error);
  if (!event) throw error;
  note('yellow', name, explain(error));
  throw serverFault(`The server ${quote(name)} ${event}. The request may have run`);
}

/** The servers by prefix. A name that is not a valid prefix is turned into one that no other server has. */
function byPrefix(servers: readonly ConfiguredServer[]): Map<string, ConfiguredServer> {
  const names = new Set(servers.map(({ name }) => name));
  const prefixed = new Map<string, ConfiguredServer>();
  for (const entry of servers) {
    let prefix = entry.name;
    if (!/^[\w.-]{1,64}$/.test(prefix)) {
      const safe =
        prefix
          .replace(/[^\w.-]+/g, '_')
          .replace(/^_|_$/g, '')
          .slice(0, 56) || 'server';
      prefix = safe;
      for (let count = 2; names.has(prefix) || prefixed.has(prefix); count++) prefix = `${safe}${count}`;
      warn(`The server ${quote(entry.name)} is served under the prefix ${quote(prefix)}`);
    }
    prefixed.set(prefix, entry);
  }
  return prefixed;
}

async function connectTo(
  { name, description, protocolVersion }: ConfiguredServer,
  files: string[],
  signal: AbortSignal,
): Promise<Client> {
  signal.throwIfAborted();
  const options = {
    clientInfo: { name: 'tenon', version: manifest.version },
    protocolVersion,
    // An older upstream elicits only if this is declared up front. A question that the caller cannot take is refused.
    capabilities: { elicitation: { form: {}, url: {} } },
    extensions: [clientTasks()],
    limits: { reconnects: 2 ** 31 - 1 },
    onDiagnostic: ({ message }: { message: string }) => note('yellow', name, message),
    signal,
  };
  if (description.type === 'stdio') {
    const { type: _type, env, ...command } = description;
    const onStderr = (text: string): void => {
      for (const line of text.split('\n')) if (line.trim()) note('dim', name, line);
    };
    return connect(spawnServer({ ...command, env: { ...env, [outerFiles]: files.join('\n') }, onStderr }), options);
  }
  const { url, headers = {} } = description;
  const hasToken = Object.keys(headers).some((header) => header.toLowerCase() === 'authorization');
  const auth = hasToken ? undefined : await (await import('../sign-in.js')).storedSignIn(url, name);
  return connect({ url, headers }, { ...options, auth });
}
