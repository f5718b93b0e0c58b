import { errorCodes } from '../../../generated/constants.js';
import type { Tool } from '../../../generated/types.js';
import { messageOf } from '../../protocol/errors.js';
import { type JsonRecord, quote } from '../../protocol/json.js';
import { longestWaitMs, within } from '../../protocol/support/timers.js';
import type { NotificationMessage } from '../../protocol/wire/parse-message.js';
import { isEmptyList } from '../accept.js';
import type { ClientConfig } from '../config.js';
import { ClientError, hasCode, invalid } from '../errors.js';
import { lazyPart } from '../lazy-part.js';
import { type Definitions, definitionsOf, type KnownTool, withGeneratedCheck } from '../remembered/definitions.js';
import { rowOf } from '../rows.js';
import type { Operation } from '../running/operation.js';
import { noTimeout, timeoutOf } from '../timeout.js';
import { withStructure } from './json-text.js';
import { listAll } from './lists.js';
import type { Requester } from './requester.js';

/** The definitions that one caller was given, or is being given. */
interface Known {
  readonly definitions: Promise<Definitions>;
  /** The size of their JSON, once they are here. */
  bytes: number;
  /** While they are on their way: how many calls wait, and what stops the listing. */
  listing?: { waiting: number; readonly controller: AbortController } | undefined;
}

const mostCallers = 256;
const mending = /* @__PURE__ */ lazyPart(() => import('./mend-output.js'));

/** Lists and calls tools, remembering their definitions whatever the list's cache hints say. */
export class Tools {
  /** By `resultType`, how an extension leads a result such as a task to a complete one. */
  readonly deferrals = new Map<
    unknown,
    (result: JsonRecord, operation: Operation, tool: string) => Promise<JsonRecord>
  >();
  readonly #requester: Requester;
  readonly #config: ClientConfig;
  readonly #callRow = rowOf('requests', 'tools/call');
  /** The definitions for each caller, least recently used first. */
  readonly #known = new Map<string, Known>();
  /** Counts changes to the tool list, so that a listing is not cached if a change arrived while it was running. */
  #generation = 0;

  constructor(requester: Requester) {
    this.#requester = requester;
    this.#config = requester.runtime.config;
    requester.runtime.memories.add(this);
  }

  outdate(change?: NotificationMessage): void {
    if (change && change.method !== 'notifications/tools/list_changed') return;
    this.#known.clear();
    this.#generation++;
  }

