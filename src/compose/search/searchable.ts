import type { Tool } from '../../../generated/types.js';
import { lazyModule } from '../../loading/lazy.js';
import { quote } from '../../protocol/json.js';
import type { Knows } from '../../protocol/known.js';
import { checkSpelling } from '../../protocol/support/spelling.js';
import { withLimits } from '../../protocol/support/with-limits.js';
import { ToolError } from '../../server/api/results.js';
import type { Source } from '../../server/api/source.js';
import {
  type Backend,
  backendOf,
  type DetouredRound,
  type Items,
  type Named,
  sourceOf,
} from '../../server/composition/backend.js';
import { noItems, Remembering } from '../../server/composition/remembering.js';
import { isVisibleTo } from '../../server/composition/views.js';
import type { ListingRound } from '../../server/define/paging.js';
import { defineServer } from '../../server/define-server.js';
import { modelRow } from '../../server/pipeline/model-rows.js';
import { roundOf } from '../../server/pipeline/request-context.js';
import type { Round } from '../../server/pipeline/round.js';
import { serviceOf } from '../../server/serving/service.js';
import { callThrough } from './call-through.js';
import { callTool, readOnlyTool, searchTool } from './definitions.js';
import { Indexes, type Ranker } from './indexes.js';
import { fitted, type SearchResult } from './results.js';

/** What `searchable` lists, and how it searches. */
export interface SearchableOptions {
  /** The tools that stay in the list, by the names that the source gives them. */
  readonly pinned?: readonly string[] | undefined;
  /** Lists `call_read_only_tool` too, which hosts need not confirm, since it calls only what has `readOnlyHint`. */
  readonly readOnlyTool?: boolean | undefined;
  /** Replaces the ranking. It is called once for each list of tools, and gives a search for their names, best first. */
  readonly rank?: Ranker | undefined;
  /** `resultBytes` bounds the JSON of one search's result. Default 24,000. */
  readonly limits?: { readonly resultBytes?: number } | undefined;
}

type Call = { input: { name: string; arguments?: Record<string, unknown> }; output: unknown };

/** A source's tools and those of `searchable`. If the source's are not known, any name will do. */
export type Searchable<Known, ReadOnlyTool = false> = unknown extends Known
  ? unknown
  : Known & {
      tools: {
        search_tools: { input: { query: string; limit?: number }; output: SearchResult };
        call_tool: Call;
      } & (true extends ReadOnlyTool ? { call_read_only_tool: Call } : unknown);
    };

/** The round of a search. */
interface SearchRound extends Round {
  /** The request as it entered the outermost server, and what that server puts in front of the tools' names. */
  readonly entered?: { readonly id: string; readonly round: Round; readonly prefix: string };
}

type Detour = NonNullable<Named['detour']>;

const ranking = /* @__PURE__ */ lazyModule(() => import('./ranking.js'));

/**
 * A source with too many tools to show a model, to be mounted. It lists `search_tools`, `call_tool` and the pinned
 * tools. All the others can be found, and can still be called by their own names.
 */
