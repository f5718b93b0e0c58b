import { isContainer } from '../json.js';
import { follow } from '../pointer.js';
import { type Issue, mostIssues } from '../validator.js';
import { inWords, issuePath } from '../wording.js';
import type { LibraryIssue } from './standard.js';

export function keysOf({ path = [] }: LibraryIssue): PropertyKey[] {
  return Array.from(path, (step) => (typeof step === 'object' ? step.key : step));
}

/** The first of a library's issues. ArkType's list is a subclass, which `slice` would try to construct. */
export function firstOf(issues: readonly LibraryIssue[]): LibraryIssue[] {
  return Array.from({ length: Math.min(issues.length, mostIssues) }, (_, at) => issues[at] as LibraryIssue);
}

/** Whether a message leaves out what was expected, as those of unions do, and all of zod/mini's. */
export function isVague({ message }: LibraryIssue): boolean {
  return /^(Invalid( input)?|Required)$|^Invalid (type: Expected .*\b(Object|Array)\b.* but|key: .* received undefined$)/.test(
    message,
  );
}

/** An issue in the library's own words, with the received value added if the message does not give it. */
export function issueFrom(issue: LibraryIssue, root: unknown): Issue {
  const keys = keysOf(issue);
  const value = follow(root, keys);
  // zod's message is about the invalid `Date` that coercion made, not about the value that was sent.
  if (/expected date, received Date$/.test(issue.message)) {
    const wanted = 'a date-time such as "2030-01-31T12:00:00Z"';
    const message = value === undefined ? `is required (${wanted})` : `must be ${wanted}, not ${inWords(value)}`;
    return { path: issuePath(keys), message };
  }
  const { message } = issue;
  const isTold = isContainer(value)
    ? !Array.isArray(value) || /received|\(was |, not /.test(message)
    : value === undefined ||
      /\(was |, not /.test(message) ||
      message.endsWith(`received ${JSON.stringify(String(value))}`) ||
      message.endsWith(`received ${String(value)}`);
  return { path: issuePath(keys), message: isTold ? message : `${message} (got ${inWords(value)})` };
}
