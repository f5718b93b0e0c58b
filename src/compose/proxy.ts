import { errorCodes, metaKeys } from '../../generated/constants.js';
import { type ServerRequests, serverModel } from '../../generated/server.js';
import type { ClientCapabilities, ServerCapabilities } from '../../generated/types.js';
import type { Client, RequestOptions } from '../client/calling/client.js';
import { type JsonRecord, own, quote, valueAt } from '../protocol/json.js';
import { declarationOf } from '../protocol/revisions/declaration.js';
import { checkSpelling } from '../protocol/support/spelling.js';
import type { RequestRow } from '../protocol/table.js';
import { headerBindings } from '../protocol/wire/header-bindings.js';
import type { Source } from '../server/api/source.js';
import { type Backend, mountedCapabilities, sourceOf } from '../server/composition/backend.js';
import type { ListRow } from '../server/define/catalog.js';
import { notFound, ResourceNotFound } from '../server/define/read-resources.js';
import { requireParamMirrors } from '../server/pipeline/mirrored-headers.js';
import { modelRow } from '../server/pipeline/model-rows.js';
import type { Outcome } from '../server/pipeline/outcome.js';
import type { Step } from '../server/pipeline/pipeline.js';
import { contextOf } from '../server/pipeline/request-context.js';
import type { Round } from '../server/pipeline/round.js';
import { type CallerId, callerIdOf } from '../server/runtime/caller.js';
import { isLegacyRevision } from '../server/serving/era.js';
import { shuttingDown } from '../server/serving/shutting-down.js';
import { twinFailure, withoutTwins } from './case-twins.js';
import { addedChanges } from './changes/relay-changes.js';
import { addedSubjectRows } from './changes/relay-updates.js';
import { HeldCalls } from './held-calls.js';
import { hopRevision } from './hop-revision.js';
import { askCapabilityNames, relayError } from './relay-error.js';
import { relayNotices } from './relay-notices.js';
import { holdsHugeNumber, roundingFailure } from './rounded-integers.js';
import { failRead, fitsAny } from './unlisted.js';
import { type GivenUpstream, Upstream } from './upstream.js';

const everyCapability: ServerCapabilities = { tools: {}, prompts: {}, resources: {}, completions: {} };

/**
 * Another server's definitions, through a connected client, to be mounted. Progress, cancellation, asks, the trace
 * and the upstream's errors are passed on. The caller's headers, token and other `_meta` are not.
 */
export function proxy<Known>(client: Client<Known>): Source<Known>;
/** @param options `methods` are the upstream's other methods to pass on too: rows, or the names of the protocol's. */
export function proxy<Known>(
  client: Client<Known>,
  options: { readonly methods?: readonly (RequestRow | keyof ServerRequests)[] },
): Source<Known>;
/**
 * @param connect Is called when the upstream is first needed, and again until it succeeds, so a gateway can start
 * while its upstream is down. Its client is closed with the gateway's last transport.
 */
