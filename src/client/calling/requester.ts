import { metaKeys } from '../../../generated/constants.js';
import type { InputRequests } from '../../../generated/types.js';
import { issuesOf } from '../../protocol/issues.js';
import { isRecord, type JsonRecord, mergeHeaders } from '../../protocol/json.js';
import { columnsUnder } from '../../protocol/revisions/columns.js';
import { toModel } from '../../protocol/revisions/translate.js';
import { pauseAfter } from '../../protocol/support/timers.js';
import type { MessageRow, NotificationRow, RequestRow } from '../../protocol/table.js';
import { type Link, withMeta } from '../connecting/link.js';
import type { Supervisor } from '../connecting/supervisor.js';
import { invalid } from '../errors.js';
import { lazyPart } from '../lazy-part.js';
import { type ClientMiddleware, throughMiddleware } from '../middleware.js';
import { Cache } from '../remembered/cache.js';
import { describeCaller } from '../remembered/caller.js';
import type { Operation } from '../running/operation.js';
import type { ClientRuntime } from '../running/runtime.js';

/** Stands in for the `_meta` that a link adds, while the rest of the params are checked. */
const placeholderMeta = { [metaKeys.protocolVersion]: '', [metaKeys.clientCapabilities]: {} };

const answering = /* @__PURE__ */ lazyPart(() => import('./answering.js'));

interface RequestExtras {
  /** The `Mcp-Param-*` headers. */
  readonly headers?: Readonly<Record<string, string>> | undefined;
  /** The types of result, such as `task`, that the caller will check itself. */
  readonly deferrals?: ReadonlyMap<unknown, unknown>;
  /** Gives an `input_required` result back instead of answering it. */
  readonly manualInput?: boolean | undefined;
  /** What its `inputResponses` answer, if that is known. */
  readonly questions?: InputRequests | undefined;
  /** Told when the server asks for input, which shows that its handler has run. */
  readonly onAsked?: (() => void) | undefined;
}

/** The one path of every request: check, cache, rounds of input, and recovery. */
export class Requester {
  readonly cache: Cache;
  readonly middleware: ClientMiddleware[] = [];
  readonly supervisor: Supervisor;
  readonly runtime: ClientRuntime;

  constructor(supervisor: Supervisor) {
    this.supervisor = supervisor;
    this.runtime = supervisor.runtime;
    this.cache = new Cache(this.runtime.config.limits.heldBytes);
    this.runtime.memories.add(this.cache);
  }

  request(row: RequestRow, params: JsonRecord, operation: Operation, extras: RequestExtras = {}): Promise<JsonRecord> {
    assertParams(row, params);
    if (this.middleware.length === 0) return this.#resolve(row, params, operation, extras);
    const { serverInfo } = this.supervisor.latest;
    const { protocolVersion } = this.linkFor(row, params, operation);
    const ctx = { signal: operation.signal, protocolVersion, serverInfo, url: this.supervisor.dialer.url };
    return throughMiddleware(this.middleware, row, params, ctx, (sent) => this.#resolve(row, sent, operation, extras));
  }

  notify(row: NotificationRow, params: JsonRecord, operation: Operation): Promise<void> {
    assertParams(row, params);
    return this.supervisor.send(row, params, operation, (link) => link.notify(row, params, operation));
  }

  /** The link that a request goes by, for what depends on its revision. */
  linkFor(row: RequestRow, params: JsonRecord, operation: Operation): Link {
    return this.supervisor.latest.suiting(row, params, operation.options);
  }

  /** Answers one round's questions with the program's callbacks. @param link The one that they came by. */
  async answer(questions: InputRequests, link: Link, operation: Operation): Promise<JsonRecord> {
    return (await answering()).answerAll(questions, operation, link.spoken, this.runtime.config);
  }

  /** A key for the caller, made from a request's credentials, headers and `_meta`. */
  async callerOf(operation: Operation, described = this.#describe(operation)): Promise<string> {
    const { credentials } = this.supervisor.dialer;
    return (credentials ? await credentials.era(operation.signal) : '') + described;
  }

  /** @param params Given if the answer will be cached. Their `_meta`, `baggage` and the client's headers then count. */
  #describe({ options: { meta, headers } }: Operation, params?: JsonRecord, sentHeaders?: JsonRecord): string {
    // The client's own headers may change, even with each request, which must not cost every call a listing.
    const shared = params ? [this.supervisor.dialer.headers, this.runtime.config.options.headers] : [];
    const sent = params?._meta ? { ...(params._meta as JsonRecord), ...meta } : meta;
    return describeCaller(sentHeaders ?? mergeHeaders(...shared, headers), sent, params !== undefined);
  }

