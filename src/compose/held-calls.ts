import { askCapabilities } from '../../generated/constants.js';
import type { InputRequest } from '../../generated/types.js';
import { callbackName } from '../client/connecting/capabilities.js';
import type { CallOptions } from '../client/options.js';
import { invalidParams, unavailable } from '../protocol/errors.js';
import { type JsonRecord, own, valueAt } from '../protocol/json.js';
import { backgroundPause, backgroundTimer } from '../protocol/support/timers.js';
import type { Context } from '../server/api/context.js';
import { contextOf, roundOf } from '../server/pipeline/request-context.js';
import type { Round } from '../server/pipeline/round.js';
import type { Runtime } from '../server/runtime/runtime.js';
import { Shares } from '../server/runtime/shares.js';
import { relayNotices } from './relay-notices.js';

type Start = (options: CallOptions) => Promise<JsonRecord>;

/** Marks a request state as the id of a held call, as opposed to state that the upstream issued. */
const idPrefix = 'tenon.held.';
/** How long workerd is asked to keep a failed call's request alive, so that its cancellation reaches the upstream. */
const cancellingMs = 2_000;

/**
 * An older upstream, or a task, asks for input while its call is still running, but our caller expects an
 * `input_required` result and then retries. So the upstream's call is held open in this process, under an id that
 * travels in the sealed request state.
 */
export class HeldCalls {
  readonly #held = new Map<string, { readonly call: HeldCall; forget(): void }>();
  /** Held calls are not requests in flight, so each host counts them apart, to the same limit. */
  readonly #places = new WeakMap<Runtime, Shares>();

  async run(round: Round, start: Start): Promise<JsonRecord> {
    const ctx = contextOf(round);
    const { callerId, runtime } = round;
    const { requestsInFlight, stateLifeMs } = runtime.limits;
    const call = ctx.requestState?.startsWith(idPrefix) ? this.#take(ctx.requestState) : new HeldCall(ctx, start);
    const { result, inputRequests } = await call.advance(ctx);
    if (result) return result;
    const places = this.#places.get(runtime) ?? new Shares(requestsInFlight);
    this.#places.set(runtime, places);
    if (!places.take(callerId)) {
      call.cancel();
      throw unavailable(`${requestsInFlight} calls are waiting for answers (limits.requestsInFlight)`);
    }
    const id = idPrefix + crypto.randomUUID();
    const giveUp = (): void => this.#take(id).cancel();
    const expiry = backgroundTimer(stateLifeMs, giveUp);
    // An older caller's request lasts through the rounds, so it can be cancelled between two.
    const { signal } = ctx;
    signal.addEventListener('abort', giveUp);
    const forget = (): void => {
      places.add(callerId, -1);
      clearTimeout(expiry);
      signal.removeEventListener('abort', giveUp);
    };
    this.#held.set(id, { call, forget });
    return { resultType: 'input_required', inputRequests, requestState: id };
  }

  #take(id: string): HeldCall {
    const held = this.#held.get(id);
    if (!held) throw invalidParams('Invalid or expired requestState');
    held.forget();
    this.#held.delete(id);
    return held.call;
  }
}

class HeldCall {
  readonly #cancellation = new AbortController();
  readonly #open = new Map<string, { readonly question: InputRequest; answer(response: unknown): void }>();
  readonly #result: Promise<JsonRecord>;
  #ctx: Context;
  #asked = 0;
  #onQuestion = (): void => {};

  constructor(ctx: Context, start: Start) {
    const { elicitation, sampling, roots } = ctx.clientCapabilities;
    const ask =
      (method: InputRequest['method']) =>
      (params: object): Promise<never> =>
        new Promise((answer) => {
          this.#open.set(`q${++this.#asked}`, {
            question: { method, params } as InputRequest,
            answer: answer as never,
          });
          this.#onQuestion();
        });
    const addedAsks = Object.entries(askCapabilities)
      .filter(([method, { capability }]) => !callbackName(method, {}) && valueAt(ctx.clientCapabilities, capability))
      .map(([method]) => [method, ask(method as InputRequest['method'])]);
    this.#ctx = ctx;
    this.#result = start({
      signal: this.#cancellation.signal,
      ...relayNotices(() => roundOf(this.#ctx)),
      onElicit: elicitation && (elicitation.form ?? !elicitation.url) ? ask('elicitation/create') : undefined,
      onElicitUrl: elicitation?.url && ask('elicitation/create'),
      onSample: sampling && ask('sampling/createMessage'),
      onListRoots: roots && ask('roots/list'),
      onAsk: Object.fromEntries(addedAsks),
    });
    // Nothing awaits the result between rounds, so a failure then would be an unhandled rejection.
    this.#result.catch(() => {});
    roundOf(ctx).lifetime?.waitUntil(this.#result.catch(() => backgroundPause(cancellingMs)));
  }

  /** Passes this round's answers on, and waits for the result or for more questions. */
  async advance(ctx: Context): Promise<{ result?: JsonRecord; inputRequests?: Record<string, InputRequest> }> {
    this.#ctx = ctx;
    for (const [key, { answer }] of this.#open) {
      const response = own(ctx.inputResponses, key);
      if (response && this.#open.delete(key)) answer(response);
    }
    const asked = new Promise<undefined>((resolve) => {
      this.#onQuestion = () => resolve(undefined);
      if (this.#open.size > 0) this.#onQuestion();
    });
    const cancel = (): void => this.cancel();
    if (ctx.isCancelled) cancel();
    ctx.signal.addEventListener('abort', cancel);
    const result = await Promise.race([this.#result, asked]).finally(() =>
      ctx.signal.removeEventListener('abort', cancel),
    );
    return result
      ? { result }
      : { inputRequests: Object.fromEntries([...this.#open].map(([key, { question }]) => [key, question])) };
  }

  cancel(): void {
    this.#cancellation.abort();
  }
}
