import { errorCodes } from '../../../../generated/constants.js';
import { requests } from '../../../../generated/tasks/methods.js';
import type { DetailedTask, Task } from '../../../../generated/tasks/types.js';
import type { InputRequests } from '../../../../generated/types.js';
import type { Requester } from '../../../client/calling/requester.js';
import type { ClientConfig } from '../../../client/config.js';
import type { Link } from '../../../client/connecting/link.js';
import { ClientError, hasCode, mayPass, RemoteError, statusOf } from '../../../client/errors.js';
import { rowOf } from '../../../client/rows.js';
import { Backoff } from '../../../client/running/backoff.js';
import type { Operation } from '../../../client/running/operation.js';
import { messageOf } from '../../../protocol/errors.js';
import { type JsonRecord, valueAt } from '../../../protocol/json.js';
import { toRevision } from '../../../protocol/revisions/translate.js';
import type { RequestRow } from '../../../protocol/table.js';

const defaultIntervalMs = 1_000;
/** The least wait between polls, even if the server asks for less. */
const shortestIntervalMs = 10;

/** Follows one task to its end, for one operation. */
export class Poll {
  readonly #taskId: string;
  readonly #operation: Operation;
  readonly #requester: Requester;
  readonly #config: ClientConfig;
  readonly #answered = new Set<string>();
  #intervalMs = shortestIntervalMs;
  #rounds = 0;
  #reports = 0;
  #message: string | undefined;
  /** Whether the server has said that the task is over. */
  hasEnded = false;

  constructor(taskId: string, operation: Operation, requester: Requester) {
    this.#taskId = taskId;
    this.#operation = operation;
    this.#requester = requester;
    this.#config = requester.runtime.config;
  }

  /** The tool's result. `created` is the task as the call gave it, if it has only just started. */
  async result(created?: Task): Promise<JsonRecord> {
    if (created?.status === 'working') await this.#idle(created);
    for (;;) {
      const task = (await this.#request(requests['tasks/get'])) as unknown as DetailedTask;
      if (task.status !== 'working' && task.status !== 'input_required') return this.#outcomeOf(task);
      if (task.status === 'working' || !(await this.#answer(task, task.inputRequests))) await this.#idle(task);
    }
  }

  cancel(): Promise<unknown> {
    return this.#request(requests['tasks/cancel']);
  }

  async #outcomeOf(task: DetailedTask): Promise<JsonRecord> {
    this.hasEnded = true;
    if (task.status === 'failed') throw new RemoteError(task.error);
    if (task.status !== 'completed') throw new ClientError('aborted', 'The task was cancelled');
    const link = this.#link();
    const { gaps } = link.spoken;
    const result = { ...task.result, resultType: 'complete' };
    // The result was translated on arrival, so it is translated back to be checked against its revision's row too.
    const raw = gaps.received ? toRevision(gaps, 'results', 'tools/call', result) : result;
    return link.accept(rowOf('requests', 'tools/call'), result, raw);
  }

  /** The link that the task is read by. */
  #link(): Link {
    return this.#requester.linkFor(requests['tasks/get'], { taskId: this.#taskId }, this.#operation);
  }

  #idle(task: Task): Promise<void> {
    this.#report(task);
    const askedMs = Math.max(shortestIntervalMs, task.pollIntervalMs ?? defaultIntervalMs);
    this.#intervalMs = Math.min(askedMs, this.#operation.idleMs / 2);
    return this.#pause(this.#intervalMs);
  }

  /** Waits as the server asked, without letting the wait count towards the idle timeout. */
  async #pause(ms: number): Promise<void> {
    const stepMs = this.#operation.idleMs / 2;
    for (let leftMs = ms; leftMs > 0; leftMs -= stepMs) {
      this.#operation.touch();
      await this.#operation.sleep(Math.min(leftMs, stepMs));
    }
  }

  #report({ statusMessage: message }: Task): void {
    if (message === undefined || message === this.#message) return;
    this.#message = message;
    const progress = { progressToken: this.#taskId, progress: ++this.#reports, message };
    this.#config.callBack(this.#operation.options.onProgress, progress);
  }

  /** Answers the new questions, and says whether there were any. A server may go on listing those already answered. */
  async #answer(task: Task, questions: InputRequests): Promise<boolean> {
    const unanswered = Object.entries(questions).filter(([key]) => !this.#answered.has(key));
    if (unanswered.length === 0) return false;
    const { rounds } = this.#config.limits;
    if (++this.#rounds > rounds) {
      throw new ClientError('invalid', `The task asked for input over ${rounds} times (limits.rounds)`);
    }
    this.#report(task);
    const inputResponses = await this.#requester.answer(Object.fromEntries(unanswered), this.#link(), this.#operation);
    for (const [key] of unanswered) this.#answered.add(key);
    await this.#request(requests['tasks/update'], { inputResponses }, questions);
    return true;
  }

  /** Sends a request about the task, and retries after temporary failures. None does harm by arriving twice. */
  async #request(row: RequestRow, params?: JsonRecord, questions?: InputRequests): Promise<JsonRecord> {
    const operation = this.#operation;
    const backoff = new Backoff(Number.POSITIVE_INFINITY);
    for (;;) {
      try {
        operation.retryAfter = null;
        operation.isRepeatable = true;
        return await this.#requester.request(row, { taskId: this.#taskId, ...params }, operation, { questions });
      } catch (error) {
        operation.throwIfStopped();
        // A rate limit is always waited out, and is not reported as a diagnostic.
        const limitedMs = error instanceof RemoteError ? valueAt(error.data, ['retryAfterMs']) : undefined;
        const isLimited = typeof limitedMs === 'number';
        if (!isLimited && !this.#mayRetry(error)) throw error;
        if (!isLimited) this.#config.note(`Sending ${row.method} again. ${messageOf(error)}`);
        const askedMs = isLimited ? limitedMs : delayOf(operation.retryAfter);
        const waitMs = Math.max(askedMs > 0 ? askedMs : (backoff.next() ?? 0), this.#intervalMs);
        // A server that says that it is busy is not silent, so only the total time bounds the wait for it.
        const isBusy = isLimited || askedMs > 0 || [429, 503].includes(statusOf(error) ?? 0);
        await (isBusy ? this.#pause(waitMs) : operation.sleep(waitMs));
      } finally {
        operation.isRepeatable = false;
      }
    }
  }

  #mayRetry(error: unknown): boolean {
    const { canRenew, latest } = this.#requester.supervisor;
    const isReachable = this.#config.limits.reconnects > 0 && (canRenew || latest.rpc.isOpen);
    return isReachable && isPassing(error);
  }
}

/** Whether a failed task request is worth retrying. -32603 counts, since over stdio a store outage gives only that. */
export function isPassing(error: unknown): boolean {
  return mayPass(error) || hasCode(error, errorCodes.InternalError);
}

/** `Retry-After` holds seconds or a date. Anything else gives `NaN`. */
function delayOf(retryAfter: string | null): number {
  return /^[\d.]+$/.test(retryAfter ?? '') ? Number(retryAfter) * 1000 : Date.parse(retryAfter ?? '') - Date.now();
}
