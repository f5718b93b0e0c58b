import { askExtras } from '../../../generated/constants.js';
import { invalidParams } from '../../protocol/errors.js';
import type { Identity } from '../../protocol/identity.js';
import { type JsonRecord, pick } from '../../protocol/json.js';
import { withoutDefaults } from '../../protocol/revisions/later-gaps.js';
import { digestOf } from '../../protocol/support/digest.js';
import type { RequestRow } from '../../protocol/table.js';
import type { Journal } from '../api/input-required.js';
import { cannotCarry, type Dialect } from '../pipeline/dialect.js';
import type { AskOutcome, Outcome } from '../pipeline/outcome.js';
import { type CallerId, callerKey } from '../runtime/caller.js';
import type { Runtime } from '../runtime/runtime.js';
import type { Sealer } from '../runtime/sealer.js';
import { SharedState } from '../runtime/shared-state.js';
import { type Retry, stateTooLarge } from './rounds.js';
import { fitQuestion, wellFormedAnswers } from './translate-question.js';

/** What `requestState` holds on the wire, sealed. */
interface State {
  readonly expiresAt: number;
  /** Digests of who may send it back, and with which request. */
  readonly caller: string;
  readonly request: string;
  /** How many times this call has asked. */
  readonly asked: number;
  /** The method of each open question, by key. */
  readonly methods: Readonly<Record<string, string>>;
  readonly requestState?: string | undefined;
  readonly journal?: Journal | undefined;
  /** A random id, present if the state is single-use. It is recorded in the store on first use. */
  readonly mark?: string | undefined;
}

/** One request of a call. */
interface Attempt {
  readonly row: RequestRow;
  readonly params: JsonRecord;
  readonly identity: Identity | undefined;
  readonly callerId: CallerId;
  readonly dialect: Dialect;
}

/** Carries a call from one request to the next, in state that the client holds but can neither read nor forge. */
export class Retries {
  readonly #runtime: Runtime;
  readonly #shared: SharedState;
  readonly #sealer: Sealer<State>;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.#shared = new SharedState(runtime);
    this.#sealer = this.#shared.sealer('state');
  }

  /** Reads what a retry brought. Every bad state gets the same error; only the log says why. */
  async open(attempt: Attempt): Promise<Retry> {
    const { requestState: text, inputResponses = {} } = attempt.params;
    const state = typeof text === 'string' ? await this.#verify(text, attempt) : undefined;
    if (typeof state === 'string') {
      this.#runtime.log.warn(`A requestState for ${attempt.row.method} was refused: ${state}`);
      throw invalidParams('Invalid or expired requestState');
    }
    return {
      inputResponses: wellFormedAnswers(inputResponses as JsonRecord, state?.methods ?? {}, attempt.dialect),
      requestState: state?.requestState,
      journal: state?.journal,
      asked: state?.asked ?? 0,
    };
  }

  /** The ask as it goes to the client. */
  async seal(ask: AskOutcome, asked: number, attempt: Attempt): Promise<Outcome> {
    const { resultType, inputRequests, requestState, journal, singleUse, _meta } = ask;
    const { stateLifeMs, stateBytes } = this.#runtime.limits;
    const { row, dialect } = attempt;
    if (!row.inputRequired) throw cannotCarry(dialect, `an ask in answer to ${row.method}`);
    for (const question of Object.values(inputRequests ?? {})) await fitQuestion(question, dialect);
    const result = { resultType, inputRequests, _meta, ...pick(ask, askExtras) };
    if (requestState === undefined && !journal) return result;

    const sealed = await this.#sealer.seal({
      expiresAt: Date.now() + stateLifeMs,
      ...(await bindingOf(attempt)),
      asked,
      methods: Object.fromEntries(Object.entries(inputRequests ?? {}).map(([key, { method }]) => [key, method])),
      requestState,
      journal,
      mark: singleUse ? crypto.randomUUID() : undefined,
    });
    if (sealed.length <= stateBytes) return Object.assign(result, { requestState: sealed });
    throw stateTooLarge(stateBytes);
  }

  /** The state, or why it is refused. */
  async #verify(text: string, attempt: Attempt): Promise<State | string> {
    if (text.length > this.#runtime.limits.stateBytes) return 'it is over limits.stateBytes';
    const state = await this.#sealer.open(text);
    if (!state) return 'it was tampered with, or sealed with another key; was `secret` set on every replica?';
    const { caller, request } = await bindingOf(attempt);
    if (state.caller !== caller) return 'it was issued to another caller';
    if (state.request !== request) return 'it was issued for another method, target or arguments';
    const lifeLeft = state.expiresAt - Date.now();
    if (lifeLeft <= 0) return 'it has expired (limits.stateLifeMs)';
    if (state.mark === undefined) return state;
    // The mark is kept a minute longer than the state is valid, since the clocks of replicas differ.
    const isFirstUse = await this.#shared.for(attempt.callerId).create(`used:${state.mark}`, true, lifeLeft + 60_000);
    return isFirstUse ? state : 'it has been used before, and its definition is singleUse';
  }
}

async function bindingOf({ row, params, identity }: Attempt): Promise<Pick<State, 'caller' | 'request'>> {
  const { _meta, inputResponses, requestState, ...target } = params;
  return {
    caller: await digestOf(callerKey(identity)),
    // A retry may reach a replica of an earlier revision, and so come without the params that this one added.
    request: await digestOf([row.method, withoutDefaults({ arguments: {}, ...target }, row.method)]),
  };
}
