import { type Context, ToolError } from '../index.js';
import { isRecord, type JsonRecord, own } from '../protocol/json.js';
import { type Argument, argumentsOf, fitToPath } from './arguments.js';
import type { CredentialParameters } from './credential-parameters.js';
import { acceptOf, type Details } from './document/details.js';
import type { Document } from './document/document.js';
import { isSet } from './document/literals.js';
import { carriesBody, type Operation } from './document/operations.js';
import { type Body, chooseBody } from './http/body.js';
import { Credentials } from './http/credentials.js';
import type { Fetch } from './http/fetching.js';
import { buildRequest, type Given, keyOf } from './http/request.js';
import { type Shown, show } from './http/result.js';
import { send } from './http/send.js';
import { mayCollide } from './http/styles.js';
import type { Payload } from './http/upload.js';
import type { OpenApiLimits } from './limits.js';
import type { PerCall } from './options.js';
import type { Converter } from './schemas/converter.js';
import { declares, described, facetsOf, Shape } from './schemas/shape.js';
import { toSendable } from './schemas/values.js';

/** What the operations of one document share. */
export interface Api {
  readonly document: Document;
  readonly converter: Converter;
  readonly credentials: CredentialParameters;
  readonly options: { headers?: PerCall<JsonRecord>; query?: PerCall<JsonRecord> };
  readonly limits: OpenApiLimits;
  readonly fetch: Fetch;
}

interface Setting {
  readonly details: Details;
  readonly server: URL | undefined;
  readonly fixed: Readonly<JsonRecord>;
  /** Throws if a request must not be sent. */
  readonly checkUrl: (url: URL) => void;
}

interface Callable {
  /** The schema of the arguments. */
  readonly input: Shape;
  /** The names of all arguments, fixed ones included. */
  readonly names: ReadonlySet<string>;
  readonly bodyKind: Body['kind'] | undefined;
  call(args: JsonRecord, ctx: Context): Promise<Shown>;
}

export const noServer = 'the document names no absolute server, and no baseUrl is given';

/** Makes one operation into its arguments and the function that calls it. */
export function callableOf(api: Api, operation: Operation, { details, server, fixed, checkUrl }: Setting): Callable {
  const { document, converter } = api;
  // A fragment is never sent. Documents use one to tell apart operations of the same path.
  const path = operation.path.replace(/#.*/s, '').replace(/^\/?/, '/');
  const requestBody = carriesBody(operation.method) ? document.record(details.requestBody) : {};
  const body = chooseBody(
    document,
    converter,
    requestBody.content,
    isRecord(fixed.body) ? Object.keys(fixed.body) : [],
  );
  const names = new Set(body ? ['body'] : []);
  const ordinary = fitToPath(details.parameters, path).filter((each) => !api.credentials.has(each, fixed));
  const parameters = argumentsOf(api, ordinary, names);

  const offered = parameters.filter(({ argument }) => !Object.hasOwn(fixed, argument));
  const properties = Object.fromEntries(offered.map(({ argument, shape }) => [argument, shape]));
  const required = offered.filter(({ isRequired }) => isRequired).map(({ argument }) => argument);
  if (body && (!Object.hasOwn(fixed, 'body') || isRecord(fixed.body))) {
    properties.body = described(body.shape, document.text(requestBody.description));
    const isComplete = isRecord(fixed.body) && !facetsOf([body.shape]).some(({ keywords }) => keywords.required);
    if (isSet(requestBody.required) && !isComplete) required.push('body');
  }
  const declared = new Set([
    ...api.credentials.known,
    ...details.parameters.map((each) => keyOf(String(each.in), String(each.name))),
  ]);
  const route = server && {
    method: operation.method.toUpperCase(),
    server,
    path,
    accept: acceptOf(document, details),
    declared,
    fixed: parameters.filter(({ argument }) => Object.hasOwn(fixed, argument)),
  };

  return {
    input: new Shape({
      type: 'object',
      properties,
      ...(required.length > 0 && { required }),
      additionalProperties: false,
    }),
    names,
    bodyKind: body?.kind,
    async call(args, ctx) {
      if (!route) throw new ToolError(`This operation cannot be called: ${noServer}.`);
      const given = parameters.flatMap((parameter) => givenFor(parameter, args, fixed));
      const payload = body && (await payloadOf(body, args, fixed));
      const credentials = await Credentials.of(api.options, ctx);
      const request = buildRequest(route, given, payload, credentials);
      checkUrl(request.url);
      const { fetch, limits } = api;
      return show(await send(request, { fetch, limits, credentials, signal: ctx.signal }), credentials);
    },
  };
}

function givenFor(parameter: Argument, args: JsonRecord, fixed: JsonRecord): Given[] {
  const { argument, shape, prepare } = parameter;
  const value = own(Object.hasOwn(fixed, argument) ? fixed : args, argument);
  return value == null ? [] : [[parameter, prepare(toSendable(value, [shape], `/${argument}`))]];
}

function payloadOf(body: Body, args: JsonRecord, fixed: JsonRecord): Payload | Promise<Payload> | undefined {
  const given = toSendable(args.body, [body.shape], '/body');
  if (isRecord(fixed.body) && given != null && !isRecord(given))
    throw new ToolError('Invalid arguments: /body: must be an object, as some of its members are fixed');
  const value = isRecord(fixed.body) ? withFixed(Object(given), fixed.body, body.shape) : (fixed.body ?? given);
  return value === undefined || (value === null && body.kind !== 'json') ? undefined : body.encode(value);
}

/**
 * Lays the fixed members over the given ones. Another spelling of a fixed member, such as `OwnerId` or `owner_id[]`, is
 * dropped like the member itself, unless the document declares it.
 */
function withFixed(given: JsonRecord, fixed: JsonRecord, shape: Shape): JsonRecord {
  const taken = Object.keys(fixed);
  const kept = Object.entries(given).filter(
    ([name]) => !taken.some((each) => mayCollide(name, each)) || declares(shape, name),
  );
  return { ...Object.fromEntries(kept), ...fixed };
}
