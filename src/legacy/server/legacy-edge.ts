import { errorCodes, metaKeys } from '../../../generated/constants.js';
import { McpError } from '../../protocol/errors.js';
import { type JsonRecord, own } from '../../protocol/json.js';
import { withEmpties } from '../../protocol/revisions/empties.js';
import { toModel } from '../../protocol/revisions/translate.js';
import type { RequestRow } from '../../protocol/table.js';
import type { RequestMessage } from '../../protocol/wire/parse-message.js';
import { runRounds } from '../../server/asking/rounds.js';
import { requireParams } from '../../server/pipeline/dialect.js';
import { ArgumentFailure, assertValid, ConstantOutcome } from '../../server/pipeline/outcome.js';
import type { Route } from '../../server/pipeline/pipeline.js';
import { holdToModel, methodNotFound, routeFor } from '../../server/serving/admission.js';
import type { Call, Edge } from '../../server/serving/call.js';
import { hear } from '../../server/serving/notifications.js';
import { putQuestions } from './put-questions.js';
import { type ServedSession, withDeclared } from './session.js';
import { needsSession, type SessionRound, sessionRoutes } from './session-methods.js';

/** Serves one older client from the model. */
export class LegacyEdge implements Edge {
  readonly #session: ServedSession;

  constructor(session: ServedSession) {
    this.#session = session;
  }

  /** Where a modern client would retry with answers, this one is sent real requests, and the handler is rerun. */
  async answer(call: Call): Promise<string> {
    const { service, request } = call;
    const { method } = request;
    const { dialect } = this.#session;
    const sessionRoute = service.registry.routes.get(method)?.isCustom ? undefined : sessionRoutes.get(method);
    if (sessionRoute) return this.#answerForSession(sessionRoute, call);

    const { route, row } = routeFor(service.registry, method, dialect);
    const sent = route.isCustom ? mended(request, row) : paramsOf(request, row);
    const params = inModel(route, toModel(dialect.gaps, 'requests', method, sent), this.#declared(sent));
    const outcome = await runRounds(
      (retry) => {
        // The client may change its settings while it is being asked.
        const declared = retry ? this.#declared(params) : (params._meta as JsonRecord);
        return service.pipeline.run(route, params, call.newRound({ dialect, declared, retry }));
      },
      async (ask, asked) => ({ answers: await putQuestions(ask, asked, call, this.#session) }),
      service.runtime.limits,
    ).catch((error) => this.#rethrow(error));

    if (route.isCustom) {
      // Older revisions have no cache hints. A method that is not cacheable keeps its own members of those names.
      const hints = row.cacheable && { ttlMs: undefined, cacheScope: undefined };
      return JSON.stringify({ ...outcome, resultType: undefined, ...hints });
    }
    const code = dialect.gaps.errorCodes.InvalidToolArguments;
    if (code && outcome instanceof ArgumentFailure) throw new McpError(code, outcome.message);
    const encode = (): string => JSON.stringify(dialect.result(route.row, outcome));
    return ConstantOutcome.answers(route.row, outcome) ? outcome.textBy(dialect, encode) : encode();
  }

  hear(call: Call): Promise<string> {
    return hear(call, this.#session.dialect, this.#declared(call.request.params ?? {}));
  }

  /** Serves a session method, such as `initialize`. It goes through the pipeline, so that middleware can refuse it. */
  async #answerForSession(route: Route, call: Call): Promise<string> {
    const { service, request } = call;
    const { method } = request;
    const session = this.#session;
    const { dialect } = session;
    const row = own(dialect.table.requests, method);
    if (!row || !service.registry.discovery.declares(row.capability)) throw methodNotFound(method);
    const params = paramsOf(request, row);
    const round: SessionRound = { ...call.newRound({ dialect, declared: this.#declared(params) }), service, session };
    const { resultType, ...result } = await service.pipeline.run(route, params, round);
    assertValid(row.result, result, `Invalid result for ${method} under ${dialect.revision}`);
    return JSON.stringify(result);
  }

  #declared({ _meta }: JsonRecord): JsonRecord {
    const { dialect, handshake, settings } = this.#session;
    const declared = withDeclared(extensibleCopy(_meta as JsonRecord | undefined), dialect.revision, handshake);
    declared[metaKeys.logLevel] = settings.logLevel;
    return declared;
  }

  #rethrow(error: unknown): never {
    const isUndeclared = error instanceof McpError && error.code === errorCodes.MissingRequiredClientCapability;
    throw isUndeclared && !this.#session.memory ? needsSession('This call must ask the client, which') : error;
  }
}

/** A copy that is cheap to add members to. In V8, adding to a spread copy would cost a tenth of a call's time. */
function extensibleCopy(source: JsonRecord = {}): JsonRecord {
  return Object.hasOwn(source, '__proto__') ? { ...source } : Object.assign({}, source);
}

/** Adds `_meta` to translated params and checks them against the model, which knows members that a revision lacks. */
function inModel(route: Route, translated: JsonRecord, _meta: JsonRecord): JsonRecord {
  const given = extensibleCopy(translated);
  given._meta = _meta;
  if (!route.isCustom && route.row.params(given)) return given;
  const params = route.isCustom ? given : (withEmpties(route.row.params, given) as JsonRecord);
  holdToModel(route, params);
  return params;
}

/** A request's params, held to its revision's row. */
function paramsOf(request: RequestMessage, row: RequestRow): JsonRecord {
  const { params = {} } = request;
  if (row.params(params)) return params;
  const meant = mended(request, row);
  requireParams(row, meant);
  return meant;
}

/** Repairs misplaced `null` and `[]` in the params. The request is updated too, since the facts are read from it. */
function mended(request: RequestMessage, row: RequestRow): JsonRecord {
  const { params: sent = {} } = request;
  const params = withEmpties(row.params, sent) as JsonRecord;
  if (params !== sent) Object.assign(request, { params });
  return params;
}