  async list(operation: Operation): Promise<Tool[]> {
    const caller = await this.#requester.callerOf(operation);
    const generation = this.#generation;
    const { tools, definitions, bytes } = await this.#read(operation);
    this.#requester.supervisor.noteSuccess();
    if (generation === this.#generation) this.#keep(caller, { definitions: Promise.resolve(definitions), bytes });
    return tools;
  }

  /** @param keepsDeferred Gives back a result that an extension would finish, such as a task. */
  async call(
    params: JsonRecord & { name: string },
    operation: Operation,
    manualInput?: boolean,
    keepsDeferred?: boolean,
  ): Promise<JsonRecord> {
    const { paramHeaders } = this.#callRow;
    let hasRun = false;
    const send = (tool: KnownTool | undefined): Promise<JsonRecord> =>
      this.#requester.request(this.#callRow, params, operation, {
        headers: paramHeaders ? tool?.headersFor(params[paramHeaders]) : undefined,
        deferrals: this.deferrals,
        manualInput,
        onAsked() {
          hasRun = true;
        },
      });
    let tool = await this.#definitionInTime(params.name, operation);
    const answer = await send(tool).catch(async (error) => {
      // The server refused the headers before it ran anything, so the tool's rules have changed.
      if (hasRun || !hasCode(error, errorCodes.HeaderMismatch)) throw error;
      tool = await this.#definitionOf(params.name, operation, true);
      return send(tool);
    });
    const finish = keepsDeferred ? undefined : this.deferrals.get(answer.resultType);
    return this.#checked(finish ? await finish(answer, operation, params.name) : answer, tool, params.name, operation);
  }

  /** Holds a result that came by another way than `call` to its tool's output schema. */
  async check(answer: JsonRecord, name: string, operation: Operation): Promise<JsonRecord> {
    return this.#checked(answer, await this.#definitionOf(name, operation, false), name, operation);
  }

  async #checked(
    answer: JsonRecord,
    listed: KnownTool | undefined,
    name: string,
    operation: Operation,
  ): Promise<JsonRecord> {
    if (answer.resultType !== 'complete' || answer.isError) return answer;
    const { isModern } = this.#requester.supervisor.latest;
    const isTyped = listed?.hasOutputSchema;
    let result = answer;

    // Older revisions leave out some output schemas too, so there any tool may be a typed one.
    if (result.structuredContent === undefined && (isTyped || !isModern)) {
      const rebuilt = withStructure(result);
      const { spoken } = this.#requester.linkFor(this.#callRow, { name }, operation);
      const mustBeText = isModern && spoken.gaps.results['tools/call']?.lacks?.includes('structuredContent');
      if (rebuilt && isTyped && !mustBeText)
        this.#config.tolerate(`The result of ${quote(name)} has its value as text only, with no structuredContent`);
      result = rebuilt ?? result;
    } else if (!isTyped && !isModern && isEmptyList(result.structuredContent)) {
      // Before 2026-07-28 `structuredContent` is always an object, so `[]` must mean `{}`.
      result = { ...result, structuredContent: {} };
    }

    const tool = this.#config.options.validator ? await withGeneratedCheck(listed, name, this.#config) : listed;
    const found = tool?.hasOutputSchema ? await tool.issuesIn(result) : [];
    if (!tool || found.length === 0) return result;
    const mended = !isModern && (await (await mending()).withObjects(result, found, tool));
    if (mended) {
      this.#config.tolerate(`The result of ${quote(name)} has [] for an empty object`, found);
      return mended;
    }
    // The server may have changed the tool's schema, so the result is checked again by a fresh listing.
    const fresh = await withGeneratedCheck(await this.#definitionOf(name, operation, true), name, this.#config);
    const issues = await (fresh ?? tool).issuesIn(result);
    if (issues.length > 0) throw invalid(`The result of ${quote(name)} misses its output schema`, issues);
    return result;
  }

  /**
   * Gets a tool's definition. The listing runs under the client's `timeout`, so a call with its own `timeout` waits for
   * half of that at most, and then goes on unchecked.
   */
  #definitionInTime(name: string, operation: Operation): Promise<KnownTool | undefined> {
    const definition = this.#definitionOf(name, operation, false);
    const { idleMs, totalMs } = timeoutOf(operation.options.timeout, noTimeout);
    const waitMs = Math.min(idleMs, totalMs) / 2;
    if (this.#config.options.strict || waitMs > longestWaitMs) return definition;
    const settled = definition.then((tool) => ({ tool }));
    return within(waitMs, settled).then((inTime) => {
      if (!inTime) this.#config.report(`tools/list took over ${waitMs} ms, so the call goes unchecked`);
      return inTime?.tool;
    });
  }

  /** `undefined` if the server does not list the tool, which it may serve all the same. */
  async #definitionOf(name: string, operation: Operation, afresh: boolean): Promise<KnownTool | undefined> {
    const caller = await this.#requester.callerOf(operation);
    const known = afresh ? undefined : this.#known.get(caller);
    if (known && this.#known.size > 1 && this.#known.delete(caller)) this.#known.set(caller, known);
    let found = (await this.#waitFor(caller, known ?? this.#load(caller, operation, afresh), operation)).get(name);
    if (known && typeof found !== 'object') {
      const newer = this.#known.get(caller) === known ? undefined : this.#known.get(caller);
      found = (await this.#waitFor(caller, newer ?? this.#load(caller, operation, true), operation)).get(name);
    }
    if (typeof found === 'string') throw invalid(found);
    return found;
  }

  /** The last call to give up stops the listing, and with it any sign-in that it has begun. */
  #waitFor(caller: string, known: Known, operation: Operation): Promise<Definitions> {
    const { listing, definitions } = known;
    if (!listing) return definitions;
    listing.waiting++;
    return operation
      .race(() => definitions)
      .finally(() => {
        if (--listing.waiting > 0 || !known.listing) return;
        this.#drop(caller, known);
        listing.controller.abort();
      });
  }

  /** One listing serves all the calls that wait, so it runs under no one call's signal. */
  #load(caller: string, { options: { headers, meta, restartsHungChild } }: Operation, afresh: boolean): Known {
    const controller = new AbortController();
    const { strict, timeout: given } = this.#config.options;
    const { idleMs, totalMs } = timeoutOf(undefined, given);
    // A listing that stalls must leave the calls time to go on without it.
    const timeout = strict ? undefined : { idleMs: idleMs / 2, totalMs: totalMs / 2 };
    const options = { headers, meta, restartsHungChild, timeout, signal: controller.signal };
    const definitions = this.#requester.runtime
      .run(afresh ? { ...options, cache: false } : options, async (listing) => {
        const read = await this.#read(listing);
        known.bytes = read.bytes;
        this.#trim();
        return read.definitions;
      })
      .finally(() => {
        known.listing = undefined;
      })
      .catch((error) => {
        this.#drop(caller, known);
        if (hasCode(error, errorCodes.MethodNotFound)) {
          this.#config.tolerate('The server has no tools/list, so results cannot be checked against output schemas');
        } else if (strict || stopsCallsToo(error)) throw error;
        else this.#config.report(`tools/list failed, so the call goes unchecked: ${quote(messageOf(error))}`);
        return new Map();
      });
    // Avoids an unhandled rejection if every call was stopped before it began to wait.
    definitions.catch(() => {});
    const known: Known = { definitions, bytes: 0, listing: { waiting: 0, controller } };
    this.#keep(caller, known);
    return known;
  }

  #keep(caller: string, known: Known): void {
    this.#known.delete(caller);
    this.#known.set(caller, known);
    this.#trim();
  }

  #drop(caller: string, known: Known): void {
    if (this.#known.get(caller) === known) this.#known.delete(caller);
  }

  /** Evicts the least recently used callers past the limits. The latest is always kept, whatever its size. */
  #trim(): void {
    let room = this.#config.limits.heldBytes;
    for (const [index, [caller, { bytes }]] of [...this.#known].reverse().entries()) {
      room -= caller.length + bytes;
      if (index >= mostCallers || (index > 0 && room < 0)) this.#known.delete(caller);
    }
  }

  async #read(operation: Operation): Promise<{ tools: Tool[]; definitions: Definitions; bytes: number }> {
    const listed = await listAll<Tool>(rowOf('requests', 'tools/list'), operation, this.#requester);
    const { spoken, rpc } = this.#requester.supervisor.latest;
    const mirrors = rpc.hasResponses && spoken.requests[this.#callRow.method]?.paramHeaders !== undefined;
    const { definitions, bytes } = await definitionsOf(listed, mirrors, this.#config);
    return { tools: listed.filter(({ name }) => typeof definitions.get(name) === 'object'), definitions, bytes };
  }
}

/** Whether a listing failed for want of a connection or a sign-in, or because nobody waits for it any more. */
function stopsCallsToo(error: unknown): boolean {
  return error instanceof ClientError && ['closed', 'unauthorized', 'aborted'].includes(error.kind);
}
