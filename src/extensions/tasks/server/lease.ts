import type { Task } from '../../../../generated/tasks/types.js';
import type { InputRequests, InputResponses } from '../../../../generated/types.js';
import { serially } from '../../../protocol/support/serially.js';
import { backgroundTimer, longestWaitMs } from '../../../protocol/support/timers.js';
import type { Watch } from '../../../server/runtime/changes.js';
import { hasEnded } from '../task.js';
import { lifeLeft, moved, noRoom, type Records, type State, type TaskRecord } from './records.js';

/** Status messages that come faster than this share one write. */
const messageGapMs = 100;
const retryMs = 500;

/**
 * The running process's lease on one task. It keeps the task's intended state and writes it with every renewal, so a
 * failed write is made good by the next.
 */
export class Lease {
  /** Resolves once the record has ended, expired or gone, with why the handler should stop. */
  readonly over: Promise<string>;
  readonly #task: Task;
  readonly #records: Records;
  readonly #leaseMs: number;
  readonly #watch: Promise<Watch | undefined>;
  readonly #sync = serially(() => this.#write());
  #resolve: (reason: string) => void = () => {};
  #isOver = false;
  #message: string | undefined;
  #ending: State | undefined;
  #ask: { round: number; inputRequests: InputRequests; resolve(answers: InputResponses): void } | undefined;
  #expiry: ReturnType<typeof setTimeout> | undefined;
  #renewal: ReturnType<typeof setTimeout> | undefined;
  #messageTimer: ReturnType<typeof setTimeout> | undefined;
  /** When the store began to refuse this task's writes while still being reachable, as a full store does. */
  #refusedAt: number | undefined;

  constructor(task: Task, records: Records, leaseMs: number) {
    this.#task = task;
    this.#records = records;
    this.#leaseMs = leaseMs;
    this.over = new Promise((resolve) => {
      this.#resolve = resolve;
    });
    this.#awaitExpiry();
    this.#renewal = backgroundTimer(leaseMs / 3, () => this.#sync());
    // Without the bus, answers and cancellation are still found at the next renewal.
    this.#watch = this.#follow().catch(() => undefined);
  }

  say(message: string): void {
    this.#message = message;
    this.#messageTimer ??= backgroundTimer(messageGapMs, () => {
      this.#messageTimer = undefined;
      this.#sync();
    });
  }

  /** Resolves once every question has its answer, which may be never. */
  ask(round: number, inputRequests: InputRequests): Promise<InputResponses> {
    return new Promise((resolve) => {
      this.#ask = { round, inputRequests, resolve };
      this.#sync();
    });
  }

  /**
   * Ends the task; the first call's state wins. Resolves after one attempt to write and announce it. A failed write is
   * retried in the background.
   */
  async end(ending: State): Promise<void> {
    this.#ending ??= ending;
    await this.#sync();
    await this.#records.announced;
  }

  /** Writes nothing more. */
  release(reason: string): void {
    this.#isOver = true;
    for (const timer of [this.#expiry, this.#renewal, this.#messageTimer]) clearTimeout(timer);
    this.#watch.then((watch) => watch?.stop());
    this.#resolve(reason);
  }

  /** A life that is longer than a timer can count takes several. */
  #awaitExpiry(): void {
    const leftMs = lifeLeft(this.#task);
    this.#expiry = backgroundTimer(leftMs, () =>
      leftMs > longestWaitMs ? this.#awaitExpiry() : this.release("The task's life has ended (ttlMs)"),
    );
  }

  async #follow(): Promise<Watch> {
    const watch = await this.#records.watch(this.#task, (_, { status }) => {
      if (status === 'failed') {
        // Another replica has told the client that the task failed, but a full store may not have recorded that.
        this.#ending = noRoom();
        this.#refusedAt = 0;
      }
      if (status === 'working' ? this.#ask : status !== 'input_required') this.#sync();
    });
    // Something may have happened while the bus was being joined.
    this.#sync();
    return watch;
  }

  /** Never rejects. */
  async #write(): Promise<void> {
    if (this.#isOver) return;
    clearTimeout(this.#renewal);
    let pauseMs = this.#leaseMs / 3;
    try {
      this.#notice(await this.#records.change(this.#task, (record) => this.#renewed(record)));
      this.#refusedAt = undefined;
    } catch {
      // `SharedState` has logged it.
      pauseMs = Math.min(pauseMs, retryMs);
      if (this.#ending ?? this.#ask) await this.#failIfRefused();
    }
    if (!this.#isOver) this.#renewal = backgroundTimer(pauseMs, () => this.#sync());
  }

  /**
   * Fails the task once a reachable store has refused its result or questions for a whole `leaseMs`, since it may never
   * have room. An outage, in which reads fail too, is waited out.
   */
  async #failIfRefused(): Promise<void> {
    const renewal = this.#records.change(this.#task, (record) => this.#extended(record));
    const found = await renewal.catch(() => this.#records.read(this.#task.taskId)).catch(() => undefined);
    this.#refusedAt = found && (this.#refusedAt ?? Date.now());
    if (this.#refusedAt === undefined || Date.now() - this.#refusedAt < this.#leaseMs) return;
    this.#ending = noRoom();
    await this.#records
      .fail(this.#task, this.#ending, () => true)
      .then(
        (record) => this.#notice(record),
        () => {},
      );
  }

  #extended(record: TaskRecord): TaskRecord {
    return { ...record, leaseEndsAt: Date.now() + this.#leaseMs };
  }

  #renewed(before: TaskRecord): TaskRecord {
    const { task, asked } = before;
    const record = this.#extended(before);
    const statusMessage = this.#message;
    if (this.#ending) return { ...record, task: moved(task, this.#ending), answers: {} };
    if (this.#ask && this.#ask.round > asked) {
      const { round, inputRequests } = this.#ask;
      const asking = moved(task, { status: 'input_required', statusMessage, inputRequests });
      return { ...record, task: asking, asked: round, answers: {} };
    }
    if (task.status !== 'working' || task.statusMessage === statusMessage) return record;
    return { ...record, task: moved(task, { status: 'working', statusMessage }) };
  }

  #notice(record: TaskRecord | undefined): void {
    if (!record) this.release('The task is no longer in the store');
    else if (hasEnded(record.task)) this.release(`The task is ${record.task.status}`);
    else if (record.task.status === 'working' && record.asked === this.#ask?.round) {
      this.#ask.resolve(record.answers);
      this.#ask = undefined;
    }
  }
}
