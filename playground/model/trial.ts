import type { CallOptions, Client } from '../../src/client.js';
import { messageOf } from '../../src/protocol/errors.js';
import { isRecord, type JsonRecord, valueAt } from '../../src/protocol/json.js';
import type { ContentBlock, ProgressNotificationParams } from '../../src/protocol.js';
import { tasksOf } from '../../src/tasks/client.js';
import { Declined } from './asks.js';
import type { Entry, Request } from './catalog.js';
import type { Peer } from './connection/peer.js';
import { compact, isText } from './exact-json.js';
import { type Failure, failureOf } from './failure.js';
import { Draft } from './form/draft.js';
import { clip } from './format.js';
import { Store } from './store.js';

/** A result of any kind, in the one shape that the page draws. */
export interface Outcome {
  readonly blocks: readonly { readonly block: ContentBlock; readonly role?: string }[];
  readonly structured?: unknown;
  readonly isError?: boolean | undefined;
}

export interface Run {
  readonly status: 'idle' | 'running' | 'done' | 'failed' | 'cancelled' | 'declined';
  readonly logs: readonly { readonly id: number; readonly level: string; readonly text: string }[];
  readonly progress?: ProgressNotificationParams;
  /** The call's task, as the server last described it. */
  readonly task?: { readonly id: string; readonly status: string; readonly message: string | undefined };
  /** The result or the error of the latest answer, as the server wrote it. */
  readonly raw?: unknown;
  readonly outcome?: Outcome;
  readonly failure?: Failure;
  readonly elapsedMs?: number;
}

interface Means {
  readonly peer: Promise<Peer>;
  answerers(peer: Peer): CallOptions;
}

const mostLogs = 200;

/** One entry's input and latest run. They last while other entries are tried, and when the server restarts. */
export class Trial {
  readonly draft = new Draft();
  readonly run = new Store<Run>({ status: 'idle', logs: [] });
  #stop = new AbortController();

  get isRunning(): boolean {
    return this.run.value.status === 'running';
  }

  /** Gives the error, if it fails. */
  async start(entry: Entry, input: JsonRecord, means: Means): Promise<unknown> {
    const { run } = this;
    const began = performance.now();
    const finish = (ending: Partial<Run>): void => run.patch({ ...ending, elapsedMs: performance.now() - began });
    this.#stop = new AbortController();
    const { signal } = this.#stop;
    const cancelled = new Promise<never>((_, reject) => signal.addEventListener('abort', reject));
    run.set({ status: 'running', logs: [] });
    try {
      const peer = await Promise.race([means.peer, cancelled]);
      const outcome = await this.#send(entry.requestFor(input), peer, { ...means.answerers(peer), signal });
      return finish({ status: 'done', outcome });
    } catch (error) {
      if (signal.aborted || error instanceof Declined)
        return finish({ status: signal.aborted ? 'cancelled' : 'declined' });
      finish({ status: 'failed', failure: failureOf(error) });
      return error;
    }
  }

  cancel(): void {
    this.#stop.abort();
  }

  async #send(request: Request, { client, tap }: Peer, given: CallOptions): Promise<Outcome> {
    const { run } = this;
    let logged = 0;
    const options: CallOptions = {
      ...given,
      // There is no timeout, as the person can press Cancel.
      timeout: { idleMs: Infinity, totalMs: Infinity },
      onProgress: (progress) => run.stream({ ...run.value, progress }),
      onLog({ level, logger, data: value }) {
        const data = tap.originals.of(value);
        const text = clip(`${logger ? `${logger}: ` : ''}${isText(data) ? data : compact(data)}`);
        run.stream({ ...run.value, logs: [...run.value.logs, { id: ++logged, level, text }].slice(-mostLogs) });
      },
    };
    const unwatch = tap.watch({
      wants: (method, { name, uri, taskId }) =>
        method === 'tasks/get'
          ? taskId === run.value.task?.id
          : method === request.method && ('uri' in request ? uri === request.uri : name === request.name),
      onAnswer: ({ result, error }) => this.#hear(result ?? error),
    });
    try {
      if (request.method === 'tools/call') return await this.#call(client, request.name, request.input, options);
      if (request.method === 'prompts/get') {
        const { messages } = await client.getPrompt(request.name, request.input as Record<string, string>, options);
        return { blocks: messages.map(({ role, content }) => ({ role, block: content })) };
      }
      const { contents } = await client.readResource(request.uri, options);
      return { blocks: contents.map((resource) => ({ block: { type: 'resource', resource } })) };
    } finally {
      unwatch();
    }
  }

  async #call(client: Client, name: string, input: JsonRecord, options: CallOptions): Promise<Outcome> {
    const tasks = tasksOf(client);
    const { task, result: immediate } = await tasks.start(name, input, options);
    const result = !task
      ? immediate
      : await tasks.wait(task, options).catch(async (error) => {
          if (options.signal?.aborted || error instanceof Declined) await this.#cancelTask(client, task.taskId);
          throw error;
        });
    return {
      blocks: result.content.map((block) => ({ block })),
      // Read from the raw response, as the client may have derived its `structuredContent` from the text.
      structured: valueAt(this.run.value.raw, task ? ['result', 'structuredContent'] : ['structuredContent']),
      isError: result.isError,
    };
  }

  /** Cancels the task. A server may ignore that, so the task is read once more to show its real status. */
  async #cancelTask(client: Client, taskId: string): Promise<void> {
    const options = { timeout: { totalMs: 5_000 } };
    try {
      await tasksOf(client).cancel(taskId, options);
      await tasksOf(client).get(taskId, options);
    } catch (error) {
      this.run.patch({ failure: failureOf(new Error(`The task may still be running. ${messageOf(error)}`)) });
    }
  }

  #hear(raw: unknown): void {
    const { resultType, taskId, status, statusMessage } = isRecord(raw) ? raw : {};
    const isTask = (resultType === 'task' || this.run.value.task) && isText(taskId) && isText(status);
    const message = isText(statusMessage) ? statusMessage : undefined;
    this.run.stream({ ...this.run.value, raw, ...(isTask && { task: { id: taskId, status, message } }) });
  }
}
