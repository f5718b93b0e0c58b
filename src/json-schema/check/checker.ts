import type { Linked, Part } from '../link.js';
import { arrayRules } from './array-rules.js';
import { addAll, combiningRules, withUnevaluated } from './combining-rules.js';
import { Equality } from './equality.js';
import { kindOf, kindsIn } from './kinds.js';
import { objectRules } from './object-rules.js';
import type { Compiler, Evaluated, Test } from './rule.js';
import { scalarRules } from './scalar-rules.js';
import { Union } from './unions.js';
import { Work } from './work.js';

export interface CheckerOptions {
  /** Refuses an `integer` beyond 2^53, which parsing may have rounded. */
  readonly exactIntegers?: boolean | undefined;
  /** The schema came from a peer, so checking it gets a lower limit on work. */
  readonly isPeers?: boolean | undefined;
}

/** What it costs to index one alternative of a union. */
const stepsPerOption = 40;

/** Compiles the parts of one schema into closures, each when it is first needed. */
export class Checker implements Compiler {
  readonly work: Work;
  readonly equality: Equality;
  readonly linked: Linked;
  readonly #exactIntegers: boolean | undefined;
  readonly #tests = new Map<Part, Test>();
  readonly #unions = new Map<readonly Part[], Union>();

  constructor(linked: Linked, { exactIntegers, isPeers = false }: CheckerOptions) {
    this.linked = linked;
    this.work = new Work(linked.parts.size, isPeers);
    this.equality = new Equality(this.work);
    this.#exactIntegers = exactIntegers;
  }

  /** Calls `task` with an allowance of work that suits `value`. Tests may be called only from within one. */
  run<Result>(value: unknown, task: (value: unknown) => Result): Result {
    this.work.begin(value);
    try {
      return task(value);
    } finally {
      this.work.end();
    }
  }

  testOf(part: Part): Test {
    let test = this.#tests.get(part);
    if (test) return test;
    test = withUnevaluated(this.#compile(part), part, this);
    if (this.linked.targets.has(part)) test = this.#remembering(test);
    this.#tests.set(part, test);
    return test;
  }

  unionOf(options: readonly Part[]): Union {
    let union = this.#unions.get(options);
    if (union) return union;
    this.work.spend(stepsPerOption * options.length);
    union = new Union(options);
    this.#unions.set(options, union);
    return union;
  }

  #compile(part: Part): Test {
    const { work } = this;
    const admitted = kindsIn(part.type, this.#exactIntegers);
    const rules = [
      ...scalarRules(part, this),
      ...objectRules(part, this),
      ...arrayRules(part, this, this.linked.parts.get(part)?.dialect === 2020),
      ...combiningRules(part, this),
    ].filter((rule) => rule !== undefined);
    const steps = 1 + rules.length;
    return (value, evaluated, report) => {
      work.spend(steps);
      const kind = kindOf(value);
      if ((kind & admitted) === 0) return !!report?.broken(part, 'type', value);
      for (const rule of rules) if (kind & rule[0] && !rule[1](value as never, evaluated, report)) return false;
      return true;
    };
  }

  /** Caches the verdicts of a reference's target. Only through references can a part check one value many times. */
  #remembering(test: Test): Test {
    const { work } = this;
    const verdicts = new Map<unknown, boolean | Evaluated>();
    return (value, evaluated, report) => {
      if (report) return test(value, evaluated, report);
      let verdict = verdicts.size > 0 ? verdicts.get(value) : undefined;
      if (verdict === undefined || (evaluated && verdict === true)) {
        const mark = work.spent;
        const own = evaluated && new Set<string | number>();
        verdict = test(value, own) && (own ?? true);
        work.remember(verdicts, value, verdict, mark);
      } else {
        work.spend(1);
      }
      if (evaluated && typeof verdict === 'object') addAll(evaluated, verdict, work);
      return verdict !== false;
    };
  }
}
