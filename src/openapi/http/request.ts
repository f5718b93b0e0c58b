import { ToolError } from '../../index.js';
import { quote } from '../../protocol/json.js';
import { type Credentials, headerValue } from './credentials.js';
import { joinPairs, mayCollide, type Pair, percentEncode, type Style, toPairs, toText } from './styles.js';
import { dispositionOf, type Payload } from './upload.js';

export type Place = 'path' | 'query' | 'header' | 'cookie';

export interface Parameter extends Style {
  readonly name: string;
  readonly in: Place;
  /** Its name among the tool's arguments. */
  readonly argument: string;
}

/** What is the same in every request of one operation. */
export interface Route {
  readonly method: string;
  readonly server: URL;
  /** The path's template, which some documents end with a query. */
  readonly path: string;
  readonly accept: string;
  /** Every parameter and credential that the operation has, by `keyOf`. */
  readonly declared: ReadonlySet<string>;
  /** The parameters that the caller does not choose, even those that are never sent. */
  readonly fixed: readonly Parameter[];
}

export interface ApiRequest {
  readonly method: string;
  readonly url: URL;
  readonly headers: ReadonlyMap<string, string>;
  readonly body: Payload['content'] | undefined;
}

export type Given = readonly [parameter: Parameter, value: unknown];

export const pathVariable = /\{([^{}]+)\}/g;

export function keyOf(place: string, name: string): string {
  return `${place} ${place === 'header' ? name.toLowerCase() : name}`;
}

/** Builds the request for one call. Throws a `ToolError` for an argument that would alter another part of it. */
export function buildRequest(
  route: Route,
  given: readonly Given[],
  body: Payload | undefined,
  credentials: Credentials,
): ApiRequest {
  const at = (place: Place): Given[] => given.filter(([parameter]) => parameter.in === place);
  const [path = '', ...written] = route.path.split('?');
  const pairsAt = (place: Place, configured: ReadonlySet<string>): Pair[] => {
    const inUrl =
      place === 'query'
        ? [route.server.search, ...written].flatMap((query) => [...new URLSearchParams(query).keys()])
        : [];
    // Some servers take a name in any case.
    const taken = new Set(
      [...route.declared, ...[...configured, ...inUrl].map((name) => keyOf(place, name))].map((key) =>
        key.toLowerCase(),
      ),
    );
    const fixed = route.fixed.filter((parameter) => parameter.in === place);
    const fixedPairs = given.flatMap(([each, value]) =>
      fixed.includes(each) ? toPairs(each.name, value, each, String) : [],
    );
    const guarded = [...configured, ...inUrl, ...fixed.map(({ name }) => name), ...fixedPairs.map(([name]) => name)];
    const isTakenFor = (parameter: Parameter, name: string): boolean =>
      taken.has(keyOf(place, name).toLowerCase()) ||
      (!fixed.includes(parameter) && guarded.some((each) => mayCollide(name, each)));
    // PHP and Express read only the first 1,000 pairs, so the fixed ones go first.
    return at(place)
      .filter(([{ name }]) => !configured.has(name))
      .sort(([one], [other]) => Number(fixed.includes(other)) - Number(fixed.includes(one)))
      .flatMap(([parameter, value]) => ownPairs(parameter, value, (name) => isTakenFor(parameter, name)));
  };

  const headers = new Map([['accept', route.accept]]);
  if (body?.filename) headers.set('content-disposition', dispositionOf(body.filename));
  for (const [parameter, value] of at('header')) {
    const text = toText(parameter.name, value, parameter, String);
    if (!headerValue.test(text)) throw invalid(parameter, 'holds a character that a header cannot carry');
    headers.set(parameter.name.toLowerCase(), text);
  }
  for (const [name, value] of credentials.headers) headers.set(name, value);
  if (body?.type) headers.set('content-type', body.type);
  const ownCookies = credentials.headers.get('cookie')?.split(/; */) ?? [];
  const cookies = pairsAt('cookie', new Set(ownCookies.map((cookie) => cookie.replace(/=.*/, ''))));
  if (cookies.length > 0) headers.set('cookie', [...ownCookies, joinPairs(cookies.map(asCookie), '; ')].join('; '));

  const fill = filler(at('path'));
  const secrets = [...credentials.query].map(([name, value]): Pair => [percentEncode(name), percentEncode(value)]);
  const query = joinPairs([...pairsAt('query', new Set(credentials.query.keys())), ...secrets]);
  // Setting a URL's parts, in place of parsing a whole one, cannot change its host.
  const url = new URL(route.server);
  url.pathname =
    url.pathname.replace(/\/+$/, '') +
    path
      .split('/')
      .map((segment) => fill(segment, true))
      .join('/');
  url.search = [url.search.slice(1), fill(written.join('?'), false), query].filter(Boolean).join('&');
  return { method: route.method, url, headers, body: body?.content };
}

/** An exploded object's members become names, which must not be those of other parameters. */
function ownPairs(parameter: Parameter, value: unknown, isTaken: (name: string) => boolean): Pair[] {
  const pairs = toPairs(parameter.name, value, parameter, percentEncode);
  const stray = pairs
    .map(([name]) => decodeURIComponent(name))
    .find((name) => name.toLowerCase() !== parameter.name.toLowerCase() && isTaken(name));
  if (stray !== undefined) throw invalid(parameter, `cannot hold ${quote(stray)}, which is another parameter`);
  return pairs;
}

/** Most servers do not decode a cookie, so a value that needs no escapes, such as base64, is sent without them. */
function asCookie([name, value]: Pair): Pair {
  const plain = decodeURIComponent(value);
  return [name, /^[\w.~+/:=@|-]*$/.test(plain) ? plain : value];
}

/** Gives the function that puts the arguments into a piece of the path's template. */
function filler(given: readonly Given[]): (template: string, isSegment: boolean) => string {
  const byName = new Map(given.map((each) => [each[0].name, each]));
  return (template, isSegment) => {
    let last: Parameter | undefined;
    const filled = template.replace(pathVariable, (_, name: string) => {
      const [parameter, value] = byName.get(name) ?? [];
      if (!parameter) throw new ToolError(`Invalid arguments: the path needs a value for ${quote(name)}`);
      last = parameter;
      return toText(name, value, parameter, percentEncode);
    });
    // Some servers decode a slash, or drop what follows a semicolon, before they resolve dots.
    if (last && isSegment && /^\.?$|(^|%2F|%5C)\.\.($|%2F|%5C|%3B)/.test(filled)) {
      throw invalid(last, 'must not be empty or ".", nor hold ".." as a segment');
    }
    return filled;
  };
}

function invalid({ argument }: Parameter, fault: string): ToolError {
  return new ToolError(`Invalid arguments: /${argument}: ${fault}`);
}
