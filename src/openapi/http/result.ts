import { audio, type ContentBlock, embeddedResource, image, ToolError, text } from '../../index.js';
import { nestsDeeperThan } from '../../protocol/json.js';
import { parseUrl } from '../../protocol/support/url.js';
import { essenceOf, isJson } from '../media-types.js';
import type { Credentials } from './credentials.js';
import { decode } from './decode.js';
import { readJson } from './exact-json.js';
import type { Answer } from './send.js';

/** What a model is shown of a successful answer. */
export interface Shown {
  readonly content: ContentBlock[];
  /** The body as a value, if it is whole JSON. */
  readonly value?: unknown;
  /** Hides the call's credentials, should the answer become part of an error. */
  redact(text: string): string;
}

const longestMessage = 4_000;
/** Deeper JSON is given as text alone, as a client would refuse the message. */
const deepestValue = 200;
/** Headers such as `X-Next-Cursor` and `X-Total-Count`, without which a model could not ask for the rest of a list. */
const pagingHeader =
  /(^|-)(next|cursor|continuation|pagination|page|total(-?(count|pages|items|results))?)(-token)?$|pagination-|^content-range$/;

/** Throws a `ToolError`, with the status and the API's message, unless the answer is a success. */
export function show(answer: Answer, credentials: Credentials): Shown {
  const redact = (message: string): string => credentials.redact(message);
  const { response, bytes, isCut, failure } = answer;
  // A range such as `*`, which gRPC gateways send, says nothing of the content.
  const type = (response.headers.get('content-type') ?? '').replace(/^(application\/|\*\/)?\*\s*(;.*)?$/, '');
  const body = decode(answer, type);
  const status = `HTTP ${response.status} ${response.statusText}`.trim();
  const headerLines = (...names: string[]): string[] =>
    names.flatMap((name) => (response.headers.has(name) ? `${name}: ${response.headers.get(name)}` : []));
  if (failure || (!response.ok && response.status !== 304)) {
    // An API often gives its errors the type of the file that was asked for.
    const said = body ?? decode(answer, '') ?? '';
    const lines = [failure ?? [], detourOf(answer) ?? [], status, headerLines('Retry-After', 'Location'), said].flat();
    const message = redact(lines.join('\n').trim());
    const isLong = isCut || message.length > longestMessage;
    throw new ToolError(isLong ? `${message.slice(0, longestMessage)}\n[The message is cut here.]` : message);
  }

  const cut = `The response is over ${bytes.length} bytes (limits.responseBytes)`;
  const notes = [
    isCut &&
      (body === undefined
        ? `${cut}, so its content (${essenceOf(type)}) is cut off whole.`
        : `${cut}, so it is cut here. Ask for less.`),
    bytes.length === 0 && [status, ...headerLines('Location', 'Content-Type', 'ETag', 'Last-Modified')].join('\n'),
    bytes.length > 0 && response.headers.has('location') && [status, ...headerLines('Location')].join('\n'),
    answer.verdict?.status === 302 && detourOf(answer),
    nextPage(answer),
    headerLines(...[...response.headers.keys()].filter((name) => pagingHeader.test(name))).join('\n'),
  ].flatMap((note) => (note ? text(credentials.redact(note, true)) : []));
  if (bytes.length === 0 || (isCut && body === undefined)) return { content: notes, redact };
  if (body === undefined)
    return { content: [bytesBlock(answer, essenceOf(type) || 'application/octet-stream'), ...notes], redact };
  const isValue = !isCut && (isJson(type) || /^\s*[{[]/.test(body));
  return { content: [text(body), ...notes], value: isValue ? jsonIn(body) : undefined, redact };
}

/** Says that a write was redirected to a `GET`. Servers send a 302 both before and after doing what was asked. */
function detourOf({ verdict, response, url }: Answer): string | undefined {
  if (!verdict || verdict === response) return undefined;
  const effect = verdict.status === 302 ? 'may or may not have run it' : 'has probably run it';
  return `The API redirected the request (HTTP ${verdict.status}), and ${effect}. The answer is that of GET ${url.href}`;
}

function jsonIn(body: string): unknown {
  try {
    const value = readJson(body);
    return nestsDeeperThan(value, deepestValue) ? undefined : value;
  } catch {
    return undefined;
  }
}

function bytesBlock({ bytes, url }: Answer, mimeType: string): ContentBlock {
  if (mimeType.startsWith('image/')) return image(bytes, mimeType);
  if (mimeType.startsWith('audio/')) return audio(bytes, mimeType);
  return embeddedResource(url.origin + url.pathname, bytes, { mimeType });
}

function nextPage({ response, url }: Answer): string | undefined {
  for (const [, target = '', parameters = ''] of (response.headers.get('link') ?? '').matchAll(/<([^<>]*)>([^<]*)/g)) {
    const [, quoted, bare] = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]*))/i.exec(parameters) ?? [];
    const isNext = (quoted ?? bare ?? '').toLowerCase().split(' ').includes('next');
    const next = isNext && parseUrl(target, url);
    if (next) return `Next page: ${next.href}`;
  }
  return undefined;
}
