import { canonicalJson, isRecord, type JsonRecord } from '../json-schema/json.js';
import { isMultiple, lengthOf } from '../json-schema/measures.js';
import { toPointer } from '../json-schema/pointer.js';
import type { Check, CheckError } from './table.js';

/** Checks may refer to each other, so one is fetched only when it is run. */
type Later = () => Check;
type Fault = readonly CheckError[] | undefined;

function checkOf(faultOf: (value: unknown) => Fault): Check {
  const check = (value: unknown): value is unknown => {
    check.errors = faultOf(value) ?? null;
    return check.errors === null;
  };
  check.errors = null as readonly CheckError[] | null;
  return check;
}

const says = (detail: string): Fault => [{ instancePath: '', keyword: 'rule', detail }];
const missing = (detail: string): Fault => [{ instancePath: '', keyword: 'required', detail }];
const has = (object: JsonRecord, key: string): boolean => Object.hasOwn(object, key) && object[key] !== undefined;
const keysOf = (object: JsonRecord): string[] => Object.keys(object).filter((key) => object[key] !== undefined);
const isString = (value: unknown): value is string => typeof value === 'string';
const isNumber = (value: unknown): value is number => typeof value === 'number';

/** A check for values of one type. Other types pass, as they do for a JSON Schema keyword. */
const about = <Value>(is: (value: unknown) => value is Value, faultOf: (value: Value) => Fault): Check =>
  checkOf((value) => (is(value) ? faultOf(value) : undefined));

const rule = <Value>(is: (value: unknown) => value is Value, holds: (value: Value) => boolean, must: string): Check =>
  about(is, (value) => (holds(value) ? undefined : says(`must ${must}`)));

function faultIn(later: Later, value: unknown, path = ''): Fault {
  const check = later();
  if (check(value)) return undefined;
  return (check.errors ?? []).map((error) => ({ ...error, instancePath: path + error.instancePath }));
}

function firstFault<Item>(items: Iterable<Item>, faultOf: (item: Item) => Fault): Fault {
  for (const item of items) {
    const fault = faultOf(item);
    if (fault) return fault;
  }
  return undefined;
}

/** For generated code: makes the check of each JSON Schema keyword that is not compiled inline. */
export const keywordChecks = {
  exclusiveMinimum: (limit: number): Check => rule(isNumber, (value) => value > limit, `be more than ${limit}`),
  exclusiveMaximum: (limit: number): Check => rule(isNumber, (value) => value < limit, `be less than ${limit}`),
  multipleOf: (step: number): Check => rule(isNumber, (value) => isMultiple(value, step), `be a multiple of ${step}`),
  minLength: (limit: number): Check =>
    rule(isString, (text) => lengthOf(text) >= limit, `have ${limit} or more characters`),
  maxLength: (limit: number): Check =>
    rule(isString, (text) => text.length <= limit || lengthOf(text) <= limit, `have ${limit} or fewer characters`),
  minProperties: (limit: number): Check =>
    rule(isRecord, (object) => keysOf(object).length >= limit, `have ${limit} or more members`),
  maxProperties: (limit: number): Check =>
    rule(isRecord, (object) => keysOf(object).length <= limit, `have ${limit} or fewer members`),
  uniqueItems: (): Check =>
    rule(Array.isArray, (items) => new Set(items.map(canonicalJson)).size === items.length, 'not repeat an item'),

  pattern(source: string): Check {
    const pattern = new RegExp(source, 'u');
    return rule(isString, (text) => pattern.test(text), `match ${source}`);
  },

  enum(json: string): Check {
    const values: unknown[] = JSON.parse(json);
    const allowed = new Set(values.map(canonicalJson));
    return checkOf((value) => (allowed.has(canonicalJson(value)) ? undefined : says(`must be one of ${json}`)));
  },

  not: (check: Later): Check => checkOf((value) => (check()(value) ? says('is not allowed') : undefined)),

  atMostOne: (...options: Later[]): Check =>
    checkOf((value) =>
      options.filter((option) => option()(value)).length > 1 ? says('must fit only one alternative') : undefined,
    ),

  conditional: (test: Later, then: Later, otherwise: Later): Check =>
    checkOf((value) => faultIn(test()(value) ? then : otherwise, value)),

  tuple: (rest: Later, ...first: Later[]): Check =>
    about(Array.isArray, (items) => firstFault(items.keys(), (at) => faultIn(first[at] ?? rest, items[at], `/${at}`))),

  contains: (check: Later, least: number, most: number | null): Check =>
    about(Array.isArray, (items) => {
      const { length } = items.filter((item) => check()(item));
      if (length < least) return says(`must have ${least} or more matching items`);
      return most !== null && length > most ? says(`must have ${most} or fewer matching items`) : undefined;
    }),

  /** A member whose name every object inherits, such as `constructor`. */
  ownMember: (key: string, required: boolean, check: Later): Check =>
    about(isRecord, (object) => {
      if (has(object, key)) return faultIn(check, object[key], toPointer([key]));
      return required ? missing(key) : undefined;
    }),

  dependent: (key: string, check: Later): Check =>
    about(isRecord, (object) => (has(object, key) ? faultIn(check, object) : undefined)),

  propertyNames: (check: Later): Check =>
    about(isRecord, (object) =>
      firstFault(keysOf(object), (key) =>
        check()(key) ? undefined : [{ instancePath: toPointer([key]), keyword: 'forbidden' }],
      ),
    ),

  matchingMembers(source: string, check: Later): Check {
    const pattern = new RegExp(source, 'u');
    return about(isRecord, (object) =>
      firstFault(keysOf(object), (key) =>
        pattern.test(key) ? faultIn(check, object[key], toPointer([key])) : undefined,
      ),
    );
  },

  otherMembers(names: readonly string[], sources: readonly string[], check: Later): Check {
    const [known, patterns] = [new Set(names), sources.map((source) => new RegExp(source, 'u'))];
    const isOther = (key: string): boolean => !known.has(key) && !patterns.some((pattern) => pattern.test(key));
    return about(isRecord, (object) =>
      firstFault(keysOf(object).filter(isOther), (key) => faultIn(check, object[key], toPointer([key]))),
    );
  },
};
