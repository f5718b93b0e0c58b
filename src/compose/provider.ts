import type { Facts } from '../../generated/facts.js';
import { isSameJson, quote, valueAt } from '../protocol/json.js';
import { checkSpelling } from '../protocol/support/spelling.js';
import type { Context } from '../server/api/context.js';
import type { Server } from '../server/api/server.js';
import type { Source } from '../server/api/source.js';
import { type Backend, backendOf, type Found, type LookupRound, sourceOf } from '../server/composition/backend.js';
import type { ListName } from '../server/define/entries.js';
import { defineServer } from '../server/define-server.js';
import { isAnswer } from '../server/pipeline/map-error.js';
import { contextOf } from '../server/pipeline/request-context.js';
import type { Round } from '../server/pipeline/round.js';
import { serviceOf } from '../server/serving/service.js';

/** What a provider is asked for, and the server to define it on. */
export interface Provision<Locals, Claims> {
  /** An empty server that lasts for this request. Define on it what the caller may see. */
  readonly server: Server<unknown, Locals, Claims>;
  /** What is wanted. Defining more does no harm. */
  readonly kind: ListName;
  /** The one name or URI that is wanted; `undefined` for a list. */
  readonly key: string | undefined;
}

/** One run of a provider. */
interface Provided {
  readonly round: LookupRound;
  readonly backend: Promise<Backend>;
}

/**
 * Definitions that are made for each request, from a database, say.
 * @param kinds What it may define. Default: tools, prompts and resources.
 */
export function provider<Locals = unknown, Claims = Record<string, unknown>>(
  provide: (provision: Provision<Locals, Claims>, ctx: Context<Locals, Claims>) => unknown,
  { kinds = ['tools', 'prompts', 'resources'] }: { kinds?: readonly ListName[] } = {},
): Source {
  // biome-ignore lint/complexity/noArguments: The signature shows the options, and this needs them whole.
  checkSpelling('provider', arguments[1], 'kinds');
  if (typeof provide !== 'function') throw new TypeError('provider takes a function of ({ server, kind, key }, ctx)');
  /** What has been provided during each request, by kind and key, since nested mounts may look more than once. */
  const provided = new WeakMap<Facts, Map<string, Provided[]>>();

  async function make(kind: ListName, key: string | undefined, round: Round): Promise<Backend> {
    const { discovery, parsing, cache } = serviceOf(round.server).registry;
    const { name, version } = discovery.identity;
    // These definitions are made for one caller, so caches must not share them with another.
    const options = { name, version, cache: { ...cache, cacheScope: 'private' as const }, ...parsing };
    const server = defineServer(options);
    serviceOf(server).runtime.isFleeting = true;
    await provide(
      { server: server as Server<unknown, Locals, Claims>, kind, key },
      contextOf(round) as Context<Locals, Claims>,
    );
    return backendOf(server);
  }

  const runsOf = (id: string, round: Round): Provided[] => provided.get(round.facts())?.get(id) ?? [];

  function backendFor(kind: ListName, key: string | undefined, round: LookupRound): Promise<Backend> | undefined {
    if (!kinds.includes(kind)) return undefined;
    const id = key === undefined ? kind : `${kind} ${key}`;
    const hasSameLocals = (run: Provided): boolean => run.round.locals === round.locals;
    // The list that a transform is filtering was made with all the locals, so it is better than an early run.
    const isBeingFiltered = (run: Provided): boolean =>
      key !== undefined &&
      run.round.server === round.server &&
      !!run.round.listings?.includes(round.listings?.at(-1) as object);
    const lists = runsOf(kind, round);
    const known = lists.find(hasSameLocals) ?? lists.find(isBeingFiltered) ?? runsOf(id, round).find(hasSameLocals);
    if (known) return known.backend;
    const backend = make(kind, key, round);
    const runs = provided.get(round.facts()) ?? new Map<string, Provided[]>();
    // One `quietContext` may be reused for many separate calls, so nothing is cached for it.
    if (!round.scripted) provided.set(round.facts(), runs.set(id, [...runsOf(id, round), { round, backend }]));
    return backend;
  }

  /** Guards outside a mounted server have judged a tool by an early run, so the tool that runs must have its hints. */
  async function assertSameHints(name: string, found: Found, round: Round): Promise<void> {
    const hintsOf = ({ entry }: Found): unknown => valueAt(entry?.description, ['annotations']) ?? {};
    for (const run of runsOf(`tools ${name}`, round)) {
      if (!run.round.isEarly || run.round.server !== round.server || run.round.locals === round.locals) continue;
      const early = await run.backend.then((made) => made.find('tools', name, run.round)).catch(() => undefined);
      if (early && !isSameJson(hintsOf(early), hintsOf(found)))
        throw new TypeError(
          `The annotations of ${quote(name)} depend on a mounted server's locals. Add those in its parent`,
        );
    }
  }

  async function find(kind: ListName, key: string, round: LookupRound): Promise<Found | undefined> {
    const isProvisional = round.isEarly && round.presumes !== undefined && !round.admits && kinds.includes(kind);
    // The mounted server that looked here replaces `send` with its own pipeline.
    if (isProvisional && round.presumes) return {} as Found;
    try {
      const found = await (await backendFor(kind, key, round))?.find(kind, key, round);
      if (found && kind === 'tools' && !round.isEarly) await assertSameHints(key, found, round);
      return found;
    } catch (error) {
      // It may have failed for want of locals. If not, it fails again when the request reaches it.
      if (isProvisional && !isAnswer(error)) return undefined;
      throw error;
    }
  }

  const backend: Backend = {
    attach({ declare }) {
      for (const kind of kinds) declare([kind]);
      if (kinds.some((kind) => kind !== 'tools')) declare(['completions']);
    },
    list: async (row, round) => (await backendFor(row.capability[0], undefined, round))?.list(row, round) ?? [],
    find,
    governing: () => (kinds.includes('resources') ? { isConditional: true, isUnknown: true } : undefined),
  };
  return sourceOf(backend);
}
