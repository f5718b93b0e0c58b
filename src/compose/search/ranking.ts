import MiniSearch from 'minisearch';
import type { Tool } from '../../../generated/types.js';
import { isRecord, type JsonRecord } from '../../protocol/json.js';
import { termsOf, type Wanted, wantedBy } from './words.js';

/** The weights were chosen on the tuning half of bench/search-queries.tsv. */
const boost = { name: 1, title: 1.5, text: 0.8, arguments: 0.4, notes: 0.25 };
const weights = { typo: 0.8, paraphrase: 0.65, vagueWord: 0.5, writeForQuestion: 0.8 };

const longestOpening = 300;
const longestNote = 120;
const mostMembers = 40;

/** What is indexed of a tool, each field as its distinct terms. */
interface Entry {
  readonly id: number;
  readonly name: readonly string[];
  readonly title: readonly string[];
  readonly text: readonly string[];
  readonly arguments: readonly string[];
  /** The terms in the descriptions of its arguments. */
  readonly notes: readonly string[];
}

/** The tools that have a term, each with its score. */
type Hits = readonly { readonly id: number; readonly score: number }[];

/** How well each tool matches the query so far. The arrays are indexed by the tool's position in the list. */
interface Matches {
  readonly scores: Float64Array;
  /** How many of the request's words it has, in some form. */
  readonly words: Float64Array;
  /** Every term that was looked for. */
  readonly terms: Set<string>;
}

const question = /^\W*(who|what|which|where|when|is|are|has|have|did|does|show|see|list|how (many|much))\b/i;

/** Ranks by BM25, then prefers the tools that have more of the request's words and fewer others in their names. */
export function rank(tools: readonly Tool[]): (query: string, limit: number) => string[] {
  const entries = tools.map(entryOf);
  const names = new Set(tools.map(({ name }) => name));
  const index = new MiniSearch<Entry>({
    fields: ['name', 'title', 'text', 'arguments', 'notes'],
    stringifyField: (terms: string[]) => terms.join(' '),
    tokenize: (text) => text.split(' '),
    processTerm: (term) => term,
    searchOptions: { boost, bm25: { k: 0.6, b: 0.3, d: 0.5 } },
  });
  index.addAll(entries);

  /** Only terms that some tool has are kept, so this is no larger than the index. */
  const hitsByTerm = new Map<string, Hits>();
  function hitsOf(term: string): Hits {
    const hits = hitsByTerm.get(term) ?? index.search(term).map(({ id, score }) => ({ id, score }));
    if (hits.length > 0) hitsByTerm.set(term, hits);
    return hits;
  }

  /** Scores one word of the query. Each tool gets only its best match among the word and its variants. */
  function addMatches({ term, alternatives, isVague }: Wanted, { scores, words, terms }: Matches): void {
    const searches = [...alternatives].map((each) => ({ weight: weights.paraphrase, hits: hitsOf(each) }));
    for (const each of alternatives) terms.add(each);
    if (term) {
      terms.add(term);
      const isTypo = term.length > 3 && alternatives.size === 0 && hitsOf(term).length === 0;
      const near = isTypo ? index.search(term, nearly(term)) : undefined;
      for (const each of near?.flatMap((result) => result.terms) ?? []) terms.add(each);
      searches.push(near ? { weight: weights.typo, hits: near } : { weight: 1, hits: hitsOf(term) });
    }
    const worth = isVague ? weights.vagueWord : 1;
    const best = new Float64Array(tools.length);
    for (const { weight, hits } of searches) {
      for (const { id, score } of hits) best[id] = Math.max(best[id] ?? 0, weight * score);
    }
    for (let id = 0; id < best.length; id++) {
      if (!best[id]) continue;
      scores[id] = (scores[id] ?? 0) + worth * (best[id] ?? 0);
      words[id] = (words[id] ?? 0) + worth;
    }
  }

  return (query, limit) => {
    const [scores, words, terms] = [new Float64Array(tools.length), new Float64Array(tools.length), new Set<string>()];
    for (const wanted of wantedBy(query)) addMatches(wanted, { scores, words, terms });
    const isQuestion = question.test(query);
    const share = (field: readonly string[]): number =>
      field.reduce((count, term) => count + Number(terms.has(term)), 0) / (field.length || 1);
    const best: { readonly name: string; readonly score: number }[] = [];
    for (const { id, name, title } of entries) {
      if (!scores[id]) continue;
      const tool = tools[id] as Tool;
      const ofName = share(name);
      const fit = 0.3 + (ofName + Math.max(ofName, share(title))) / 2;
      const mood = isQuestion && tool.annotations?.readOnlyHint === false ? weights.writeForQuestion : 1;
      const score = ((scores[id] ?? 0) * (words[id] ?? 0) ** 0.7 * fit ** 1.3 * mood) / (name.length + 1) ** 0.3;
      const place = best.findLastIndex((each) => each.score >= score) + 1;
      if (place < limit) best.splice(place, 0, { name: tool.name, score });
      if (best.length > limit) best.pop();
    }
    // A request that is a tool's name gets that tool first.
    const ranked = new Set([query.trim(), ...best.map(({ name }) => name)]);
    return [...ranked].filter((name) => names.has(name)).slice(0, limit);
  };
}

/** Search options for a likely typo. Longer terms allow two edits, since swapping two letters counts as two. */
function nearly(term: string): Parameters<MiniSearch['search']>[1] {
  return { fuzzy: term.length > 4 ? 2 : 1, prefix: true, weights: { fuzzy: 1, prefix: 1 } };
}

function entryOf({ name, title, annotations, description = '', inputSchema }: Tool, id: number): Entry {
  const opening = description.slice(0, longestOpening);
  const members = membersOf(inputSchema, 2).slice(0, mostMembers);
  const distinct = (text: string): string[] => [...new Set(termsOf(text))];
  return {
    id,
    name: distinct(name),
    title: distinct(title ?? annotations?.title ?? opening.split(/\.\s|\n/, 1)[0] ?? ''),
    text: distinct(opening),
    arguments: distinct(members.flatMap(([key, member]) => [key, ...choicesOf(member)]).join(' ')),
    notes: distinct(members.map(([, { description: note = '' }]) => String(note).slice(0, longestNote)).join(' ')),
  };
}

function membersOf(schema: JsonRecord, depth: number): [string, JsonRecord][] {
  if (depth === 0 || !isRecord(schema.properties)) return [];
  return Object.entries(schema.properties).flatMap(([name, member]) =>
    isRecord(member) ? [[name, member], ...membersOf(member, depth - 1)] : [],
  );
}

function choicesOf(schema: JsonRecord): unknown[] {
  return Array.isArray(schema.enum) ? schema.enum.slice(0, mostMembers).filter((each) => typeof each === 'string') : [];
}
