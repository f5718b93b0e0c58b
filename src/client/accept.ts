import { type Issue, issuesOf } from '../protocol/issues.js';
import { isRecord } from '../protocol/json.js';
import { withEmpties } from '../protocol/revisions/empties.js';
import type { Check } from '../protocol/table.js';
import type { ClientConfig } from './config.js';
import { invalid } from './errors.js';

export type Tolerant = Pick<ClientConfig, 'tolerate'>;

/** Members with free-form content, which is left alone because a null inside may be meaningful. */
const opaque =
  /^(structuredContent|inputSchema|outputSchema|_meta|data|input|metadata|frontmatter|experimental|extensions)$/;

export function isEmptyList(value: unknown): boolean {
  return Array.isArray(value) && value.length === 0;
}

/**
 * Many servers write `null` for a member that they mean to leave out, and some `[]` for an empty object.
 * @param mendSchema Is given each JSON Schema, for a message that holds any.
 */
export function withoutNulls(value: unknown, mendSchema?: (schema: unknown, name: string) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutNulls(item, mendSchema));
  if (!isRecord(value)) return value;
  const mended = (name: string, sent: unknown): unknown => {
    const member = opaque.test(name) ? sent : withoutNulls(sent, mendSchema);
    // These are always objects. They can occur on every item of a list, so all are repaired here in one pass.
    if (/^(_meta|annotations|execution)$/.test(name)) return isEmptyList(member) ? {} : member;
    if (name === 'inputSchema' && isEmptyList(member)) return { type: 'object' };
    return mendSchema && /^(input|output|requested)Schema$/.test(name) ? mendSchema(member, name) : member;
  };
  const kept = Object.entries(value).filter(
    ([name, member]) => member !== null || /^(structuredContent|data)$/.test(name),
  );
  return Object.fromEntries(kept.map(([name, member]) => [name, mended(name, member)]));
}

/** Gives `value` if it passes, or what `repair` makes of it if that does. Else throws, naming the path. */
export function accept<Value>(
  check: Check<Value>,
  value: unknown,
  what: string,
  config: Tolerant,
  repair: (value: unknown) => unknown = withoutNulls,
): Value {
  if (check(value)) return value;
  const issues = issuesOf(check);
  const repaired = withEmpties(check, repair(value), value);
  if (!check(repaired)) throw invalid(`Invalid ${what}`, issuesOf(check));
  config.tolerate(`The ${what} needed repair`, issues);
  return repaired;
}

export function under(path: string, issues: readonly Issue[]): Issue[] {
  return issues.map((issue) => ({ ...issue, path: path + issue.path }));
}
