import { shorten } from '../json-schema/json.js';
import { toPointer } from '../json-schema/pointer.js';
import { type Issue, mostIssues } from '../json-schema/validator.js';
import type { Check, CheckError } from './table.js';

export { isRecord } from '../json-schema/json.js';
export { shapeCheck } from './shape-check.js';
export type { Issue };

/** A value that is valid, with its type, or what is wrong with it. */
export type Validation<Value> =
  { readonly ok: true; readonly value: Value } | { readonly ok: false; readonly issues: Issue[] };

/** Checks a value against one type of the protocol. */
export type Validator<Value> = (value: unknown) => Validation<Value>;

const maxIssues = 10;
const maxTextLength = 200;

/** Turns a check into a function that returns the value, neither copied nor changed, or what is wrong with it. */
export function validator<Value>(check: Check<Value>): Validator<Value> {
  return (value) => (check(value) ? { ok: true, value } : { ok: false, issues: issuesOf(check) });
}

/**
 * Why `check` has just failed; call it before the check runs again. A check stops at its first fault, so this is one
 * issue. Where a union has no tag, it is that of the alternative that came closest.
 */
export function issuesOf(check: Check): Issue[] {
  const errors = check.errors ?? [];
  const best = Math.max(...errors.map(closeness));
  const closest = errors.filter((error) => closeness(error) === best);
  const [first] = closest;
  if (!first) return [];
  const { instancePath, keyword, detail } = first;
  if (keyword === 'required') return [{ path: instancePath + toPointer([`${detail}`]), message: 'is required' }];
  const alike = closest.filter((error) => error.instancePath === instancePath && error.keyword === keyword);
  return [{ path: instancePath, message: wording(keyword, [...new Set(alike.flatMap((error) => error.detail))]) }];
}

/** Issues as one line, `path: message; …`. Paths hold a peer's text, so it is cut short and has no control characters. */
export function describeIssues(issues: readonly Issue[]): string {
  const parts = issues
    .slice(0, maxIssues)
    .map(({ path, message }) => (path === '' ? printable(message) : `${printable(path)}: ${printable(message)}`));
  if (issues.length > maxIssues)
    parts.push(`and ${issues.length < mostIssues ? issues.length - maxIssues : 'many'} more`);
  return parts.join('; ');
}

/**
 * Ranks a union's errors by depth, to find the alternative that came closest. A missing or forbidden member ranks above
 * a parent of the wrong type, and below a member with a wrong value.
 */
function closeness({ instancePath, keyword }: CheckError): number {
  const depth = instancePath.split('/').length * 4;
  return depth + (keyword === 'required' ? 2 : keyword === 'type' ? 0 : keyword === 'forbidden' ? -3 : 1);
}

function wording(keyword: string, details: unknown[]): string {
  switch (keyword) {
    case 'type':
      return `must be ${details.join(' or ')}`;
    case 'enum':
      return `must be ${details.length > 1 ? 'one of ' : ''}${details.map((value) => JSON.stringify(value)).join(', ')}`;
    case 'minimum':
      return `must be at least ${details[0]}`;
    case 'maximum':
      return `must be at most ${details[0]}`;
    case 'minItems':
      return `must have ${details[0]} or more items`;
    case 'maxItems':
      return `must have ${details[0]} or fewer items`;
    case 'rule':
      return `${details[0]}`;
    default:
      return 'is not allowed';
  }
}

/** Joiners stay, as Persian words and emoji are spelt with them. */
function printable(text: string): string {
  return shorten(text, maxTextLength).replace(/(?!\p{Join_C})[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu, '\uFFFD');
}
