import { errorCodes } from '../../generated/constants.js';
import { McpError } from '../protocol/errors.js';
import type { ListRow } from '../server/define/catalog.js';
import { ResourceNotFound } from '../server/define/read-resources.js';
import { UriLookup, UriTemplate } from '../server/parsing/uri-template.js';
import { modelRow } from '../server/pipeline/model-rows.js';
import type { Round } from '../server/pipeline/round.js';
import type { UpstreamLists } from './upstream-lists.js';

/** What servers give for any exception, and so for a URI that is not theirs. Python's SDK 1.x gives 0. */
const catchAllCodes: readonly number[] = [0, -32000, errorCodes.InternalError];

/** Throws the error of a read. One that may only mean "not mine" is thrown as a miss, so that later mounts are asked. */
export async function failRead(error: unknown, uri: string, lists: UpstreamLists, round: Round): Promise<never> {
  if (!(error instanceof McpError && catchAllCodes.includes(error.code))) throw error;
  await Promise.all(listRows().map((row) => lists.list(row, { ...round, reuses: 'recent' }))).catch(() => {
    throw error;
  });
  if (wasListed(uri, lists, round)) throw error;
  throw new ResourceNotFound(error.code, error.message, error.data);
}

/** Whether the upstream's last lists have a URI. It asks the upstream nothing. */
export function wasListed(uri: string, lists: UpstreamLists, round: Round): boolean {
  const [resources = [], templates = []] = listRows().map((row) => lists.last(row, round));
  if (resources.some((resource) => resource.uri === uri)) return true;
  if (uri.length > round.runtime.limits.uriLength) return false;
  const lookup = new UriLookup(uri);
  return templates.some(({ uriTemplate }) => fits(lookup, String(uriTemplate)));
}

function listRows(): ListRow[] {
  return [modelRow('resources/list'), modelRow('resources/templates/list')];
}

function fits(lookup: UriLookup, template: string): boolean {
  try {
    return Boolean(new UriTemplate(template).match(lookup));
  } catch {
    // Other SDKs have syntax of their own, such as `{path:path}`, which must not hide every later mount.
    return false;
  }
}
