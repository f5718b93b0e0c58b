import { type CallToolResult, text } from '../index.js';
import { toPointer } from '../json-schema/pointer.js';
import { createRepairer, type Repairer } from '../json-schema/repair/repair.js';
import { isRecord, type JsonRecord, own } from '../protocol/json.js';

/** Gives the result of a call with these arguments, with a note if one is due. */
export type NullsNoter = (result: Partial<CallToolResult>, args: JsonRecord) => object;

const mostNamed = 20;

/**
 * A null in an update means "clear this". Repair drops one that the document does not allow, and a form cannot write
 * one, so the result names them. Since a handler sees only repaired arguments, the repair is worked out again here.
 */
export function nullsNoter(input: JsonRecord, isJson: boolean): NullsNoter {
  let repairer: Repairer | undefined;
  return (result, args) => {
    if (!result.content || result.isError || nullsLacking(args.body, undefined).length === 0) return result;
    repairer ??= createRepairer(input);
    const { body } = repairer.repair(args) as JsonRecord;
    const sent = isJson ? body : Object.fromEntries(Object.entries(Object(body)).filter(([, field]) => field !== null));
    const unsent = nullsLacking(args.body, sent);
    const note = text(`These nulls could not be sent, and were left out: ${unsent.join(', ')}`);
    return unsent.length > 0 ? { ...result, content: [...result.content, note] } : result;
  };
}

/** The paths of the first members that are null in `given`, but not in `sent`. */
function nullsLacking(given: unknown, sent: unknown, path = ['body'], found: string[] = []): string[] {
  for (const [name, member] of Object.entries(isRecord(given) ? given : {})) {
    if (found.length === mostNamed) break;
    const sentMember = isRecord(sent) ? own(sent, name) : undefined;
    path.push(name);
    if (member !== null) nullsLacking(member, sentMember, path, found);
    else if (sentMember !== null) found.push(toPointer(path));
    path.pop();
  }
  return found;
}
