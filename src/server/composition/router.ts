import { errorCodes } from '../../../generated/constants.js';
import { invalidParams, type McpError } from '../../protocol/errors.js';
import { type JsonRecord, quote } from '../../protocol/json.js';
import type { Awaitable } from '../../protocol/support/awaitable.js';
import type { RequestRow } from '../../protocol/table.js';
import type { Announcer } from '../changes/announcer.js';
import { governorOf } from '../changes/governor.js';
import { checkInside, type WatchCheck } from '../changes/watch-check.js';
import type { ListRow } from '../define/catalog.js';
import type { ListName, Summary } from '../define/entries.js';
import type { ListingRound } from '../define/paging.js';
import { findResource, notFound, ResourceNotFound } from '../define/read-resources.js';
import { answerTo } from '../pipeline/map-error.js';
import { isAsk, type Outcome } from '../pipeline/outcome.js';
import type { Step } from '../pipeline/pipeline.js';
import { type Round, withFacts } from '../pipeline/round.js';
import { requireScopes } from '../pipeline/scopes.js';
import type { Service } from '../serving/service.js';
import type { DetouredRound, Found, Items, LookupRound, Mount, NamedKind } from './backend.js';
import { entering, inside } from './inside.js';
import { MergedLists, wholeList } from './merged-lists.js';
import { MountUnavailable, OptionalMount } from './optional-mount.js';
import { noItems } from './remembering.js';
import { askedFrom, replyIn } from './replies.js';
import { type Reach, requiredMount } from './required-mount.js';
import { renamed, subjectOf } from './subjects.js';

/** Finds definitions among a server's own, which win, and then its mounts', in the order they were made. */
export class Router {
  readonly #service: Service;
  readonly #mounts: readonly Mount[];
  readonly #announcer: Announcer;
  readonly #reaches: Reach[] = [];
  readonly #lists: MergedLists;

  constructor(service: Service, mounts: readonly Mount[], announcer: Announcer) {
    this.#service = service;
    this.#mounts = mounts;
    this.#announcer = announcer;
    this.#lists = new MergedLists(service);
  }

