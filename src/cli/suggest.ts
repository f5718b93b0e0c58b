import { distance } from 'fastest-levenshtein';
import { quote } from '../protocol/json.js';

const mostListed = 10;

/** The name that `typed` is most likely a slip for, if any is close. */
export function nearest(typed: string, names: readonly string[]): string | undefined {
  const [best] = names
    .map((name) => ({ name, edits: distance(typed.toLowerCase(), name.toLowerCase()) }))
    .filter(({ edits }) => edits <= Math.max(2, typed.length / 3) && edits < typed.length)
    .sort((a, b) => a.edits - b.edits);
  return best?.name;
}

/** A sentence that helps someone who typed a name that is not among `names`. */
export function suggestion(typed: string, names: readonly string[]): string {
  const near = nearest(typed, names);
  if (near !== undefined) return `Did you mean ${quote(near)}?`;
  const more = names.length > mostListed ? ` and ${names.length - mostListed} more` : '';
  return `It has ${names.slice(0, mostListed).map(quote).join(', ') || 'none'}${more}.`;
}
