import { ToolError } from '../index.js';
import { decoded } from '../protocol/support/url.js';
import type { Operation } from './document/operations.js';
import { textOf } from './http/styles.js';
import type { OpenApiAdjustment } from './options.js';

/** One segment of a path's template: the text before, between and after its variables, in lower case. */
type Segment = readonly string[];

interface Guards extends OpenApiAdjustment {
  /** The operation's arguments. A fixed value of another name is not sent. */
  readonly names: ReadonlySet<string>;
}

interface Fenced {
  readonly method: string;
  readonly template: readonly Segment[];
  /** Absent if the operation is left out. */
  readonly guards: Guards | undefined;
}

/**
 * Keeps a path's values from leading to an operation that is left out, or is better guarded. `/users/{id}` becomes
 * `/users/export` with the id `export`, and `/users/7/keys` with `7/keys`, since many servers decode before they route.
 */
export class Fences {
  readonly #fenced: Fenced[] = [];

  /** @param guards Absent if the operation is left out. */
  add({ method, path }: Operation, guards?: Guards): void {
    if (!guards || guards.scopes || guards.fixed) this.#fenced.push({ method, template: templateOf(path), guards });
  }

  /** Throws if a URL of this operation would be served by a fenced one. */
  check({ method, path }: Operation, guards: Guards, url: URL): void {
    if (this.#fenced.length === 0 || !path.includes('{')) return;
    const template = templateOf(path);
    const routed = segmentsOf(url.pathname).slice(-template.length).map(decoded).flatMap(segmentsOf);
    // Django REST framework takes a suffix for a format, and a Python pattern's `$` passes over a last line feed.
    const bare = routed.map((text, at) => (at === routed.length - 1 ? text.replace(/(\.[^.]+|\n)$/, '') : text));
    const isReached = (other: Fenced): boolean =>
      // Routers answer a `HEAD` with the handler of the `GET`.
      (other.method === method || (other.method === 'get' && method === 'head')) &&
      other.template.length === routed.length &&
      [routed, bare].some((texts) => other.template.every((segment, at) => fits(segment, texts[at] as string))) &&
      (routed.length !== template.length || isPreferred(other.template, template)) &&
      isBetterGuarded(other.guards, guards);
    if (this.#fenced.some(isReached))
      throw new ToolError('Invalid arguments: with these values, the path is that of another operation');
  }
}

/** Some servers ignore a path's case, and its empty segments. */
function segmentsOf(path: string): string[] {
  return path.toLowerCase().split('/').filter(Boolean);
}

function templateOf(path: string): Segment[] {
  return segmentsOf(path.replace(/[?#].*/s, '')).map((segment) => segment.split(/\{[^{}]+\}/).map(decoded));
}

function fits([first = '', ...rest]: Segment, text: string): boolean {
  const last = rest.pop();
  if (last === undefined) return text === first;
  let end = first.length;
  for (const between of rest) {
    const at = text.indexOf(between, end + 1);
    if (at < 0) return false;
    end = at + between.length;
  }
  return text.startsWith(first) && text.endsWith(last) && text.length - last.length > end;
}

/** Of two templates that fit a path, a router prefers the one with more text where they first differ. */
function isPreferred(other: readonly Segment[], own: readonly Segment[]): boolean {
  const more = own.map((segment, at) => (other[at] ?? []).join('').length - segment.join('').length);
  return (more.find(Boolean) ?? 0) > 0;
}

function isBetterGuarded(other: Guards | undefined, { scopes = [], fixed = {}, names }: Guards): boolean {
  return (
    !other ||
    (other.scopes ?? []).some((scope) => !scopes.includes(scope)) ||
    Object.entries(other.fixed ?? {}).some(
      ([name, value]) =>
        !Object.hasOwn(fixed, name) ||
        (other.names.has(name) && textOf(value) !== textOf(names.has(name) ? fixed[name] : undefined)),
    )
  );
}
