import { defineServer, type Server } from '../index.js';
import { isPromise } from '../loading/lazy.js';
import { messageOf } from '../protocol/errors.js';
import { own, quote } from '../protocol/json.js';
import { hostArgument } from '../protocol/support/host-argument.js';
import { checkSpelling } from '../protocol/support/spelling.js';
import { noServer } from './callable.js';
import { CredentialParameters } from './credential-parameters.js';
import { loadDocument } from './document/load.js';
import { labelOf, listOperations } from './document/operations.js';
import { parseBaseUrl, serverUrlOf } from './document/servers.js';
import { Fences } from './fences.js';
import { checkedHeaders, entriesOf, namesOf } from './http/credentials.js';
import type { Fetch } from './http/fetching.js';
import { splitLimits } from './limits.js';
import { nameOperations } from './names.js';
import type { OpenApiOperation, OpenApiOptions } from './options.js';
import { Converter } from './schemas/converter.js';
import { type ApiTool, hints, type ToolMaking, toolOf } from './tools.js';

/** Past this, a list of tools could be more than a client takes in one message. */
const largestPageBytes = 16 * 1024 * 1024;

/**
 * Makes a server with one tool for each operation of an OpenAPI 3 or Swagger 2.0 document. An operation that cannot be
 * converted is skipped with a warning. Rejects if the source is no API description, or is past a limit.
 *
 * @param source A parsed document, which is left unchanged, or the path or URL of one in JSON or YAML.
 * @example
 * const api = await fromOpenApi('./openapi.yaml', { headers: { authorization: `Bearer ${process.env.API_KEY}` } });
 * await serveStdio(api);
 */
export async function fromOpenApi<Claims = Record<string, unknown>>(
  source: string | URL | object,
  options: OpenApiOptions<Claims> = {},
): Promise<Server<unknown, unknown, Claims>> {
  checkSpelling(
    'fromOpenApi',
    options,
    'baseUrl serverVariables headers query include adjust outputSchemas allowReferences fetch onWarning',
  );
  const {
    baseUrl,
    serverVariables = {},
    headers,
    query,
    include,
    adjust,
    outputSchemas,
    allowReferences = [],
    fetch: givenFetch,
    onWarning,
    repairArguments = true,
    ...serverOptions
  } = options;
  const [limits, serverLimits] = splitLimits(options.limits);
  const base = baseUrl === undefined ? undefined : parseBaseUrl(baseUrl);
  const fetch: Fetch = (url, init) => (givenFetch ?? globalThis.fetch)(url, init);
  const warn =
    onWarning ?? ((message) => (options.logger ?? console).warn(message.replace(/[\p{Cc}\p{Cf}]/gu, '\uFFFD')));

  const fixedHeaders = typeof headers === 'object' ? checkedHeaders(entriesOf(headers)) : undefined;
  const signIn =
    base && fixedHeaders?.size ? { origin: base.origin, headers: Object.fromEntries(fixedHeaders) } : undefined;
  const document = await loadDocument(source, { limits, fetch, allowReferences, signIn }).catch((cause) => {
    throw new Error(`${labelOfSource(source)} cannot be served: ${messageOf(cause)}`, { cause });
  });
  const unusedVariables = new Set(base ? [] : Object.keys(serverVariables));
  const variableOf = (name: string): string | undefined => {
    unusedVariables.delete(name);
    return own(serverVariables, name);
  };
  const making: ToolMaking = {
    document,
    converter: new Converter(document, 'request', warn),
    outputs: outputSchemas ? new Converter(document, 'response', warn) : undefined,
    credentials: new CredentialParameters(document, options as OpenApiOptions),
    options: options as OpenApiOptions,
    validator: options.validator,
    serverOf: ({ servers }) => base ?? serverUrlOf(document, servers, variableOf),
    fences: new Fences(),
    limits,
    fetch,
    warn,
  };
  const tools = makeTools(making, options as OpenApiOptions);
  for (const name of unusedVariables) warn(`serverVariables: no server that is used has the variable ${quote(name)}`);

  const sizes = [...tools.values()].map(({ size }) => size);
  const info = document.optional(document.root.info);
  const server = defineServer<Claims>({
    capabilities: { tools: {} },
    ...pagingFor(sizes),
    ...serverOptions,
    name: options.name ?? document.text(info.title) ?? 'api',
    version: options.version ?? document.text(info.version) ?? '0.0.0',
    limits: serverLimits,
  });
  for (const [name, { definition, handler }] of tools)
    server.tool(name, { ...definition, repairArguments }, handler as never);
  server.use('tools/call', ({ params }, _, next) => {
    const tool = tools.get(params.name);
    const { [hostArgument]: added, ...rest } = params.arguments ?? {};
    const isForeign = added !== undefined && tool?.names.has(hostArgument) === false;
    const passed = next(undefined, isForeign ? { arguments: rest } : undefined);
    const noteNulls = tool?.noteNulls;
    return noteNulls ? passed.then((result) => noteNulls(result as object, rest)) : passed;
  });
  return server;
}

