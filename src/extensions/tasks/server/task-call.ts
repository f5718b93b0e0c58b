import type { CreateTaskResult, Task } from '../../../../generated/tasks/types.js';
import type { InputResponses } from '../../../../generated/types.js';
import { internalError, McpError, serverFault } from '../../../protocol/errors.js';
import { isLargerThan, jsonCopy, own } from '../../../protocol/json.js';
import { backgroundPause, backgroundTimer, pauseAfter } from '../../../protocol/support/timers.js';
import type { Check } from '../../../protocol/table.js';
import { type Retry, runRounds } from '../../../server/asking/rounds.js';
import { fitQuestion } from '../../../server/asking/translate-question.js';
import { modelRow } from '../../../server/pipeline/model-rows.js';
import { type AskOutcome, assertValid, type Outcome } from '../../../server/pipeline/outcome.js';
import { checkAsk } from '../../../server/pipeline/questions.js';
import { report } from '../../../server/pipeline/request-context.js';
import { type Round, withFacts } from '../../../server/pipeline/round.js';
import type { Lease } from './lease.js';
import { failed, type State } from './records.js';
import { TaskLink } from './task-link.js';

export interface StoredTask {
  readonly task: Task;
  readonly lease: Lease;
  /** Gives up its place among the running tasks. */
  leave(): void;
}

interface Work {
  readonly round: Round;
  readonly resultBytes: number;
  /** One round of the handler. */
  run(round: Round): Promise<Outcome>;
  store(): Promise<StoredTask>;
}

/** One call that may become a task: an ordinary round until `startTask`, and all the task's rounds after it. */
export class TaskCall {
  readonly #work: Work;
  readonly #link: TaskLink;
  readonly #round: Round;
  #starting: Promise<StoredTask> | undefined;
  #onStarted: () => void = () => {};
  #isAnswered = false;
  #hasReturned = false;

  constructor(work: Work) {
    this.#work = work;
    this.#link = new TaskLink(work.round.link);
    this.#round = { ...work.round, link: this.#link, members: { startTask: () => this.#startTask() } };
  }

  /** Gives the task's handle as soon as there is one, or else whatever the handler ends with. */
  async answer(): Promise<Outcome> {
    const started = new Promise<void>((resolve) => {
      this.#onStarted = resolve;
    });
    const first = this.#work.run(this.#round);
    await Promise.race([started, first.catch(() => {})]);
    this.#isAnswered = true;
    const stored = await this.#starting?.catch(() => undefined);
    this.#link.leaveRequest();
    if (!stored) return first;
    this.#carryOn(first, stored);
    return { resultType: 'task', ...stored.task } satisfies CreateTaskResult;
  }

  #startTask(): Promise<void> {
    if (!this.#isAnswered) this.#starting ??= this.#start();
    const started = Promise.resolve(this.#starting).then(() => this.#link.signal.throwIfAborted());
    // A handler that forgets to await this must not bring the process down.
    started.catch(() => {});
    return started;
  }

  async #start(): Promise<StoredTask> {
    this.#link.signal.throwIfAborted();
    const stored = await this.#work.store();
    const { lease } = stored;
    // The caller has left meanwhile, so nobody will learn the id.
    if (this.#link.isCancelled) lease.end({ status: 'cancelled' });
    this.#link.switchTo(lease);
    lease.over.then((reason) => this.#hasReturned || this.#link.stop(reason));
    this.#onStarted();
    return stored;
  }

  /** Never rejects. */
  async #carryOn(first: Promise<Outcome>, { lease, leave }: StoredTask): Promise<void> {
    // A handler that runs on after its task has ended cannot be stopped, so its slot is freed after `graceMs`.
    lease.over.then(() => this.#hasReturned || backgroundTimer(this.#round.runtime.limits.graceMs, leave));
    const ending = await this.#complete(first, lease).catch((error) => this.#failure(error));
    this.#hasReturned = true;
    lease.end(ending);
    await lease.over;
    leave();
  }

  async #complete(first: Promise<Outcome>, lease: Lease): Promise<State> {
    const round = this.#round;
    const outcome = await runRounds(
      (retry) => (retry ? this.#work.run(retried(round, retry)) : first),
      async (ask, asked) => {
        checkAsk(ask, round);
        const answers = await Promise.race([this.#answersTo(ask, asked, lease), lease.over.then(() => ({}))]);
        this.#link.signal.throwIfAborted();
        return { answers };
      },
      round.runtime.limits,
    );
    const row = modelRow('tools/call');
    const result = this.#storable(outcome, 'result');
    assertValid(row.result as Check, result, 'Invalid result for tools/call');
    // Throws if the caller's revision cannot carry the result, so that the task fails now and not on every read.
    round.dialect?.result(row, result);
    return { status: 'completed', result: { ...result } };
  }

  /** Gets a round's answers. Keys carry the round's number, since a handler may reuse a key and a task may not. */
  async #answersTo({ inputRequests = {} }: AskOutcome, round: number, lease: Lease): Promise<InputResponses> {
    const questions = Object.entries(this.#storable(inputRequests, 'questions'));
    if (questions.length === 0) return backgroundPause(pauseAfter(round)).then(() => ({}));
    const numbered = (key: string): string => `${round}:${key}`;
    const { dialect } = this.#round;
    if (dialect) await Promise.all(questions.map(([, question]) => question.params && fitQuestion(question, dialect)));
    const answers = await lease.ask(round, Object.fromEntries(questions.map(([key, each]) => [numbered(key), each])));
    return Object.fromEntries(questions.map(([key]) => [key, own(answers, numbered(key))])) as InputResponses;
  }

  #failure(thrown: unknown): State {
    try {
      if (!(thrown instanceof McpError)) throw thrown;
      return this.#storable(failed(thrown), 'error');
    } catch (fault) {
      report(fault, this.#round);
      return failed(internalError);
    }
  }

  #storable<Value>(value: Value, what: string): Value {
    const { resultBytes } = this.#work;
    if (!isLargerThan(JSON.stringify(value), resultBytes)) return jsonCopy(value);
    throw serverFault(`The task's ${what} would take over ${resultBytes} bytes (tasks: limits.resultBytes)`);
  }
}

function retried(first: Round, { inputResponses, requestState, journal }: Retry): Round {
  return { ...withFacts(first, { inputResponses, requestState }), journal: { recalled: journal } };
}
