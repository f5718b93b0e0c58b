import { serverModel } from '../../generated/server.js';
import { describeLaterMeta } from '../client/remembered/caller.js';
import { own } from '../protocol/json.js';
import type { MiddlewareRequest } from '../protocol/middleware-request.js';
import { columnsUnder } from '../protocol/revisions/columns.js';
import { digestOf } from '../protocol/support/digest.js';
import { checkSpelling } from '../protocol/support/spelling.js';
import { withLimits } from '../protocol/support/with-limits.js';
import type { RequestRow } from '../protocol/table.js';
import type { Context } from '../server/api/context.js';
import type { Passed } from '../server/api/middleware.js';
import type { DetouredRound } from '../server/composition/backend.js';
import { roundOf } from '../server/pipeline/request-context.js';
import { assertCounts } from './parts/assert-counts.js';
import { servingOf } from './parts/serving.js';
import { type CallerKey, type Plain, perCaller } from './settings.js';
import { Shelf } from './shelf.js';

/** The options of `responseCache`. */
export interface ResponseCacheOptions<Locals = unknown, Claims = unknown> {
  /** How long an answer is kept. */
  readonly ttlMs: number;
  /** The tools whose results may be kept. A hit does not run the tool, so by default there are none. */
  readonly tools?: readonly string[];
  /** Tells callers apart, beyond the verified identity. Required on a server without `auth`. */
  readonly key?: CallerKey<Locals, Claims>;
  /** Past `heldBytes` (default 32 MiB), the least recently used answers go. */
  readonly limits?: { readonly heldBytes?: number };
}

/**
 * Repeats a caller's lists, resources, prompts and chosen tool results from memory, until they expire or the server
 * announces any change. A hit skips the middleware that was added after this.
 */
export function responseCache<Locals = unknown, Claims = unknown>({
  ttlMs,
  tools,
  key,
  limits,
}: ResponseCacheOptions<Locals, Claims>): Plain<Locals, Claims>;
export function responseCache<Locals = unknown, Claims = unknown>(
  options: ResponseCacheOptions<Locals, Claims>,
): Plain<Locals, Claims> {
  checkSpelling('responseCache', options, 'ttlMs tools key limits');
  const { ttlMs, tools = [], key, limits = {} } = options;
  const { heldBytes } = withLimits({ heldBytes: 32 * 1024 * 1024 }, limits);
  assertCounts('responseCache', { ttlMs });
  if (!Array.isArray(tools)) throw new TypeError('responseCache: tools must be a list of names');
  const shelves = new WeakMap<object, { readonly changes: number; readonly shelf: Shelf }>();

  /** A change replaces the shelf, so a result that was still being computed goes to the old one and is never read. */
  function shelfFor(server: object, changes: number): Shelf {
    const last = shelves.get(server);
    const shelf = last?.changes === changes ? last.shelf : new Shelf(heldBytes);
    shelves.set(server, { changes, shelf });
    return shelf;
  }

  return perCaller('responseCache', key, async (request, ctx, next) => {
    const row = repeatableRow(request, tools, ctx.protocolVersion);
    if (!row || servingOf(ctx).isRetry || !fitsJson(ctx.claims)) return next();
    const { _meta, ...params } = request.params;
    const id = await digestOf([
      await key?.(ctx),
      circumstances(ctx),
      // `call_tool` admits fewer tools than a call by name, and checks that after middleware.
      (roundOf(ctx) as DetouredRound).beforeRouting !== undefined,
      describeLaterMeta(_meta),
      request.method,
      { arguments: {}, ...params },
    ]);
    const changes = await servingOf(ctx).changeMark();
    if (changes === undefined) return next();
    const shelf = shelfFor(ctx.server, changes);
    const kept = shelf.get(id);
    if (kept !== undefined) return JSON.parse(kept) as Passed;
    const result = await next();
    const isSuccess = result.resultType === 'complete' && !result.isError && !ctx.isCancelled;
    // A result that depended on a resource's `authorize` is not cached, since a hit would skip that check.
    if (isSuccess && !roundOf(ctx).journal.ranAuthorize && row.result(result as unknown)) {
      shelf.set(id, JSON.stringify(result), Date.now() + ttlMs);
    }
    return result;
  });
}

function repeatableRow(
  { method, params }: MiddlewareRequest,
  tools: readonly string[],
  revision: string,
): RequestRow | undefined {
  const row = own<RequestRow>(serverModel.requests, method);
  if (method === 'tools/call') return tools.includes(params.name as string) ? row : undefined;
  // Only reads of definitions are cached: lists, which have cache hints, and requests that name a prompt or resource.
  return row?.readOnly && row.capability && (columnsUnder(revision, row).cacheable || row.nameHeader) ? row : undefined;
}

/**
 * The caller's part of the cache key. It has everything that the checks of scopes and `Mcp-Param-*` headers read, so a
 * request that hits the cache would have passed them too.
 */
function circumstances(ctx: Context<unknown, unknown>): unknown[] {
  const { issuer, subject, clientId, scopes, claims, headers, protocolVersion, clientCapabilities } = ctx.facts;
  // These claims are left out, since they differ between equivalent tokens.
  const { exp: _exp, iat: _iat, nbf: _nbf, jti: _jti, scope: _scope, ...lasting } = claims;
  const mirrors = Object.entries(headers).filter(([name]) => /^mcp-param-/.test(name));
  const mirrored = servingOf(ctx).checksHeaders && Object.fromEntries(mirrors);
  return [issuer, subject, clientId, [...scopes].sort(), lasting, mirrored, protocolVersion, clientCapabilities];
}

/** Whether JSON tells a value from any other. A `claims` schema may give a `Set`, whose JSON is always `{}`. */
function fitsJson(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return typeof value !== 'bigint' && typeof value !== 'function';
  const isPlain = Array.isArray(value) || [Object.prototype, null].includes(Object.getPrototypeOf(value));
  // Another class's `toJSON` may hide what tells two values apart.
  return isPlain ? Object.values(value).every(fitsJson) : value instanceof Date || value instanceof URL;
}