  /** @param own Serves the server's own definitions. */
  route(row: RequestRow, params: JsonRecord, round: DetouredRound, own: Step): Awaitable<Outcome> {
    const { beforeRouting } = round;
    if (beforeRouting) {
      const onward: DetouredRound = { ...round, beforeRouting: undefined };
      return this.#answered(row, round, async () =>
        beforeRouting(params, onward, (...call) => this.route(row, ...call, own)),
      );
    }
    if (row.nameHeader === 'name') {
      // Fast path: a name that is known without asking a provider or an upstream is routed synchronously.
      const [kind, key] = [row.capability?.[0] as NamedKind, params.name as string];
      if (this.#service.registry[kind].get(key)) return own(params, round);
      for (const { prefix, backend } of this.#mounts) {
        if (!key.startsWith(prefix)) continue;
        const name = key.slice(prefix.length);
        const holds = backend.holds?.(kind, name);
        if (holds && backend.serve) return backend.serve(row, { ...params, name }, round);
        if (holds !== false) break;
      }
    }
    return this.#answered(row, round, () =>
      row.paged && !row.nameHeader
        ? this.#lists.page(row as ListRow, params, round, own, this.#allReaches())
        : this.#search(row, params, round, own),
    );
  }

  /**
   * Routes a method that was added with `server.method` and names a tool, prompt or resource, to the mount that has
   * both the method and that definition.
   * @param first The handler of the first mount with the method. It gets URIs that no mount has, unless it hides them.
   */
  routeLent(row: RequestRow, params: JsonRecord, round: Round, first: Step): Promise<Outcome> {
    const unclaimed: Step = () => {
      const key = String(params[row.nameHeader as string]);
      if (row.capability?.[0] !== 'resources') throw invalidParams(`Unknown name: ${quote(key)}`);
      const lender = this.#mounts.find(({ lent }) => lent.has(row.method));
      if (governorOf(lender?.backend.governing, key)?.isHidden) throw notFound(key);
      return first(params, round);
    };
    return this.#answered(row, round, () => this.#search(row, params, round, unclaimed, true));
  }

  /** Serves a call that may be from an app's view. @param meant The tools that a view would mean by its name. */
  async callFromView(meant: readonly string[], params: JsonRecord, round: Round, next: Step): Promise<Outcome> {
    const name = params.name as string;
    // Middleware has yet to add the locals that a provider needs, so its answer must not be kept.
    const isTaken = await this.findForHost('tools', name, withFacts(round)).catch(
      (error) => !(error instanceof MountUnavailable),
    );
    if (isTaken) return next(params, round);
    if (meant.length > 1) throw invalidParams(`Several mounts have a tool ${quote(name)}, so it needs its prefix`);
    return next({ ...params, name: meant[0] }, round);
  }

  /** One of this server's lists, whole. */
  async listForHost(row: ListRow, round: ListingRound): Promise<Items> {
    const isDeclared = this.#service.registry.discovery.declares(row.capability);
    // `unfolds` goes in the params so that caching middleware keeps a search's full list apart from the usual one.
    const params = { ...round.listParams, _meta: round.facts().meta, ...(round.unfolds && { unfolds: round.unfolds }) };
    return isDeclared ? wholeList(row, inside(this.#service, row.method), params, round) : noItems;
  }

  async findForHost(kind: ListName, key: string, round: LookupRound): Promise<Found | undefined> {
    const own = this.#ownDefinition(kind, key, round);
    const isEarly = round.isEarly || this.#service.pipeline.count('middleware') > 0;
    const found: Omit<Found, 'send'> | undefined = own
      ? { tags: own.tags, entry: own }
      : (await this.#mounted(kind, key, { ...entering(this.#service, round), isEarly }).next()).value?.[1];
    const send: Found['send'] = async ({ method }, params, outer) => inside(this.#service, method)(params, outer);
    const mayWatch: WatchCheck = (outer) =>
      checkInside(this.#service.pipeline, key, entering(this.#service, outer), (inner) => this.mayWatch(key, inner));
    return found && { ...found, send, mayWatch };
  }

  /** Whether the caller may watch a URI. Updates do not name their mount, so every mount with the URI must allow it. */
  async mayWatch(uri: string, round: Round): ReturnType<WatchCheck> {
    const own = findResource(this.#service.registry, uri, round.runtime.limits);
    if (own) {
      requireScopes(round, own.resource);
      return own.resource.authorize?.(own.variables, round) ?? true;
    }
    // A listen lasts too long for a provider's answer to be kept.
    const afresh = withFacts(round);
    let verdict: true | undefined;
    // Optional mounts are not skipped on failure here, since one that cannot be asked has not allowed the watch.
    for (const { backend } of this.#mounts) {
      const found = await backend.find('resources', uri, afresh);
      if (!found) continue;
      const given = found.mayWatch ? await found.mayWatch(round) : true;
      if (given === false) return false;
      verdict ??= given;
    }
    return verdict;
  }

  #answered({ method }: RequestRow, round: Round, serve: () => Promise<Outcome>): Promise<Outcome> {
    return serve().catch((error) => answerTo(error, method, round));
  }

  /** Asks each mount in turn for the definition that a request is about. */
  async #search(row: RequestRow, params: JsonRecord, round: Round, own: Step, isLent = false): Promise<Outcome> {
    const subject = subjectOf(row, params);
    if (!subject || this.#ownDefinition(subject.kind, subject.key, round)) return own(params, round);
    const { kind, key } = subject;
    const reply = kind === 'resources' && row.inputRequired ? replyIn(round) : undefined;
    const send = async (place: number, found: Found): Promise<Outcome> => {
      const outcome = await found.send(row, params, reply?.round ?? round);
      return kind === 'resources' && isAsk(outcome) ? askedFrom(place, outcome) : outcome;
    };
    let miss: McpError | undefined;
    let last: [number, Found] | undefined;
    const tried: boolean[] = [];
    for (const presumes of [false, true]) {
      for await (const [place, found] of this.#mounted(
        kind,
        key,
        { ...round, presumes, isEarly: false },
        reply?.place,
      )) {
        if (tried[place] || (isLent && !this.#mounts[place]?.lent.has(row.method))) continue;
        tried[place] = true;
        try {
          return await send(place, found);
        } catch (error) {
          // URIs have no prefix, so a later mount may have the resource.
          if (!(error instanceof ResourceNotFound || (kind === 'resources' && error instanceof MountUnavailable)))
            throw error;
          const { lastResort } = error as MountUnavailable;
          last ??= lastResort && [place, lastResort];
          // The first error that may be a real failure is reported in preference to a plain "not found".
          if (!miss || (miss.code === errorCodes.InvalidParams && error.code !== miss.code)) miss = error;
        }
      }
    }
    if (last) return send(...last);
    if (miss) throw miss;
    return own(params, round);
  }

  #allReaches(): readonly Reach[] {
    for (const mount of this.#mounts.slice(this.#reaches.length)) {
      const { waitMs } = mount;
      this.#reaches.push(waitMs ? new OptionalMount(mount, waitMs, this.#announcer) : requiredMount(mount));
    }
    return this.#reaches;
  }

  #ownDefinition(kind: ListName, key: string, { runtime }: Round): Summary | undefined {
    const { registry } = this.#service;
    if (kind !== 'resources') return registry[kind].get(key);
    return registry.templates.get(key) ?? findResource(registry, key, runtime.limits)?.resource;
  }

  /**
   * What the mounts have under a key, each with the mount's place. If none has it and an optional one could not be
   * asked, that one's failure is thrown.
   * @param only The place of the one mount to look in.
   */
  async *#mounted(
    kind: ListName,
    key: string,
    round: LookupRound,
    only?: number,
  ): AsyncGenerator<[number, Found], undefined> {
    const failures: unknown[] = [];
    for (const [place, reach] of this.#allReaches().entries()) {
      const prefix = kind === 'resources' ? '' : reach.mount.prefix;
      if (!key.startsWith(prefix) || place !== (only ?? place)) continue;
      const inner = key.slice(prefix.length);
      const found = await reach.find(kind, inner, round).catch((error) => {
        if (!reach.mount.waitMs) throw error;
        failures.push(error);
      });
      if (found && round.admits?.(found) !== false) yield [place, prefix ? renamed(found, inner) : found];
    }
    if (failures.length > 0) throw failures[0];
    return undefined;
  }
}
