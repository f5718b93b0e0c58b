/** What is used of a client from `createClient` of the `redis` package. Naming it here saves importing that. */
export interface RedisClient {
  readonly isOpen: boolean;
  readonly isReady: boolean;
  readonly options?: { readonly keyPrefix?: unknown; readonly socket?: object | undefined } | undefined;
  sendCommand(args: string[], options: { abortSignal: AbortSignal; typeMapping: object }): Promise<unknown>;
  subscribe(channel: string, listener: (message: string) => void): Promise<void>;
  unsubscribe(channel: string, listener: (message: string) => void): Promise<void>;
  duplicate(overrides: object): RedisClient;
  connect(): Promise<unknown>;
  destroy(): void;
  on(event: string, listener: (error: unknown) => void): unknown;
}

/** What Sentinel and Cluster clients have in common. Each keeps a second connection for its subscriptions. */
interface Group {
  readonly isOpen: boolean;
  readonly isReady: boolean;
  subscribe(channel: string, listener: (message: string) => void): Promise<unknown>;
  unsubscribe(channel: string, listener: (message: unknown) => void): Promise<unknown>;
  on(event: string, listener: (error: unknown) => void): unknown;
}

/** What is used of a client from `createSentinel`. */
export interface RedisSentinel extends Group {
  getMasterNode(): unknown;
  sendCommand(isReadonly: boolean, args: string[], options: CommandOptions): Promise<unknown>;
}

/** What is used of a client from `createCluster`. */
export interface RedisCluster extends Group {
  readonly masters: readonly ClusterNode[];
  readonly pubSubNode: ClusterNode | undefined;
  getNodeClientForKey(key: string): Promise<RedisClient>;
  sendCommand(key: string, isReadonly: boolean, args: string[], options: CommandOptions): Promise<unknown>;
}

export interface ClusterNode {
  readonly address: string;
  readonly client?: RedisClient | undefined;
}

interface CommandOptions {
  abortSignal: AbortSignal;
  typeMapping: object;
}

export type AnyClient = RedisClient | RedisSentinel | RedisCluster;

export function assertConnected(client: AnyClient): void {
  const isClient = typeof client?.sendCommand === 'function' && 'duplicate' in client && 'destroy' in client;
  if (!isClient || typeof client.isReady !== 'boolean') {
    throw new TypeError(
      'Expected a client from createClient(), createSentinel() or createCluster() of the "redis" package, 6.4 or later: await createClient().connect()',
    );
  }
  if (!client.isOpen) throw new TypeError('The Redis client is not connected: call its connect() first');
}
