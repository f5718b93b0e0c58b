import { errorCodes } from '../../../generated/constants.js';
import type { Error as ErrorObject } from '../../../generated/types.js';
import type { Pending, Rpc } from '../../client/connecting/rpc.js';
import { ClientError } from '../../client/errors.js';
import { lazyPart } from '../../client/lazy-part.js';
import { model, type Spoken } from '../../client/rows.js';
import type { Operation } from '../../client/running/operation.js';
import type { ClientRuntime } from '../../client/running/runtime.js';
import { noTimeout } from '../../client/timeout.js';
import { internalError, messageOf } from '../../protocol/errors.js';
import { own, quote } from '../../protocol/json.js';
import { columnsUnder } from '../../protocol/revisions/columns.js';
import { toModel, toRevision } from '../../protocol/revisions/translate.js';
import { encodeError, encodeResult } from '../../protocol/wire/encode-message.js';
import type { RequestMessage } from '../../protocol/wire/parse-message.js';

const answering = /* @__PURE__ */ lazyPart(() => import('../../client/calling/answering.js'));
const withdrawn = /* @__PURE__ */ new DOMException('The server has withdrawn its question', 'AbortError');

/** Answers the JSON-RPC requests that an older server sends: elicitation, sampling, roots and ping. */
export class ServerRequests {
  readonly #rpc: Rpc;
  readonly #runtime: ClientRuntime;
  readonly #spoken: Spoken;
  readonly #open = new Map<unknown, { readonly controller: AbortController; readonly owner: Operation | undefined }>();
  #refusing = 0;

  constructor(rpc: Rpc, runtime: ClientRuntime, spoken: Spoken) {
    this.#spoken = spoken;
    this.#rpc = rpc;
    this.#runtime = runtime;
    rpc.whenClosed.add((error) => {
      for (const { controller } of this.#open.values()) controller.abort(error);
    });
  }

  cancel(requestId: unknown): void {
    this.#open.get(requestId)?.controller.abort(withdrawn);
  }

  /** Never rejects. */
  async answer(request: RequestMessage, about: Pending | undefined): Promise<void> {
    const { id } = request;
    const { questions } = this.#runtime.config.limits;
    if (this.#open.size >= questions || this.#open.has(id)) {
      this.#runtime.config.report(
        `A request was not taken: its id is in use, or ${questions} are open (limits.questions)`,
      );
      // An error is sent so that the server's call does not wait until it times out. Those replies are bounded too.
      if (this.#open.has(id) || this.#refusing >= questions) return;
      const message = `${questions} questions are open (limits.questions)`;
      this.#refusing++;
      await this.#rpc.post(encodeError(id, { ...internalError, message }), {
        headers: about?.operation.options.headers,
      });
      this.#refusing--;
      return;
    }
    // On a shared stream nothing says which call a question belongs to, unless only one is running.
    const suspects = (
      about ? [about] : [...this.#rpc.pending.values()].filter((each) => canBeAsked(each, this.#spoken))
    ).map(({ operation }) => operation);
    const owner = suspects.length === 1 ? suspects[0] : this.#likeliestOf(suspects);
    const controller = new AbortController();
    this.#open.set(id, { controller, owner });
    const forget = owner?.onStop((error) => controller.abort(error));
    const { text, failure } = await this.#replyTo(request, owner, suspects, controller.signal);
    forget?.();
    // The owner is cleared before sending, since the server may ask again for that call before the send resolves.
    this.#open.set(id, { controller, owner: undefined });
    // Only a question that the server has withdrawn goes unanswered.
    const isWanted = this.#rpc.isOpen && controller.signal.reason !== withdrawn;
    const sent = isWanted ? this.#rpc.post(text, { headers: owner?.options.headers }) : undefined;
    // As under the modern revision, a callback's failure is its call's failure.
    if (sent && failure) owner?.stop(failure as Error);
    await sent;
    this.#open.delete(id);
  }

  /**
   * Guesses which call a question belongs to, but only if all the calls are one person's, so that a wrong guess leaks
   * nothing. It picks the only call with no open question or, if all have one, the call that asked last. So a call that
   * was abandoned at its question does not block that person's later ones.
   */
  #likeliestOf(suspects: readonly Operation[]): Operation | undefined {
    const person = suspects[0]?.options.onBehalfOf;
    if (!person || suspects.some(({ options }) => options.onBehalfOf !== person)) return undefined;
    const askers = [...this.#open.values()].map(({ owner }) => owner);
    const working = suspects.filter((operation) => !askers.includes(operation));
    return working.length > 1 ? undefined : (working[0] ?? askers.findLast((each) => each && suspects.includes(each)));
  }

  async #replyTo(
    request: RequestMessage,
    owner: Operation | undefined,
    waiting: readonly Operation[],
    signal: AbortSignal,
  ): Promise<{ text: string; failure?: unknown }> {
    if (request.method === 'ping') return { text: encodeResult(request.id, '{}') };
    const resumes = waiting.map((operation) => operation.pause());
    let isAccepted = false;
    try {
      const { answererFor } = await answering();
      const { method, params = {} } = request;
      const question = { method, params: toModel(this.#spoken.gaps, 'params', method, params) };
      const answer = answererFor(question, owner?.options ?? {}, this.#spoken, this.#runtime.config);
      isAccepted = true;
      // `run` stops waiting once the signal fires, so a callback that ignores it cannot keep a slot or pause timeouts.
      const result = await this.#runtime.run({ signal, timeout: noTimeout }, () => answer(signal));
      const translated = toRevision(this.#spoken.gaps, 'answers', method, result);
      return { text: encodeResult(request.id, JSON.stringify(translated)) };
    } catch (error) {
      const doubt = !owner && waiting.length > 1 ? `. Any of ${waiting.length} running calls may have asked` : '';
      if (!signal.aborted)
        this.#runtime.config.note(`${quote(request.method)} was not answered: ${messageOf(error)}${doubt}`);
      if (isAccepted) return { text: encodeError(request.id, internalError), failure: error };
      return { text: encodeError(request.id, refusalOf(error)) };
    } finally {
      for (const resume of resumes) resume();
    }
  }
}

function canBeAsked({ method }: Pending, { revision }: Spoken): boolean {
  const row = own(model.requests, method);
  return Boolean(row && columnsUnder(revision, row).inputRequired);
}

function refusalOf(error: unknown): ErrorObject {
  const isUnsupported = error instanceof ClientError && error.kind === 'unsupported';
  return { code: isUnsupported ? errorCodes.MethodNotFound : errorCodes.InvalidParams, message: messageOf(error) };
}