export function searchable<Known, ReadOnlyTool extends boolean | undefined = false>(
  source: Knows<Known>,
  options: SearchableOptions & { readonly readOnlyTool?: ReadOnlyTool | undefined } = {},
): Source<Searchable<Known, ReadOnlyTool>> {
  checkSpelling('searchable', options, 'pinned readOnlyTool rank limits');
  const inner = backendOf(source);
  const { pinned = [], rank = async (tools) => (await ranking()).rank(tools) } = options;
  if (!Array.isArray(pinned)) throw new TypeError('searchable: pinned must be a list');
  if (typeof rank !== 'function') throw new TypeError('searchable: rank must be a function of the tools');
  const { resultBytes } = withLimits({ resultBytes: 24_000 }, options.limits);
  const unchecked = [...pinned];
  const indexes = new Indexes(rank);
  // The id need not be unguessable, and workerd does not allow `crypto` in the global scope.
  const id = String(Math.random());

  /** Searches the outermost server's `tools/list` as this caller, so that every rename, filter and refusal applies. */
  async function search(query: string, limit: number, round: SearchRound): Promise<SearchResult> {
    const { round: entered = round, prefix = '' } = round.entered ?? {};
    const listing: ListingRound & DetouredRound = {
      ...entered,
      link: round.link,
      beforeRouting: undefined,
      unfolds: id,
      reuses: 'followed',
    };
    const list = await backendOf(entered.server).list(modelRow('tools/list'), listing);
    const select = (): Tool[] =>
      (list as unknown as Tool[]).filter((tool) => tool.name.startsWith(prefix) && isVisibleTo('model', tool));
    return fitted(await (await indexes.searchOf(list, prefix, select))(query, limit), resultBytes);
  }

  const server = defineServer({ name: 'searchable', version: '1.0.0' });
  server.tool('search_tools', searchTool, ({ query, limit = 5 }, ctx) => search(query, limit, roundOf(ctx)) as never);
  const refuse = (): never => {
    throw new ToolError('Give the name of a tool that was found, and its arguments.');
  };
  server.tool('call_tool', callTool, refuse);
  if (options.readOnlyTool) server.tool('call_read_only_tool', readOnlyTool, refuse);
  const own = backendOf(server);

  const detours: Record<string, Detour> = {
    search_tools({ prefix = '' }, params, round: SearchRound, next) {
      const onward: SearchRound = round.entered?.id === id ? round : { ...round, entered: { id, round, prefix } };
      return next(params, onward);
    },
    call_tool: callThrough(false),
    call_read_only_tool: callThrough(true),
  };

  /** The ids of this search and of those nested in its source. A list made for any of them must have every tool. */
  const searchIds = new Set<string | undefined>([id]);
  const lists = new Remembering<Items>();
  const backend: Backend = {
    attach(host) {
      own.attach({
        ...host,
        claim: (kind, named) =>
          host.claim(kind, { ...named, searchId: id, detour: outsideProviders(detours[named.key] as Detour) }),
      });
      inner.attach({
        ...host,
        claim(kind, named) {
          host.claim(kind, named);
          if (named.searchId) searchIds.add(named.searchId);
        },
      });
    },
    async list(row, round) {
      if (row.capability[0] !== 'tools' || searchIds.has(round.unfolds)) return inner.list(row, round);
      // With nothing pinned, the list does not wait for the source.
      const parts = await Promise.all([own.list(row, round), ...(pinned.length > 0 ? [inner.list(row, round)] : [])]);
      const [ours = noItems, all = noItems] = parts;
      for (const name of unchecked.splice(0)) {
        const isListed = all.some((tool) => tool.name === name);
        if (!isListed) round.log.warn(`searchable: ${quote(name)} is pinned, but the source did not list it`);
      }
      const isShown = ({ name }: Items[number]): boolean =>
        pinned.includes(name) && !own.holds?.('tools', String(name));
      const shown = (): Items => [...all.filter(isShown), ...ours];
      return lists.of(parts) ?? lists.keep(parts, Object.isFrozen(all) ? Object.freeze(shown()) : shown());
    },
    find: (kind, key, round) => (kind === 'tools' && own.holds?.(kind, key) ? own : inner).find(kind, key, round),
    governing: inner.governing,
    viewTools: (name) => inner.viewTools?.(name) ?? [],
  };
  return sourceOf(backend);
}

/** A request that reaches a provider has passed the servers around it, whose guards would then miss the real tools. */
function outsideProviders(detour: Detour): Detour {
  return (named, params, round, next) => {
    if (!serviceOf(round.server).runtime.isFleeting) return detour(named, params, round, next);
    throw new TypeError('A provider cannot mount searchable(). Mount searchable(provider(…)) instead');
  };
}
