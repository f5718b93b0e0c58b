import { Checker } from '../check/checker.js';
import { type Fault, faultFinder, issuesOf } from '../check/faults.js';
import { copyPlain, isContainer, type JsonRecord } from '../json.js';
import { link } from '../link.js';
import { type Issue, mostIssues } from '../validator.js';
import { issuePath, tooLarge } from '../wording.js';
import type { LibraryCall } from './call.js';
import { firstOf, issueFrom, isVague, keysOf } from './issues.js';
import type { LibraryIssue, LibraryResult, LibrarySchema } from './standard.js';
import { isZod, partsOf, type Zod } from './zod.js';
import { stoppingEarly } from './zod-steps.js';

/** How much of a value a sample keeps, apart from the paths that lead to faults. */
const keptParts = 2_000;
const keptMembers = 64;
const keptItems = 4;

const startsWith = (keys: readonly PropertyKey[], prefix: readonly PropertyKey[]): boolean =>
  prefix.every((key, at) => at < keys.length && String(key) === String(keys[at]));

/**
 * Uses a library's published JSON Schema to clarify the library's vague issues, and to screen large values before the
 * library parses them.
 */
export class Diagnosis {
  readonly #schema: LibrarySchema;
  readonly #call: LibraryCall;
  readonly #json: JsonRecord;
  readonly #isInput: boolean;
  #find: ((value: unknown) => Fault[]) | undefined;
  #stopsAtChecks = false;

  constructor(schema: LibrarySchema, call: LibraryCall, json: JsonRecord, isInput: boolean) {
    this.#schema = schema;
    this.#call = call;
    this.#json = json;
    this.#isInput = isInput;
  }

  /** The library's issues, with each vague one replaced by the JSON Schema's faults at or below its path. */
  explain(issues: readonly LibraryIssue[], value: unknown, found?: readonly Fault[]): Issue[] {
    const first = firstOf(issues);
    const faults = found ?? (first.some(isVague) ? this.#faultsIn(value) : []);
    return first
      .flatMap((issue) => {
        const keys = keysOf(issue);
        const within = isVague(issue) ? faults.filter((fault) => startsWith(fault.keys, keys)) : [];
        return within.length > 0 ? issuesOf(within) : issueFrom(issue, value);
      })
      .slice(0, mostIssues);
  }

  /**
   * Gives the issues of a value that should not reach the library, which would accept a rounded integer, or build an
   * issue for each of a million faults. The library may coerce what the JSON Schema refuses, so in the second case it
   * must confirm the faults on a small sample. Gives `undefined` if the library should parse the value.
   */
  async screen(value: unknown): Promise<Issue[] | undefined> {
    const faults = this.#faultsIn(value);
    const inexact = faults.filter(({ wording }) => wording[0] === tooLarge);
    if (inexact.length > 0) return issuesOf(inexact);
    if (faults.length < mostIssues) return undefined;

    const places = new Set(faults.map(({ keys }) => issuePath(keys)));
    const sample = sampleOf(value, faults);
    // A refinement may well throw on a value that has been cut short.
    const { issues = [] } = await (async () => this.#call(copyPlain(sample)))().catch(() => ({ issues: [] }));
    const isFaithful = this.#faultsIn(sample).every(({ keys }) => places.has(issuePath(keys)));
    const confirmed = firstOf(issues).filter((issue) => {
      const keys = keysOf(issue);
      if (places.has(issuePath(keys))) return true;
      const isAbove = isVague(issue) || ('code' in issue && issue.code === 'unrecognized_keys');
      return isFaithful && isAbove && faults.some((fault) => startsWith(fault.keys, keys));
    });
    return confirmed.length > 0 ? this.explain(confirmed, value, faults) : undefined;
  }

  /** Has the library parse a value that has been screened, and stop at the first fault if it can. */
  parseLarge(value: unknown): LibraryResult | Promise<LibraryResult> {
    if (!this.#stopsAtChecks && isZod(this.#schema)) stopAtChecks(this.#schema);
    this.#stopsAtChecks = true;
    return this.#call(copyPlain(value), stoppingEarly);
  }

  /** The JSON Schema's issues at the suspect paths of a value that the library has accepted. */
  issuesAt(value: unknown, isSuspect: (keys: Fault['keys']) => boolean): Issue[] {
    return issuesOf(this.#faultsIn(value).filter(({ keys }) => isSuspect(keys)));
  }

  #faultsIn(value: unknown): Fault[] {
    try {
      this.#find ??= faultFinder(new Checker(link(this.#json), { exactIntegers: this.#isInput }));
      return this.#find(value);
    } catch {
      // If the JSON Schema cannot be used, only the library's own issues are reported.
      return [];
    }
  }
}

/** Makes a failed check end a parse that has `stoppingEarly`. zod's `abortEarly` alone stops only at a wrong type. */
function stopAtChecks(schema: Zod): void {
  for (const { _zod: part } of partsOf(schema)) {
    const run = part.run?.bind(part);
    if (!run || !(part.def.check ?? part.def.checks)) continue;
    part.run = (payload, parse) => {
      const result = run(payload, parse) as { issues?: { continue?: unknown }[] };
      if (Object(parse).stopsAtAnyFault) for (const issue of result.issues ?? []) issue.continue = undefined;
      return result;
    };
  }
}

/** A small copy of `root` in which each of these faults is still in its place. */
function sampleOf(root: unknown, faults: readonly Fault[]): unknown {
  let room = keptParts;
  function cut(value: unknown, paths: readonly Fault['keys'][], depth: number): unknown {
    if (!isContainer(value)) return value;
    const leading = paths.filter((keys) => keys.length > depth);
    const next = new Set(leading.map((keys) => keys[depth]));
    const inner = (key: string | number): unknown =>
      cut(value[key], next.has(key) ? leading.filter((keys) => keys[depth] === key) : [], depth + 1);
    const hasRoom = (at: number, most: number): boolean => at < most && (room-- > 0 || paths.length > 0);
    if (!Array.isArray(value)) {
      const keys = Object.keys(value).filter((key, at) => next.has(key) || hasRoom(at, keptMembers));
      return Object.fromEntries(keys.map((key) => [key, inner(key)]));
    }
    // Faults are found in order, so the other items before the last of them are valid.
    const last = Math.max(-1, ...(next as Set<number>));
    const items = value.slice(0, last + 1).map((item, at) => (next.has(at) ? inner(at) : item));
    while (items.length < value.length && hasRoom(items.length, keptItems)) items.push(inner(items.length));
    return items;
  }
  return cut(
    root,
    faults.map(({ keys }) => keys),
    0,
  );
}
