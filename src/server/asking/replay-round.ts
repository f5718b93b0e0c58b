import type { InputRequest } from '../../../generated/types.js';
import { messageOf } from '../../protocol/errors.js';
import { classOf, jsonCopy, own, quote } from '../../protocol/json.js';
import { digestOf } from '../../protocol/support/digest.js';
import { InputRequired } from '../api/input-required.js';
import { assertValid } from '../pipeline/outcome.js';
import { questionRow, requireAnswerable } from '../pipeline/questions.js';
import type { OpenJournal, Round } from '../pipeline/round.js';

/** Thrown through a handler whose question has no answer yet. */
class Unanswered extends Error {
  override name = 'Unanswered';
  override message = 'The handler will run again with the answer';
}

/**
 * Opens the round's journal, which tools called through `server.callTool` share with their caller. It is not kept on a
 * quiet context, since that may be reused for many separate calls.
 */
function openJournal({ journal, scripted }: Round): OpenJournal {
  const open = journal.open ?? {
    asks: new Map(journal.recalled?.asks.map((ask) => [ask[0], ask])),
    steps: new Map(journal.recalled?.steps.map((step) => [step[0], step])),
    put: new Map(),
  };
  if (!scripted) journal.open = open;
  return open;
}

/** One round of a `replay` handler: answers it from the journal, and collects what is still to be asked. */
export class ReplayRound {
  readonly #round: Round;
  readonly #journal: OpenJournal;
  readonly #unanswered = new Map<string, InputRequest>();
  readonly #running = new Map<string, Promise<void>>();
  readonly #unsettled = new Set<Promise<unknown>>();
  /** What asks and steps have failed with, other than for want of an answer. */
  readonly #failures = new Set<unknown>();
  /** Settles when every ask so far is known to be answered or not. */
  #decided: Promise<unknown> = Promise.resolve();

  constructor(round: Round) {
    this.#round = round;
    this.#journal = openJournal(round);
  }

  /** Makes the round wait for `promise`, and keeps its rejection from going unhandled when a sibling unwinds first. */
  track<Value>(promise: Promise<Value>): Promise<Value> {
    const forget = (): boolean => this.#unsettled.delete(settled);
    const settled: Promise<unknown> = promise.then(forget, (error) => {
      if (!(error instanceof Unanswered)) this.#failures.add(error);
      forget();
    });
    this.#unsettled.add(settled);
    return promise;
  }

  async ask(key: string, given: InputRequest): Promise<unknown> {
    if (this.#unanswered.size > 0) throw new Unanswered();
    const question = jsonCopy(given);
    assertValid(questionRow(question.method).params, question.params, `Invalid ask ${quote(key)}`);
    const { inputResponses } = this.#round.facts();
    // Checked before any concurrent ask ends the round, so the user is not asked for a call that must fail anyway.
    if (!this.#journal.asks.has(key) && !own(inputResponses, key)) requireAnswerable([question], this.#round);
    // Decided in the order they were made, so that the questions go out in that order.
    const answer = Promise.all([digestOf(question), this.#decided]).then(([digest]) =>
      this.#decide(key, question, digest),
    );
    this.#decided = answer.catch(() => {});
    return answer;
  }

  async once(key: string, work: () => unknown): Promise<unknown> {
    await this.#decided;
    if (this.#unanswered.size > 0) throw new Unanswered();
    const { nesting } = this.#round;
    const id = nesting ? `${await digestOf(nesting)} ${key}` : key;
    if (!this.#journal.steps.has(id)) {
      const running = this.#running.get(id) ?? this.#runStep(id, key, work).finally(() => this.#running.delete(id));
      this.#running.set(id, running);
      await running;
    }
    return structuredClone(this.#journal.steps.get(id)?.[1]);
  }

  /**
   * Gives the round's outcome. If any question is unanswered, that is an `InputRequired`, whatever the handler returned
   * or threw, unless it threw the error of a failed ask or `once` step.
   */
  async finish(ending: Promise<unknown>): Promise<unknown> {
    const [end] = await Promise.allSettled([ending]);
    while (this.#unsettled.size > 0) await Promise.all(this.#unsettled);
    if (end.status === 'rejected' && this.#failures.has(end.reason)) throw end.reason;
    const journal = { asks: [...this.#journal.asks.values()], steps: [...this.#journal.steps.values()] };
    if (this.#unanswered.size > 0) {
      return new InputRequired({ inputRequests: Object.fromEntries(this.#unanswered), journal });
    }
    const returned = await ending;
    return returned instanceof InputRequired ? new InputRequired({ ...returned.ask, journal }) : returned;
  }

  async #runStep(id: string, key: string, work: () => unknown): Promise<void> {
    const result = await work();
    try {
      const text: string | undefined = JSON.stringify(result, refuseLosses);
      this.#journal.steps.set(id, text === undefined ? [id] : [id, JSON.parse(text)]);
    } catch (cause) {
      throw new TypeError(`once(${quote(key)}): the result must be JSON: ${messageOf(cause)}`, { cause });
    }
  }

  /** An answer counts only if the journal shows that this very question was put. */
  #decide(key: string, question: InputRequest, digest: string): unknown {
    const { log, facts, scripted } = this.#round;
    const { asks, put } = this.#journal;
    if ((put.get(key) ?? digest) !== digest) throw new TypeError(`Two different asks have the key ${quote(key)}`);
    put.set(key, digest);

    const [, askedDigest = scripted && digest, recorded] = asks.get(key) ?? [];
    const answer = recorded ?? own(facts().inputResponses, key);
    if (askedDigest === digest && questionRow(question.method).result(answer)) {
      asks.set(key, [key, digest, answer]);
      return structuredClone(answer);
    }
    if (askedDigest && askedDigest !== digest) {
      log.warn(`The question ${quote(key)} changed between rounds and is asked again; put what varies in ctx.once`);
    }
    requireAnswerable([question], this.#round);
    asks.set(key, [key, digest]);
    this.#unanswered.set(key, question);
    throw new Unanswered();
  }
}

/** Catches what JSON would silently turn into something else: a `Map`, a promise, bytes, a function, `NaN`. */
function refuseLosses(key: string, value: unknown): unknown {
  const kind = classOf(value);
  const isKept =
    kind === 'Number' ? Number.isFinite(value) : /^(Object|Array|String|Boolean|Null|Undefined)$/.test(kind);
  if (isKept) return value;
  throw new TypeError(`${key ? quote(key) : 'it'} is ${kind === 'Number' ? value : `of type ${kind}`}`);
}