/** A URL is named without its user and query, which may hold a key. */
function labelOfSource(source: string | URL | object): string {
  if (typeof source !== 'string' && !(source instanceof URL)) return 'The document';
  return quote(String(source).replace(/^(https?:\/\/)(?:[^/]*@)?([^?#]*).*/is, '$1$2'));
}

function makeTools(
  making: ToolMaking,
  { include, adjust, headers = {}, query = {} }: OpenApiOptions,
): Map<string, ApiTool> {
  const { document, fences, limits, warn } = making;
  const skip = (what: string, cause: unknown): void => warn(`Skipped ${what}: ${messageOf(cause)}`);
  const listed = listOperations(document, skip);
  // `include` is not asked about a deprecated operation, so it has not allowed it.
  for (const operation of listed) if (include && operation.isDeprecated) fences.add(operation);
  const operations = listed.filter(({ isDeprecated }) => !isDeprecated);
  const names = nameOperations(operations);
  const tools = new Map<string, ApiTool>();
  const fixed = new Set<string>();
  let size = 0;
  for (const operation of operations) {
    const { operationId, method, path, summary, tags } = operation;
    const isReadOnly = hints[method].readOnlyHint === true;
    const seen: OpenApiOperation = {
      name: names.get(operation) as string,
      operationId,
      method,
      path,
      summary,
      tags,
      isReadOnly,
    };
    if (include && !atOnce('include', include(seen))) {
      fences.add(operation);
      continue;
    }
    const adjustment = atOnce('adjust', adjust?.(seen)) ?? {};
    checkSpelling('adjust', adjustment, 'name description scopes fixed');
    const { name = seen.name } = adjustment;
    if (tools.has(name)) throw new TypeError(`adjust: two operations are named ${quote(name)}`);
    for (const argument of Object.keys(adjustment.fixed ?? {})) fixed.add(argument);
    try {
      tools.set(name, toolOf(making, operation, adjustment));
    } catch (cause) {
      skip(`${labelOf(operation)} (${name})`, cause);
    }
    fences.add(operation, {
      ...adjustment,
      names: tools.get(name)?.names ?? new Set(Object.keys(adjustment.fixed ?? {})),
    });
    size += tools.get(name)?.size ?? 0;
    if (size > limits.toolsBytes) {
      throw new Error(`The document's tools are over ${limits.toolsBytes} bytes (limits.toolsBytes); include fewer`);
    }
  }
  const made = [...tools.values()];
  for (const argument of fixed) {
    if (!made.some((tool) => tool.names.has(argument))) warn(`No operation has the fixed argument ${quote(argument)}`);
  }
  const givesCredentials = [headers, query].some(
    (option) => typeof option === 'function' || namesOf(option).length > 0,
  );
  for (const name of givesCredentials ? making.credentials.unsupplied : []) {
    warn(
      `${quote(name)} reads as a credential, but stays an argument where it is required. Give it in its own place, or hide it with adjust.fixed`,
    );
  }
  const unplaced = made.filter(({ hasServer }) => !hasServer).length;
  if (unplaced > 0) warn(`${unplaced} of ${made.length} tools cannot be called: ${noServer}`);
  return tools;
}

/** A promise would pass for `true` or for no adjustment, and so serve an operation without its guard. */
function atOnce<Value>(option: string, value: Value): Value {
  if (isPromise(value)) throw new TypeError(`${option} must answer at once, and not with a promise`);
  return value;
}

/** No `pageSize` if all tools fit on one page. Otherwise, the most tools that fit even if they are the largest. */
function pagingFor(sizes: readonly number[]): { pageSize?: number } {
  let total = 0;
  const tooMany = sizes
    .toSorted((one, other) => other - one)
    .findIndex((size) => {
      total += size;
      return total > largestPageBytes;
    });
  return tooMany < 0 ? {} : { pageSize: Math.max(1, tooMany) };
}
