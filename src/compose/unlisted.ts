import { errorCodes } from '../../generated/constants.js';
import { McpError } from '../protocol/errors.js';
import type { Items } from '../server/composition/backend.js';
import { ResourceNotFound } from '../server/define/read-resources.js';
import { assertMatchable } from '../server/parsing/uri-spelling.js';
import { UriLookup, UriTemplate } from '../server/parsing/uri-template.js';
import { modelRow } from '../server/pipeline/model-rows.js';
import type { Round } from '../server/pipeline/round.js';
import type { UpstreamLists } from './upstream-lists.js';

/** What servers give for any exception, and so for a URI that is not theirs. Python's SDK 1.x gives 0. */
const catchAllCodes: readonly number[] = [0, -32000, errorCodes.InternalError];

/** Throws the error of a read. One that may only mean "not mine" is thrown as a miss, so that later mounts are asked. */
export async function failRead(error: unknown, uri: string, lists: UpstreamLists, round: Round): Promise<never> {
  if (!(error instanceof McpError && catchAllCodes.includes(error.code))) throw error;
  if (await isListed(uri, lists, round).catch(() => true)) throw error;
  throw new ResourceNotFound(error.code, error.message, error.data);
}

async function isListed(uri: string, lists: UpstreamLists, round: Round): Promise<boolean> {
  const listed = (method: 'resources/list' | 'resources/templates/list'): Promise<Items> =>
    lists.list(modelRow(method), { ...round, reuses: 'recent' });
  const [resources, templates] = await Promise.all([listed('resources/list'), listed('resources/templates/list')]);
  assertMatchable(uri, round.runtime.limits.uriLength);
  const lookup = new UriLookup(uri);
  return (
    resources.some((resource) => resource.uri === uri) ||
    templates.some(({ uriTemplate }) => fits(lookup, String(uriTemplate)))
  );
}

function fits(lookup: UriLookup, template: string): boolean {
  try {
    return Boolean(new UriTemplate(template).match(lookup));
  } catch {
    // Other SDKs have syntax of their own, such as `{path:path}`, which must not hide every later mount.
    return false;
  }
}
