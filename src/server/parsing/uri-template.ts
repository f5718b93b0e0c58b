import { invalidParams } from '../../protocol/errors.js';
import { quote } from '../../protocol/json.js';
import { hasShape, hasTextOf } from './uri-reach.js';
import { canonicalUri } from './uri-spelling.js';
import { type Part, parseTemplate, type Slot } from './uri-template-parts.js';

export type Variables = Record<string, string | string[]>;

/** The work that a URI may cause beyond its own length, before no further template is tried. */
const spareSteps = 5_000;

/** A URI on its way through a list of templates. */
export class UriLookup {
  readonly uri: string;
  readonly canonical: string;
  /** What the templates that nearly fitted have cost so far. */
  steps = 0;

  constructor(uri: string) {
    this.uri = uri;
    this.canonical = canonicalUri(uri);
  }
}

/** Matches URIs against an RFC 6570 template, in time linear in the URI's length. */
export class UriTemplate {
  readonly names: readonly string[];
  readonly #parts: readonly Part[];
  /** The parts with their literal text in canonical spelling. Unlike in `#parts`, `{+path}` may be empty here. */
  readonly #canonical: readonly Part[];
  readonly #isCanonical: boolean;

  constructor(template: string) {
    const parts = parseTemplate(template);
    this.#parts = parts.map((part) =>
      typeof part === 'object' && part.mayBeEmpty ? { ...part, mayBeEmpty: false } : part,
    );
    this.#canonical = parts.map((part, index) =>
      typeof part !== 'string' ? part : index === 0 ? canonicalUri(part) : canonicalUri(`/${part}`).slice(1),
    );
    this.#isCanonical = this.#canonical.every((part, index) => part === this.#parts[index]);
    this.names = this.#parts.flatMap((part) =>
      typeof part === 'string' ? [] : part.variables.map(({ name }) => name),
    );
    const repeated = this.names.find((name, index) => this.names.indexOf(name) < index);
    if (repeated) throw new TypeError(`the variable "${repeated}" appears twice`);
  }

  /**
   * The decoded variables, or `undefined` if the URI does not fit in any spelling. Throws on a value that is unsafe
   * to use. The URI is first taken as it is written, where an escape keeps a character from ending a value.
   */
  match(lookup: UriLookup): Variables | undefined {
    const { uri, canonical } = lookup;
    const isSpeltAlike = this.#isCanonical && canonical === uri;
    return (
      variablesIn(this.#parts, uri, lookup) ??
      (isSpeltAlike ? undefined : variablesIn(this.#canonical, canonical, lookup))
    );
  }
}

function variablesIn(parts: readonly Part[], uri: string, lookup: UriLookup): Variables | undefined {
  if (!hasTextOf(parts, uri)) return undefined;
  if (lookup.steps > uri.length + spareSteps) throw invalidParams('The URI nearly fits too many templates');
  if (!hasShape(parts, uri, lookup)) return undefined;
  lookup.steps += uri.length;
  const fits = fitsFrom(parts, uri);
  const found = new Map<string, string | string[]>();
  let position = 0;
  for (const [index, part] of parts.entries()) {
    if (typeof part === 'string') {
      position += part.length;
      continue;
    }
    const end = endOf(part, parts[index + 1], uri, position, fits[index + 1] as Uint8Array);
    const isPresent = end > position || part.mayBeEmpty;
    if (isPresent && !capture(part, uri.slice(position + part.prefix.length, end), found)) return undefined;
    position = end;
  }
  const decoded = [...found].map(([name, raw]) => {
    const decode = (value: string): string => decodeSafely(value, name, lookup.uri);
    return [name, Array.isArray(raw) ? raw.map(decode) : decode(raw)];
  });
  return Object.fromEntries(decoded);
}

/** `fits[part][position]` says whether the parts from that one on match the URI from there to its end. */
function fitsFrom(parts: readonly Part[], uri: string): Uint8Array[] {
  let next = new Uint8Array(uri.length + 1);
  next[uri.length] = 1;
  const fits = [next];
  for (const part of parts.toReversed()) {
    const here = new Uint8Array(uri.length + 1);
    // Whether a value of one or more characters, starting one place further on, can end where the rest fits.
    let valueFitsAfter = false;
    for (let at = uri.length; at >= 0; at--) {
      if (typeof part === 'string') {
        here[at] = Number(next[at + part.length] === 1 && uri.startsWith(part, at));
        continue;
      }
      const character = uri.charAt(at);
      const valueFits: boolean =
        at < uri.length && !part.stops.includes(character) && (next[at + 1] === 1 || valueFitsAfter);
      const fitsWithout = Boolean(part.prefix || part.mayBeEmpty) && next[at] === 1;
      here[at] = Number(fitsWithout || (part.prefix ? character === part.prefix && valueFitsAfter : valueFits));
      valueFitsAfter = valueFits;
    }
    fits.unshift(here);
    next = here;
  }
  return fits;
}

/** Where a slot's text ends: as late as possible, but before the prefix of a following optional slot, if that fits. */
function endOf(slot: Slot, following: Part | undefined, uri: string, start: number, restFits: Uint8Array): number {
  if (!uri.startsWith(slot.prefix, start)) return start;
  const opener = typeof following === 'object' ? following.prefix : undefined;
  let longest = start;
  let beforeOpener: number | undefined;
  for (let at = start + slot.prefix.length; at < uri.length && !slot.stops.includes(uri.charAt(at)); at++) {
    if (!restFits[at + 1]) continue;
    longest = at + 1;
    if (uri[longest] === opener) beforeOpener = longest;
  }
  return beforeOpener ?? longest;
}

/** Shares a slot's text out among its variables. False if it holds something that the template does not. */
function capture({ variables, separator, named }: Slot, text: string, found: Map<string, string | string[]>): boolean {
  const pairs = named ? text.split(separator).map(splitPair) : [[variables[0]?.name, text] as const];
  for (const [name, value] of pairs) {
    const variable = variables.find((candidate) => candidate.name === name);
    if (!variable) return false;
    const earlier = found.get(variable.name);
    if (!variable.exploded) {
      if (earlier !== undefined || isLongerThan(value, variable.maxLength)) return false;
      found.set(variable.name, value);
    } else if (Array.isArray(earlier)) {
      earlier.push(value);
    } else {
      found.set(variable.name, named ? [value] : value.split(separator));
    }
  }
  return true;
}

/** Counts characters as they will be once decoded: the continuation bytes of UTF-8 add none. */
function isLongerThan(raw: string, characters: number): boolean {
  return raw.length > characters && [...raw.replace(/%[89ab]./gi, '').replace(/%../g, '%')].length > characters;
}

function splitPair(pair: string): readonly [name: string, value: string] {
  const equals = pair.indexOf('=');
  return equals < 0 ? [pair, ''] : [pair.slice(0, equals), pair.slice(equals + 1)];
}

function decodeSafely(raw: string, name: string, uri: string): string {
  const refuse = (fault: string): Error => invalidParams(`In ${quote(uri)}, "${name}" ${fault}`, { uri });
  let value: string;
  try {
    value = decodeURIComponent(raw);
  } catch {
    throw refuse('has a malformed percent-escape');
  }
  if (value.includes('\0') || /(^|[/\\])\.\.($|[/\\])/.test(value)) throw refuse('holds a ".." segment or NUL');
  return value;
}
