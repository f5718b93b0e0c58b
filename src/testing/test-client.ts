import { type CallOptions, type Client, type ClientOptions, connect, type Knows } from '../client.js';
import { checkSpelling } from '../protocol/support/spelling.js';
import { hostedTransport } from './hosted-transport.js';
import { type Recorded, recordMessage } from './recording.js';
import { type Answers, type CallbackName, Script } from './script.js';

/** The options of `testClient`: those of `connect`, with `answers` in place of the callbacks. */
export interface TestClientOptions extends Omit<ClientOptions, CallbackName | 'fetch' | 'headers'> {
  answers?: Answers | undefined;
  /** What `ctx.header` reads. A token among them is checked by the server's `auth`, unless `identity` is given. */
  headers?: Readonly<Record<string, string>> | undefined;
  /** What `ctx.locals` starts with, as a host would give it. */
  locals?: object | undefined;
}

/** A client that also records what the server sent it. */
export interface TestClient<Known = unknown> extends Client<Known> {
  readonly recorded: Recorded;
}

/** Where each call takes its options. */
const optionsAt = {
  listTools: 0,
  listPrompts: 0,
  listResources: 0,
  listResourceTemplates: 0,
  readResource: 1,
  complete: 1,
  callTool: 2,
  getPrompt: 2,
  request: 2,
} satisfies Partial<Record<keyof Client, number>>;

type Call = (...args: unknown[]) => Promise<unknown>;

/**
 * Connects to a server object in this process, answers its questions from a script, and records what it sends.
 *
 * @example
 * await using client = await testClient(server, { identity: { subject: 'user-1' }, protocolVersion: '2025-06-18' });
 * await client.callTool('count', { query: 'oak' });
 * assert.deepEqual(client.recorded.progress, [{ progress: 1, total: 2 }]);
 */
export async function testClient<Server extends Knows<unknown>>(
  server: Server,
  { answers = {}, ...options }: TestClientOptions = {},
): Promise<TestClient<Server['~known']>> {
  checkSpelling('testClient', options, 'answers headers locals');
  const script = new Script(answers);
  const recorded: Recorded = { progress: [], logs: [], questions: script.questions, diagnostics: [], messages: [] };
  const { headers, locals, ...clientOptions } = options;
  const target = headers || locals ? await hostedTransport(server, options.identity, headers, locals) : server;
  const client = await connect<Server>(target, {
    ...clientOptions,
    ...script.callbacks(options.onAsk),
    // A server sends logs, like progress, only to a client that listens for them.
    onLog: options.onLog ?? ignore,
    onDiagnostic(diagnostic) {
      recorded.diagnostics.push(diagnostic);
      return options.onDiagnostic?.(diagnostic);
    },
    onMessage(direction, text) {
      recordMessage(recorded, direction, text);
      return options.onMessage?.(direction, text);
    },
  });
  const calls = Object.entries(optionsAt).map(([name, position]) => {
    const call = client[name as keyof typeof optionsAt] as Call;
    return [name, watched(call.bind(client), position, script)];
  });
  return Object.assign(client, Object.fromEntries(calls), { recorded });
}

function watched(call: Call, position: number, script: Script): Call {
  return async (...args) => {
    const options = args[position] as CallOptions | undefined;
    args[position] = { ...options, onProgress: options?.onProgress ?? ignore };
    const earlier = script.failure;
    // Under an older revision the server would mask the error for a missing answer, and its question does not say which
    // call it belongs to. So every call that was running at the time throws that error.
    return call(...args).finally(() => {
      if (script.failure !== earlier) throw script.failure;
    });
  };
}

function ignore(): void {}
