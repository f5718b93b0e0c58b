import type { Tool } from '../../../generated/types.js';
import { deepFreeze } from '../../protocol/json.js';
import type { Awaitable } from '../../protocol/support/awaitable.js';
import type { Items } from '../../server/composition/backend.js';
import { Remembering } from '../../server/composition/remembering.js';

/** Prepares a search of some tools. The search gives their names, best first. */
export type Ranker = (
  tools: readonly Tool[],
) => Awaitable<(query: string, limit: number) => Awaitable<readonly string[]>>;

type Search = (query: string, limit: number) => Promise<Tool[]>;

const mostIndexes = 8;

/** One index for each list of tools, so no caller's results depend on what only another can see. */
export class Indexes {
  readonly #rank: Ranker;
  /** The searches, keyed by the JSON of their tools, least recently used first. */
  readonly #byText = new Map<string, Promise<Search>>();
  /** By the prefix that the tools have in the list. */
  readonly #byList = new Map<string, Remembering<Search>>();

  constructor(rank: Ranker) {
    this.#rank = rank;
  }

  /** @param select Picks the tools to search. It depends on nothing but the list and `prefix`. */
  async searchOf(list: Items, prefix: string, select: () => readonly Tool[]): Promise<Search> {
    const kept = this.#byList.get(prefix) ?? new Remembering<Search>();
    this.#byList.set(prefix, kept);
    return kept.of([list]) ?? kept.keep([list], await this.#searchAmong(JSON.stringify(select())));
  }

  #searchAmong(text: string): Promise<Search> {
    const search = this.#byText.get(text) ?? this.#build(JSON.parse(text));
    this.#byText.delete(text);
    this.#byText.set(text, search);
    for (const oldest of [...this.#byText.keys()].slice(0, -mostIndexes)) this.#byText.delete(oldest);
    search.catch(() => this.#byText.delete(text));
    return search;
  }

  async #build(tools: readonly Tool[]): Promise<Search> {
    const byName = new Map(deepFreeze(tools).map((tool) => [tool.name, tool]));
    const search = await this.#rank(tools);
    return async (query, limit) =>
      [...new Set(await search(query, limit))].flatMap((name) => byName.get(name) ?? []).slice(0, limit);
  }
}
