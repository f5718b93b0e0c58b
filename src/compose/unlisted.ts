import { errorCodes } from '../../generated/constants.js';
import { RemoteError } from '../client/errors.js';
import { McpError } from '../protocol/errors.js';
import type { Items } from '../server/composition/backend.js';
import type { ListingRound } from '../server/define/paging.js';
import { notFound, ResourceNotFound } from '../server/define/read-resources.js';
import { assertMatchable } from '../server/parsing/uri-spelling.js';
import { UriLookup, UriTemplate } from '../server/parsing/uri-template.js';
import { modelRow } from '../server/pipeline/model-rows.js';
import type { Round } from '../server/pipeline/round.js';
import { isHandlers, oldUrlElicitationRequired } from './relay-error.js';
import type { UpstreamLists } from './upstream-lists.js';

/** What other SDKs answer to a URI that is not theirs. Python's 1.x gives 0. */
const missCodes: readonly number[] = [0, errorCodes.InvalidRequest, errorCodes.MethodNotFound];
/** These may mean "not found" or a real failure, so the caller gets the error unless a later mount has the URI. */
const doubtfulCodes: readonly number[] = [-32000, errorCodes.InternalError, oldUrlElicitationRequired];

/**
 * Rethrows the error of a read. If it may mean "not found", and the upstream lists neither the URI nor a matching
 * template, it is thrown as `ResourceNotFound`, so that later mounts are tried.
 */
export async function failRead(error: unknown, uri: string, lists: UpstreamLists, round: Round): Promise<never> {
  const miss = missOf(error, uri);
  throw miss && !(await isListed(uri, lists, round).catch(() => true)) ? miss : error;
}

function missOf(error: unknown, uri: string): ResourceNotFound | undefined {
  const isAnswer = error instanceof McpError;
  if (isAnswer && doubtfulCodes.includes(error.code))
    return new ResourceNotFound(error.code, error.message, error.data);
  const isMiss = (isAnswer || (error instanceof RemoteError && isHandlers(error))) && missCodes.includes(error.code);
  return isMiss ? notFound(uri) : undefined;
}

async function isListed(uri: string, lists: UpstreamLists, round: Round): Promise<boolean> {
  const resources = modelRow('resources/list');
  const recent: ListingRound = { ...round, reuses: 'recent' };
  const [, templates] = await Promise.all([
    lists.list(resources, recent),
    lists.list(modelRow('resources/templates/list'), recent),
  ]);
  if (lists.hadKey(resources, uri, round)) return true;
  assertMatchable(uri, round.runtime.limits.uriLength);
  return fitsAny(uri, templates, round);
}

/** Whether a URI fits one of these listed templates. */
export function fitsAny(uri: string, templates: Items, { runtime }: Round): boolean {
  if (uri.length > runtime.limits.uriLength) return false;
  const lookup = new UriLookup(uri);
  return templates.some(({ uriTemplate }) => fits(lookup, String(uriTemplate)));
}

function fits(lookup: UriLookup, template: string): boolean {
  try {
    return Boolean(new UriTemplate(template).match(lookup));
  } catch {
    // Other SDKs have syntax of their own, such as `{path:path}`, which must not hide every later mount.
    return false;
  }
}