export function proxy<Known>(connect: () => Promise<Client<Known>>): Source<Known>;
export function proxy(
  target: GivenUpstream,
  options: { readonly methods?: readonly (RequestRow | keyof ServerRequests)[] } = {},
): Source {
  checkSpelling('proxy', options, 'methods');
  const { methods } = options;
  const given = new Set(methods?.map(rowNamed));
  const upstream = new Upstream(target);
  const { lists } = upstream;
  if (typeof target === 'function' && methods)
    throw new TypeError('proxy needs a connected client to pass `methods` on');
  /** An upstream that connects on demand is assumed to have tools, prompts, resources and completions. */
  const capabilities = (): ServerCapabilities =>
    typeof target === 'function' ? everyCapability : target.serverCapabilities;
  const heldCalls = new HeldCalls();

  const descriptionOf = (row: ListRow, key: string, round: Round): Promise<JsonRecord | undefined> =>
    lists.descriptionOf(row, key, round).catch((error) => relayError(error, round));

  /**
   * Forwards a request about a resource. A completion for a template that the upstream does not list fails as "not
   * found", so that the next mount is tried.
   */
  async function sendAboutResource(row: RequestRow, params: JsonRecord, round: Round): Promise<Outcome> {
    if (!(await upstream.client(round)).serverCapabilities.resources) {
      throw notFound(((params.ref ?? params) as { uri: string }).uri);
    }
    const uri = (params.ref as { uri: string } | undefined)?.uri;
    if (uri !== undefined && !(await descriptionOf(modelRow('resources/templates/list'), uri, round))) {
      throw new ResourceNotFound(errorCodes.InvalidParams, `Unknown template: ${quote(uri)}`);
    }
    const answer = send(row, params, round);
    return uri === undefined ? answer.catch((error) => failRead(error, String(params.uri), lists, round)) : answer;
  }

  async function send(row: RequestRow, sent: JsonRecord, round: Round): Promise<Outcome> {
    const { method } = row;
    const isProtocols = row.nameHeader || Object.hasOwn(serverModel.requests, method);
    const {
      _meta,
      inputResponses: _answers,
      requestState: _sealed,
      ...params
    } = isProtocols ? withoutTwins(sent) : sent;
    // With `task`, an upstream of 2025-11-25 would start an experimental task, which nobody could follow.
    if (method === 'tools/call') delete params.task;
    const client = await upstream.client(round);
    const ctx = contextOf(round);
    // Sent in the params, where the client's own tracing replaces it. The `meta` option would override that.
    const trace = traceIn(_meta);
    const request = (extra: JsonRecord, options: RequestOptions): Promise<JsonRecord> =>
      client.request(row, { ...params, ...extra, _meta: trace } as never, {
        ...options,
        restartsHungChild: true,
      }) as Promise<never>;
    try {
      if (method === 'completion/complete' && !client.serverCapabilities.completions) {
        return { resultType: 'complete', completion: { values: [] } } as Outcome;
      }
      if (isLegacyRevision(client.protocolVersion))
        return asOurs(
          await heldCalls.run(round, (options) => request({}, { ...options, onBehalfOf: personOf(round) })),
        );
      const inputResponses = Object.keys(ctx.inputResponses).length > 0 ? ctx.inputResponses : undefined;
      const sendRound = (options: RequestOptions): Promise<JsonRecord> =>
        request(
          { inputResponses, requestState: ctx.requestState },
          {
            manualInput: true,
            capabilities: forAsks(ctx.clientCapabilities),
            preferredRevision: hopRevision(round),
            ...options,
          },
        );
      // With extensions, the call may become a task that asks for input while it runs, so it must be held open.
      const mayBeHeld = method === 'tools/call' && client.serverCapabilities.extensions;
      if (mayBeHeld) return asOurs(await heldCalls.run(round, sendRound));
      return asOurs(await sendRound({ signal: ctx.signal, ...relayNotices(() => round) }));
    } catch (error) {
      return relayError(error, round, method);
    }
  }

  const backend: Backend = {
    attach(host) {
      for (const capability of mountedCapabilities) {
        if (capabilities()[capability]) host.declare([capability]);
      }
      for (const written of given) {
        const model = own<RequestRow>(serverModel.requests, written.method);
        const row = model ?? written;
        const handle: Step = (params, round) => send(row, params, round);
        const declared = valueAt(capabilities(), row.capability ?? []);
        if (declared) host.lend({ row, handle, origin: 'added', isCustom: !model }, declared);
      }
      for (const row of host.announces ? [...addedChanges(), ...addedSubjectRows()] : []) {
        if (row.capability && (typeof target === 'function' || valueAt(capabilities(), row.capability)))
          host.declare(row.capability, declarationOf(row));
      }
      upstream.attach(host);
    },
    async list(row, round) {
      if (round.isProbe && upstream.isReleased) throw new Error(shuttingDown);
      return lists.list(row, round).catch((error) => relayError(error, round));
    },
    viewTools: (name) => (lists.viewTools.has(name) ? [name] : []),
    async find(kind, key, round) {
      if (round.presumes) return undefined;
      // A server may serve resources that it does not list, so every URI is offered to the upstream.
      if (kind === 'resources')
        return (
          capabilities().resources && {
            send: sendAboutResource,
            isListed: lists.hadKey(modelRow('resources/list'), key, round),
            fitsTemplate: () => fitsAny(key, lists.last(modelRow('resources/templates/list'), round), round),
          }
        );
      const description = await descriptionOf(modelRow(`${kind}/list`), key, round);
      if (!description) return undefined;
      return {
        entry: { description },
        async send(row, params, outer) {
          const schema = description.inputSchema as JsonRecord | undefined;
          if (outer.mirror && schema) requireParamMirrors(outer.mirror, headerBindings(schema), params);
          const twin = schema && twinFailure(params.arguments, schema);
          if (twin) return twin;
          const isDoubtful = schema && holdsHugeNumber(params.arguments);
          return (isDoubtful && (await roundingFailure(params.arguments, schema))) || send(row, params, outer);
        },
      };
    },
  };
  return sourceOf(backend);
}

function rowNamed(method: RequestRow | string): RequestRow {
  const row = typeof method === 'string' ? own<RequestRow>(serverModel.requests, method) : method;
  if (!row) throw new TypeError(`proxy: the protocol has no method ${quote(String(method))}`);
  return row;
}

/**
 * Identifies the person behind a call. An anonymous HTTP caller gets `undefined`, since a reverse proxy may share its
 * connection among several people.
 */
function personOf({ callerId, identity, link }: Round): CallerId | undefined {
  return callerIdOf(identity) || (link.httpRequest ? undefined : callerId);
}

/** The W3C context that keeps the upstream in the caller's trace. Baggage is left out, as it may name the caller. */
function traceIn(meta: unknown): JsonRecord {
  const { traceparent, tracestate } = Object(meta);
  const fits = (text: unknown, form: RegExp): boolean => typeof text === 'string' && form.test(text);
  if (!fits(traceparent, /^[\da-f]{2}-[\da-f]{32}-[\da-f]{16}-[\da-f]{2}$/)) return {};
  return fits(tracestate, /^[ -~]{1,512}$/) ? { traceparent, tracestate } : { traceparent };
}

/** Those of a caller's capabilities that let the upstream ask it something. */
function forAsks(declared: ClientCapabilities): ClientCapabilities {
  return Object.fromEntries(Object.entries(declared).filter(([name]) => askCapabilityNames.includes(name)));
}

/** The upstream's result, with the upstream's `serverInfo` removed from `_meta`. */
function asOurs({ _meta, ...result }: JsonRecord): Outcome {
  const { [metaKeys.serverInfo]: _theirs, ...meta } = (_meta ?? {}) as JsonRecord;
  return { ...result, ...(Object.keys(meta).length > 0 && { _meta: meta }) } as Outcome;
}
