/**
 * A null in an update means "clear this". Repair drops one that the document does not allow, and a form cannot write
 * one, so the result names them. A handler gets repaired arguments, so the nulls that were given travel in its locals.
 */
import { type ContentBlock, type Context, text } from '../index.js';
import { follow, toPointer } from '../json-schema/pointer.js';
import { isRecord } from '../protocol/json.js';

type Path = readonly string[];

const givenNulls = Symbol('givenNulls');
const mostNamed = 20;

/** The locals for a call with this body, or `undefined` if it holds no null. */
export function localsFor(body: unknown): object | undefined {
  const paths = body === null ? [] : nullsIn(body, []);
  return paths.length > 0 ? { [givenNulls]: paths } : undefined;
}

/** @param isJson Whether the body goes as JSON. If not, only the nulls inside its members are sent. */
export function noteOfUnsentNulls({ locals }: Context, repaired: unknown, isJson: boolean): ContentBlock[] {
  const given: Path[] = Object(locals)[givenNulls] ?? [];
  const unsent = given.filter((path) => follow(repaired, path) !== null || (!isJson && path.length === 1));
  const named = unsent.slice(0, mostNamed).map((path) => toPointer(['body', ...path]));
  return named.length > 0 ? [text(`These nulls could not be sent, and were left out: ${named.join(', ')}`)] : [];
}

function nullsIn(value: unknown, path: Path): Path[] {
  if (!isRecord(value)) return value === null ? [path] : [];
  return Object.entries(value).flatMap(([name, member]) => nullsIn(member, [...path, name]));
}
