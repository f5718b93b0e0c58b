import { isRecord, own } from '../json.js';
import type { Part } from '../link.js';
import { type Issue, mostIssues } from '../validator.js';
import { issuePath } from '../wording.js';
import type { Checker } from './checker.js';
import {
  alternativesOf,
  brokenWording,
  memberWording,
  mustBe,
  notAllowed,
  noted,
  oneOf,
  type Wording,
} from './messages.js';
import type { Evaluated, Key, Report } from './rule.js';
import { admitsKind, conjunctsOf, declarationsOf, type Union } from './unions.js';

export interface Fault {
  readonly keys: readonly Key[];
  readonly wording: Wording;
}

/** What it costs to put a fault into words, beside the size of the object that it is about. */
const stepsPerFault = 1_000;

/** The first faults of a value that does not fit. Call it within `checker.run`, after the verdict. */
function faultsOf(checker: Checker, value: unknown): Fault[] {
  const collector = new Collector(checker);
  try {
    collector.misfit(checker.linked.root, value);
  } catch (error) {
    // The verdict stands, even if there is no work left to explain it.
    if (!(error instanceof RangeError)) throw error;
  }
  return collector.faults.length > 0 ? collector.faults : [{ keys: [], wording: [notAllowed] }];
}

/** Enters only the parts that are known to fail, so each visit finds a fault and their number bounds the work. */
class Collector implements Report {
  readonly faults: Fault[] = [];
  readonly #keys: Key[] = [];
  readonly #checker: Checker;

  constructor(checker: Checker) {
    this.#checker = checker;
  }

  broken(part: Part, keyword: keyof Part, value: unknown): boolean {
    return this.#add(brokenWording(part, keyword, value), value);
  }

  member(part: Part, keyword: keyof Part, key: Key): boolean {
    return this.#add(memberWording(part, keyword, key), undefined, key);
  }

  misfit(part: Part, value: unknown, key?: Key, evaluated?: Evaluated): boolean {
    if (key !== undefined) this.#keys.push(key);
    const hasRoom = this.#checker.testOf(part)(value, evaluated, this);
    if (key !== undefined) this.#keys.pop();
    return hasRoom;
  }

  /** Reports the faults of the alternative that was meant, if that is clear. Otherwise it lists the alternatives. */
  unmatched(union: Union, value: unknown, evaluated?: Evaluated): boolean {
    const { options, tag } = union;
    this.#checker.work.spend(options.length);
    const object = isRecord(value) ? value : undefined;
    const possible = (object && union.taggedAs(object)) ?? union.candidatesFor(value);
    const candidates = options.length === 1 ? options : possible.filter((option) => admitsKind(option, value));
    const likely = object && candidates.length > 1 ? this.#closest(candidates, object) : candidates[0];
    if (object && tag !== undefined && !likely) {
      const [given, expected] = [own(object, tag), oneOf(union.tagValues)];
      if (given === undefined) return this.#add(noted('is required', expected), given, tag);
      if (candidates.length === 0) return this.#add(mustBe(expected, given), given, tag);
    }
    const start = this.faults.length;
    if (likely && !this.misfit(likely, value, undefined, evaluated)) return false;
    // A fault that lies deeper than a member shows that the guess was right.
    const isClear =
      candidates.length === 1 || this.faults.slice(start).some(({ keys }) => keys.length > this.#keys.length + 1);
    return isClear || this.#add(mustBe(alternativesOf(options), value), value);
  }

  /** The alternative that declares more of the value's members than any other. */
  #closest(candidates: readonly Part[], value: object): Part | undefined {
    const keys = Object.keys(value);
    const ranked = candidates.map((option) => {
      this.#checker.work.spend(4 * keys.length * conjunctsOf(option).length);
      return { option, count: keys.filter((key) => declarationsOf(option, key).length > 0).length };
    });
    const [first, second] = ranked.sort((one, other) => other.count - one.count);
    return first && first.count > (second?.count ?? 0) ? first.option : undefined;
  }

  #add(wording: Wording, value: unknown, key?: Key): boolean {
    this.faults.push({ keys: key === undefined ? [...this.#keys] : [...this.#keys, key], wording });
    this.#checker.work.spend(stepsPerFault + (isRecord(value) ? 10 * Object.keys(value).length : 0));
    return this.faults.length < mostIssues;
  }
}

/** Runs the plain test first, since it stops early and builds nothing. Faults are collected only if that fails. */
export function faultFinder(checker: Checker): (value: unknown) => Fault[] {
  const test = checker.testOf(checker.linked.root);
  const find = (value: unknown): Fault[] => (test(value) ? [] : faultsOf(checker, value));
  return (value) => checker.run(value, find);
}

export function issuesOf(faults: readonly Fault[], isBrief = false): Issue[] {
  if (faults.length === 0) return [];
  const issues = faults.map(({ keys, wording: [brief, full = brief] }) => ({
    path: issuePath(keys),
    message: isBrief ? brief : full,
  }));
  return [...new Map(issues.map((issue) => [`${issue.path} ${issue.message}`, issue])).values()];
}
