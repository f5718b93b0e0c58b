import type { Context } from '../../index.js';
import { quote } from '../../protocol/json.js';
import { toUtf8 } from '../../protocol/support/bytes.js';
import { isHeaderName } from '../../protocol/wire/header-syntax.js';
import type { PerCall } from '../options.js';

/** Headers that hold no secret, and whose values may well stand in an API's message. */
const publicHeaders = /^(accept(-.*)?|content-.*|user-agent|.*-version)$/;
/** A shorter value is not redacted: it is too short to be a secret, and hiding it would garble messages. */
const shortestSecret = 4;
/** A shorter token is only compared whole, since it may be part of another value by chance. */
const shortestWithin = 12;
/** A shorter value, such as a page size or a format, may by chance be part of a link's cursor or file name. */
const shortestInWords = 8;
/** Only this much of a secret is matched, since a huge pattern would not compile. The rest is hidden up to a space. */
const longestSpelt = 256;
const entities: Readonly<Record<string, string>> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };

export const headerValue = /^[\t\x20-\x7e\xa0-\xff]*$/;

/** What the `headers` and `query` options add to one call. */
export class Credentials {
  /** By name in lower case. */
  readonly headers: ReadonlyMap<string, string>;
  readonly query: ReadonlyMap<string, string>;

  private constructor(headers: ReadonlyMap<string, string>, query: ReadonlyMap<string, string>) {
    this.headers = headers;
    this.query = query;
  }

  static async of<Claims>(
    options: { headers?: PerCall<Claims>; query?: PerCall<Claims> },
    ctx: Context<unknown, Claims>,
  ): Promise<Credentials> {
    const callersToken = tokenIn(ctx.header('authorization') ?? '');
    const read = async (option: PerCall<Claims> = {}): Promise<[string, string][]> => {
      if (typeof option !== 'function') return entriesOf(option);
      const entries = entriesOf(await option(ctx));
      const passedOn = callersToken && entries.find(([, value]) => holds(value, callersToken));
      if (passedOn)
        throw new TypeError(`${quote(passedOn[0])} holds the MCP caller's own token, which is never passed on`);
      return entries;
    };
    return new Credentials(checkedHeaders(await read(options.headers)), new Map(await read(options.query)));
  }

  /**
   * `text` without any of these values, in the spellings in which an API may repeat them.
   * @param hasLinks Its URLs must stay usable, so a short value is hidden only where it stands alone.
   */
  redact(text: string, hasLinks = false): string {
    const headers = [...this.headers].filter(([name]) => !publicHeaders.test(name)).map(([, value]) => value);
    const secrets = [...headers, ...this.query.values()]
      .flatMap((value) => [value, tokenIn(value), ...basicParts(value), ...assignedValues(value)])
      .filter((secret) => secret.length >= shortestSecret)
      .sort((one, other) => other.length - one.length);
    const patternOf = (secret: string): RegExp => {
      const spellings = spellingsOf(secret);
      const isWhole = hasLinks && secret.length < shortestInWords;
      return isWhole
        ? new RegExp(`(?<=^|[^\\w.-]|%(?:25)*[\\da-f]{2})${spellings.source}(?![a-z\\d])`, 'giu')
        : spellings;
    };
    return [...new Set(secrets)].reduce((left, secret) => left.replace(patternOf(secret), '[hidden]'), text);
  }

  /** Whether a URL holds a `name=value` of `query` anywhere, such as inside the return URL of a sign-in page. */
  areIn({ href }: URL): boolean {
    return [...this.query].some(
      ([name, value]) => value.length >= shortestSecret && spellingsOf(`${name}=${value}`).test(href),
    );
  }
}

/** Matches `secret` with any of its punctuation escaped as in a URL, a URL within a URL, JSON or HTML. */
function spellingsOf(secret: string): RegExp {
  const source = secret.slice(0, longestSpelt).replace(/[^a-z\d]/giu, (mark) => {
    const code = mark.codePointAt(0) as number;
    const hex = code.toString(16);
    const inUrl = Array.from(toUtf8(mark), (byte) => `%(?:25)*${byte.toString(16).padStart(2, '0')}`).join('');
    const inHtml = `&(?:#0*${code}|#x0*${hex}|${entities[mark] ?? `#${code}`});`;
    const asPlus = mark === ' ' ? '|\\+|%(?:25)*2b' : '';
    return `(?:${inUrl}|\\\\u0*${hex}|${inHtml}|\\\\?\\u{${hex}}${asPlus})`;
  });
  return new RegExp(secret.length > longestSpelt ? `${source}\\S*` : source, 'giu');
}

/** A program without types may give a `Headers` or a `Map`, whose entries would otherwise be lost in silence. */
function allEntriesOf(values: object): [string, unknown][] {
  return Symbol.iterator in values ? [...(values as Iterable<[string, unknown]>)] : Object.entries(values);
}

export function namesOf(values: object): string[] {
  return allEntriesOf(values).map(([name]) => name);
}

export function entriesOf(values: object): [string, string][] {
  return allEntriesOf(values).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]]));
}

/** Checks headers before `fetch` does, whose error would repeat the value. */
export function checkedHeaders(entries: readonly [string, string][]): Map<string, string> {
  const headers = new Map(entries.map(([name, value]) => [name.toLowerCase(), value.trim()]));
  for (const [name, value] of headers) {
    if (!isHeaderName(name)) throw new TypeError('headers: a name holds a character that HTTP does not allow');
    if (!headerValue.test(value))
      throw new TypeError(`headers: ${quote(name)} holds a character that HTTP does not allow`);
  }
  return headers;
}

/** A value without its scheme, such as `Bearer`. */
function tokenIn(value: string): string {
  return value.trim().replace(/^[\w-]+ +/, '');
}

function holds(value: string, token: string): boolean {
  return token.length < shortestWithin
    ? tokenIn(value) === token
    : [value, ...basicParts(value)].some((each) => each.includes(token));
}

/** What Basic credentials say. A key is often given as the user, with no password. */
function basicParts(value: string): string[] {
  if (!/^basic +([a-z\d+/]{4})*([a-z\d+/]{2}==|[a-z\d+/]{3}=)?$/i.test(value)) return [];
  const pair = atob(tokenIn(value));
  return [pair, pair.replace(/^[^:]*:/, '') || pair.slice(0, -1)];
}

/** The values in a list of cookies, or in a scheme's parameters such as `Token token="…"`. */
function assignedValues(value: string): string[] {
  return Array.from(value.matchAll(/=(?:"([^"]+)"|([^;=][^;]*))/g), ([, quoted, bare = '']) => quoted ?? bare);
}
