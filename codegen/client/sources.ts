import type { Client } from '../../src/client.js';
import { quote } from '../../src/protocol/json.js';
import { fromAnyRevision } from '../../src/protocol/revisions/any-revision.js';
import { GenerateError, type Warn } from '../problems.js';
import { parseJson, readText } from '../read.js';
import { type Listing, listingOf, listLimits } from './listing.js';

/** A connected client, or the path of a saved tool list. */
export type ListingSource = Client | string;

export async function readListing(source: ListingSource, warn: Warn): Promise<Listing> {
  if (typeof source === 'string') return savedListing(source, warn);
  const { tools, prompts } = source.serverCapabilities;
  return listingOf(tools ? await allTools(source) : [], prompts ? await source.listPrompts() : [], warn);
}

/**
 * Pages through `tools/list` itself, since `listTools` drops a tool with an unusable schema, and here that tool should
 * be typed as `unknown`.
 */
async function allTools(client: Client): Promise<unknown[]> {
  const pages: unknown[][] = [];
  const cursors = new Set<string>();
  let bytes = 0;
  for (let cursor: string | undefined; ; cursors.add(cursor)) {
    const page = await client.request('tools/list', cursor === undefined ? {} : { cursor }, { cache: false });
    pages.push(page.tools);
    cursor = page.nextCursor;
    if (cursor === undefined) return pages.flat();
    bytes += JSON.stringify(page).length;
    if (cursors.has(cursor)) throw new GenerateError("The server's list of tools has no end: it repeats a cursor.");
    if (pages.length >= listLimits.pages || bytes > listLimits.bytes)
      throw new GenerateError(`The list of tools is over ${listLimits.pages} pages or ${listLimits.bytes} bytes.`);
  }
}

/** Takes an array of tools, the result of `tools/list`, or the whole response. */
function savedListing(file: string, warn: Warn): Listing {
  const saved = Object(parseJson(readText(file, listLimits.bytes), file));
  const result = Array.isArray(saved) ? { tools: saved } : Object(saved.result ?? saved);
  const { tools, nextCursor } = fromAnyRevision('results', 'tools/list', result);
  const { prompts } = fromAnyRevision('results', 'prompts/list', result);
  if (!Array.isArray(tools)) {
    throw new GenerateError(
      typeof saved.error?.message === 'string'
        ? `${file} holds an error in place of tools: ${quote(saved.error.message)}`
        : `${file} is no list of tools. It must hold an array, a result with "tools", or a whole response.`,
    );
  }
  if (typeof nextCursor === 'string') warn(`${file} has a nextCursor, so it is only one page of the server's tools.`);
  return listingOf(tools, Array.isArray(prompts) ? prompts : undefined, warn);
}
