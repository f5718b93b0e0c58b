import { errorCodes, metaKeys, requiredMetaKeys } from '../../../generated/constants.js';
import { modernGaps } from '../../../generated/gaps.js';
import { type ModernRevision, modernRevisions } from '../../../generated/revisions.js';
import { serverModel, serverTables } from '../../../generated/server.js';
import { isPromise, type Lazy, lazy, lazyModule, whenReady } from '../../loading/lazy.js';
import { McpError, Refusal } from '../../protocol/errors.js';
import { isRecord, type JsonRecord, own, quote } from '../../protocol/json.js';
import type { Awaitable } from '../../protocol/support/awaitable.js';
import type { RequestRow, Rows } from '../../protocol/table.js';
import { asking } from '../asking/asking-handler.js';
import { runRounds } from '../asking/rounds.js';
import type { Registry } from '../define/registry.js';
import { Dialect, requireParams } from '../pipeline/dialect.js';
import { requireHeader, requireMirror } from '../pipeline/mirrored-headers.js';
import { modelRow } from '../pipeline/model-rows.js';
import { ConstantOutcome, type Outcome } from '../pipeline/outcome.js';
import type { Runtime } from '../runtime/runtime.js';
import { holdToModel, routeFor } from './admission.js';
import type { Call, Edge } from './call.js';
import { hear } from './notifications.js';

const translating = /* @__PURE__ */ lazyModule(() => import('./translating-dialect.js'));

/** Translation is loaded only for a revision that differs from the model. */
function dialectOf(revision: ModernRevision): Awaitable<Dialect> {
  const [table, gaps] = [serverTables[revision], modernGaps[revision]];
  const asks = async (): Promise<Rows<RequestRow>> => (await asking()).inputTables[revision].rows;
  const { requiredMetaKeys: _, ...parts } = gaps;
  const isModel = table === serverModel && Object.values(parts).every((part) => Object.keys(part).length === 0);
  if (isModel) return new Dialect(table, gaps, asks);
  return whenReady(translating(), ({ TranslatingDialect }) => new TranslatingDialect(table, gaps, asks));
}

/** Serves the revisions in which every request stands alone. */
export class ModernEdge implements Edge {
  readonly #runtime: Runtime;
  /**
   * One for each revision served, newest first. Each server has its own, since constant results are cached by dialect
   * and their text includes this server's `serverInfo`.
   */
  readonly #dialects: ReadonlyMap<string, Lazy<Dialect>>;
  /** The `serverInfo` for the `_meta` of every result. It omits icons, which can be large; discovery has them. */
  readonly #signature: JsonRecord;
  readonly #signatureText: string;
  readonly #retries = lazy(async () => new (await asking()).Retries(this.#runtime));

  constructor(runtime: Runtime, { discovery }: Registry) {
    const served = modernRevisions.filter((revision) => runtime.revisions.includes(revision));
    this.#runtime = runtime;
    this.#dialects = new Map(served.map((revision) => [revision, lazy(() => dialectOf(revision))]));
    this.#signature = { [metaKeys.serverInfo]: { ...discovery.identity, icons: undefined } };
    this.#signatureText = JSON.stringify(this.#signature);
  }

  /** The checks come in the order that clients rely on to tell the faults apart. */
  async answer(call: Call): Promise<string> {
    const { service, request, channel } = call;
    const { method, params: sent = {} } = request;
    const { http, identity } = channel;
    const requested = this.#dialectOf(call);
    const dialect = isPromise(requested) ? await requested : requested;
    if (http) requireHeader(http, 'mcp-method', method);
    const { route, row } = routeFor(service.registry, method, dialect);
    const params = dialect.params(row, sent);
    // A name that is missing from the body is a fault of the params, which are checked next.
    const name = row.nameHeader && params[row.nameHeader];
    if (http && typeof name === 'string') requireMirror(http, 'mcp-name', name);
    requireParams(row, sent);
    holdToModel(route, params, row);

    const declared = params._meta as JsonRecord;
    const mirror = http && row.paramHeaders ? { headers: http, param: row.paramHeaders } : undefined;
    const isRetry = row.inputRequired && (params.requestState !== undefined || params.inputResponses !== undefined);
    const attempt = { row, params, identity, callerId: call.callerId, dialect };
    const outcome = await runRounds(
      (retry) => service.pipeline.run(route, params, call.newRound({ dialect, declared, mirror, retry })),
      async (ask, asked) => ({
        reply: await (await this.#retries()).seal(ask, asked, attempt),
      }),
      this.#runtime.limits,
      isRetry ? await (await this.#retries()).open(attempt) : undefined,
    );
    if (!ConstantOutcome.answers(route.row, outcome)) return this.#signed(dialect, route.row, outcome);
    return outcome.textBy(dialect, () => this.#signed(dialect, route.row, outcome));
  }

  /** Serves a notification. Its revision is that in its `_meta`, else in its header, else the newest served. */
  async hear(call: Call): Promise<string> {
    const { request, channel } = call;
    const { http } = channel;
    if (http?.header('mcp-method') !== undefined) requireHeader(http, 'mcp-method', request.method);
    const _meta = request.params?._meta;
    const declared = modelRow('server/discover').params({ _meta }) ? (_meta as JsonRecord) : {};
    const [newest] = this.#dialects.keys();
    const requested = declared[metaKeys.protocolVersion] ?? http?.header('mcp-protocol-version') ?? newest;
    return whenReady(this.#served(String(requested)), (dialect) => hear(call, dialect, declared));
  }

  /**
   * Serialises a result with `serverInfo` in its `_meta`. If the result has no `_meta` and needs no translation, the
   * ready-made JSON is appended, which saves a copy.
   */
  #signed(dialect: Dialect, model: RequestRow, outcome: Outcome): string {
    if (outcome._meta === undefined && !dialect.translatesResults) {
      return `${JSON.stringify(dialect.result(model, outcome)).slice(0, -1)},"_meta":${this.#signatureText}}`;
    }
    return JSON.stringify(dialect.result(model, { ...outcome, _meta: { ...this.#signature, ...outcome._meta } }));
  }

  #dialectOf({ request, channel: { http } }: Call): Awaitable<Dialect> {
    if (http && http.header('mcp-protocol-version') === undefined) {
      throw new McpError(errorCodes.HeaderMismatch, `The mcp-protocol-version header is missing. ${this.#offer()}`);
    }
    const meta = isRecord(request.params?._meta) ? request.params._meta : {};
    const version = meta[metaKeys.protocolVersion];
    const gaps = typeof version === 'string' ? own(modernGaps, version) : undefined;
    const missing = (gaps?.requiredMetaKeys ?? requiredMetaKeys).find((key) => meta[key] === undefined);
    if (missing !== undefined || typeof version !== 'string') {
      const fault = missing ? `"${missing}" is missing` : `"${metaKeys.protocolVersion}" is not a string`;
      const message = `In params._meta, ${fault}. ${this.#offer()}`;
      throw new Refusal(400, { code: errorCodes.InvalidParams, message });
    }
    if (http) requireHeader(http, 'mcp-protocol-version', version);
    return this.#served(version);
  }

  #served(requested: string): Awaitable<Dialect> {
    const dialect = this.#dialects.get(requested);
    if (dialect) return dialect();
    const data = { supported: this.#runtime.revisions, requested };
    throw new McpError(errorCodes.UnsupportedProtocolVersion, `Unsupported protocol version ${quote(requested)}`, data);
  }

  #offer(): string {
    return `This server speaks ${this.#runtime.revisions.join(', ')}`;
  }
}
