import { compilePeerSchema } from '../../../src/json-schema/check/peers.js';
import { unmetText } from '../../../src/json-schema/formats.js';
import { toPointer } from '../../../src/json-schema/pointer.js';
import { assertWellFormed } from '../../../src/json-schema/well-formed.js';
import { messageOf } from '../../../src/protocol/errors.js';
import { isRecord, type JsonRecord, valueAt } from '../../../src/protocol/json.js';
import type { Issue } from '../../../src/protocol.js';
import { isText, rounded } from '../exact-json.js';

/** The ways in which an answer violates its question's schema, which is a flat object of plain values and lists. */
export function issuesIn(value: JsonRecord, given: unknown): readonly Issue[] {
  const schema = rounded(given) as JsonRecord;
  const textIssues = Object.entries(value).flatMap(([name, member]) => {
    const rules = valueAt(schema, ['properties', name, ...(Array.isArray(member) ? ['items'] : [])]);
    const expected = [member]
      .flat()
      .flatMap((text) => (isText(text) && isRecord(rules) ? (unmetText(rules, text, matches) ?? []) : []));
    return [...new Set(expected)].map((each) => ({ path: toPointer([name]), message: `must be ${each}` }));
  });
  try {
    assertWellFormed(schema, { patterns: false });
    return [...compilePeerSchema(schema, { patterns: false })(rounded(value)), ...textIssues];
  } catch (error) {
    return [{ path: '', message: `The schema cannot be checked (${messageOf(error)}). The JSON view sends anyway.` }];
  }
}

/** A server's pattern could run for ever. The browser limits the work of an input's `pattern`, unlike a `RegExp`'s. */
function matches(pattern: string, value: string): boolean {
  // The `pattern` attribute must match the whole text, and needs more punctuation escaped in a character class.
  const escaped = pattern.replace(/\\.|\[(\^?)((?:\\.|[^\]\\])*)\]/gs, (whole, not: string, members?: string) =>
    members === undefined
      ? whole
      : `[${not}${members.replace(/\\[pPu]\{[^}]*\}|\\.|([(){}/|[]|^-|-$)/gs, (each, bare) => (bare ? `\\${bare}` : each))}]`,
  );
  const input = Object.assign(document.createElement('input'), { value, pattern: `[^]*?(?:${escaped})[^]*` });
  return !input.validity.patternMismatch;
}
