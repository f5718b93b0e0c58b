import { isPromise, lazy, lazyModule, whenReady } from '../../loading/lazy.js';
import { copyPlain, isContainer, type JsonRecord } from '../json.js';
import { callOf } from '../library/call.js';
import { type Describer, describe } from '../library/describe.js';
import { publishable } from '../library/publish.js';
import type { LibraryResult, LibrarySchema, Side } from '../library/standard.js';
import { follow } from '../pointer.js';
import type { Parsed, Parser } from './parser.js';

export const loadDiagnosis = /* @__PURE__ */ lazyModule(() => import('../library/diagnose.js'));

/** A value with up to this many parts is not screened, since it cannot have enough faults to exhaust memory. */
const smallValue = 2_000;

export function libraryParser(schema: LibrarySchema, side: Side, toJsonSchema?: Describer): Parser {
  const description = describe(schema, side, toJsonSchema);
  const hasDates = JSON.stringify(description.json).includes('"date-time"');
  const json = publishable(description);
  const call = callOf(schema);
  const diagnosis = lazy(() =>
    whenReady(loadDiagnosis(), ({ Diagnosis }) => new Diagnosis(schema, call, json, side === 'input')),
  );

  function conclude(result: LibraryResult, value: unknown): Parsed | Promise<Parsed> {
    if (!result.issues) return hasDates ? concludeWithDates(result.value, value) : result;
    return whenReady(diagnosis(), (ready) => ({ issues: ready.explain(result.issues, value) }));
  }

  function concludeWithDates(parsed: unknown, given: unknown): Parsed | Promise<Parsed> {
    if (side === 'output') return { value: withDatesAsText(parsed) };
    if (!hasMadeUpDate(parsed, given)) return { value: parsed };
    return whenReady(diagnosis(), (ready): Parsed => {
      const issues = ready.issuesAt(given, (keys) => hasMadeUpDate(follow(parsed, keys), follow(given, keys)));
      return issues.length > 0 ? { issues } : { value: parsed };
    });
  }

  async function parseScreened(value: unknown): Promise<Parsed> {
    const ready = await diagnosis();
    const issues = await ready.screen(value);
    return issues ? { issues } : conclude(await ready.parseLarge(value), value);
  }

  // A generated server's schemas already use our checker, so they need no screening.
  const screens = side === 'input' && description.vendor !== 'tenon';
  return {
    json,
    parse(value) {
      if (screens && roomAfter(value, smallValue) < 0) return parseScreened(value);
      const result = call(side === 'input' ? copyPlain(value) : value);
      return isPromise(result) ? result.then((ready) => conclude(ready, value)) : conclude(result, value);
    },
  };
}

/** What is left of `room` after the parts of `value`. It is negative too if there is an integer that may be rounded. */
function roomAfter(value: unknown, room: number): number {
  if (!isContainer(value))
    return typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER ? -1 : room - 1;
  let left = room - 1;
  if (Array.isArray(value)) {
    for (let at = 0; at < value.length && left >= 0; at++) left = roomAfter(value[at], left);
  } else {
    for (const key in value) if (left >= 0) left = roomAfter(value[key], left - (key.length >> 3));
  }
  return left;
}

/** Whether a value that is not a time was coerced to a `Date`. `z.coerce.date()` turns `null` and `false` into 1970. */
function hasMadeUpDate(parsed: unknown, given: unknown): boolean {
  if (parsed instanceof Date) return given === null || typeof given === 'boolean' || Array.isArray(given);
  if (!isContainer(parsed) || !isContainer(given)) return false;
  return Object.keys(given).some((key) => hasMadeUpDate(parsed[key], given[key]));
}

/** The value as it will travel, so that a caller in this process gets what its types say. */
function withDatesAsText(value: unknown): unknown {
  const text = JSON.stringify([value], function (this: JsonRecord, key, written) {
    if (this[key] instanceof Date && !/^\d{4}-/.test(written))
      throw new RangeError(`"${key}" is a Date outside the years 0 to 9999, which a date-time cannot express`);
    return written;
  });
  return value === undefined ? value : JSON.parse(text)[0];
}