  /** From the cache, or else from the server, in as many rounds as it asks for. */
  async #resolve(
    row: RequestRow,
    params: JsonRecord,
    operation: Operation,
    extras: RequestExtras,
  ): Promise<JsonRecord> {
    const { config } = this.runtime;
    const isRetry = params.inputResponses !== undefined || params.requestState !== undefined;
    const { protocolVersion } = this.linkFor(row, params, operation);
    const mayKeep = columnsUnder(protocolVersion, row).cacheable && !isRetry;
    const described = mayKeep ? this.#describe(operation, params) : undefined;
    const caller = mayKeep ? protocolVersion + (await this.callerOf(operation, described)) : undefined;
    const mayRead = caller !== undefined && (operation.options.cache ?? config.options.cache ?? true);
    const request =
      caller === undefined ? params : withMeta(params, { ...Object(params._meta), ...operation.options.meta });
    const kept = mayRead && this.cache.get(row.method, request, caller);
    if (kept) return kept;

    const { generation } = this.cache;
    let result = await this.#send(row, params, operation, extras);
    const isCurrent =
      caller !== undefined && result.resultType !== 'input_required' && generation === this.cache.generation;
    // If the headers changed before the request left, the answer is another caller's.
    if (isCurrent && described === this.#describe(operation, params, operation.sentHeaders))
      this.cache.set(row.method, request, caller, result);

    for (let asked = 1; result.resultType === 'input_required'; asked++) {
      const ask = (await answering()).acceptAsk(result, config);
      extras.onAsked?.();
      if (extras.manualInput) return { ...ask };
      const { rounds } = config.limits;
      if (asked > rounds) throw invalid(`The server asked for input over ${rounds} times (limits.rounds)`);
      const { inputRequests = {}, requestState } = ask;
      const hasQuestions = Object.keys(inputRequests).length > 0;
      if (!hasQuestions) await operation.sleep(pauseAfter(asked));
      const link = this.linkFor(row, params, operation);
      const inputResponses = hasQuestions ? await this.answer(inputRequests, link, operation) : undefined;
      const retry = { ...params, inputResponses, requestState };
      result = await this.#send(row, retry, operation, { ...extras, questions: inputRequests });
    }
    return result;
  }

  /** One round. A complete result is validated; one that asks or is deferred is left for the caller to check. */
  #send(row: RequestRow, params: JsonRecord, operation: Operation, extras: RequestExtras): Promise<JsonRecord> {
    const send = async (link: Link): Promise<JsonRecord> => {
      const sent = params.inputResponses ? await withSpokenAnswers(params, link, extras.questions) : params;
      const raw = await link.rpc.request(link.encode(row, sent, operation, extras.headers));
      operation.touch();
      const isOpen =
        raw.resultType === 'input_required'
          ? columnsUnder(link.protocolVersion, row).inputRequired
          : extras.deferrals?.has(raw.resultType);
      // `tools/list` does not reset the reconnect budget here. A call lists the tools first, so a server that crashes
      // on every call would be restarted for ever.
      if (raw.resultType !== 'input_required' && row.method !== 'tools/list') this.supervisor.noteSuccess();
      return isOpen && link.isModern ? toModel(link.spoken.gaps, 'results', row.method, raw) : link.decode(row, raw);
    };
    return this.supervisor.send(row, params, operation, send);
  }
}

async function withSpokenAnswers(params: JsonRecord, link: Link, questions?: InputRequests): Promise<JsonRecord> {
  const { inputResponses } = params;
  if (!link.isModern || !isRecord(inputResponses) || Object.keys(link.spoken.gaps.answers).length === 0) return params;
  return { ...params, inputResponses: (await answering()).answersUnder(link.spoken, inputResponses, questions) };
}

export function assertParams(row: MessageRow, params: JsonRecord): void {
  if (row.params(withMeta(params, placeholderMeta))) return;
  throw invalid(`Invalid params for ${row.method}`, issuesOf(row.params));
}
