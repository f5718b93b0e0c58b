import { type CallToolResult, text } from '../index.js';
import { literalParser } from '../json-schema/parse/literal.js';
import type { Parser } from '../json-schema/parse/parser.js';
import { toPointer } from '../json-schema/pointer.js';
import { isRecord, type JsonRecord } from '../protocol/json.js';

/** Gives the result of a call with these arguments, with a note if one is due. */
export type NullsNoter = (result: Partial<CallToolResult>, args: JsonRecord) => Promise<object>;

const most = { examined: 1_000, named: 20 };

/**
 * A null in an update means "clear this", so the result names each one that was not sent. A form cannot write one, and
 * if the schema refuses one but the call has succeeded, repair has dropped it.
 */
export function nullsNoter(input: JsonRecord, isJson: boolean): NullsNoter {
  let parser: Parser | undefined;
  return async (result, args) => {
    const nulls = result.isError ? [] : nullsIn(args.body, ['body']);
    if (!result.content || nulls.length === 0) return result;
    parser ??= literalParser(input, 'input');
    const refused = new Set((await parser.parse(args)).issues?.map(({ path }) => path));
    const unsent = nulls.filter((path) => refused.has(toPointer(path)) || (!isJson && path.length === 2));
    if (unsent.length === 0) return result;
    const named = unsent.slice(0, most.named).map(toPointer).join(', ');
    return {
      ...result,
      content: [...result.content, text(`These nulls could not be sent, and were left out: ${named}`)],
    };
  };
}

/** The paths of the first members that are null, in `value` and the objects inside it. */
function nullsIn(value: unknown, path: string[], found: string[][] = []): string[][] {
  for (const [name, member] of Object.entries(isRecord(value) ? value : {})) {
    if (found.length === most.examined) break;
    path.push(name);
    if (member === null) found.push([...path]);
    else nullsIn(member, path, found);
    path.pop();
  }
  return found;
}
