import { type ParseErrorCode, printParseErrorCode, visit } from 'jsonc-parser';
import { readTextFileSync } from '../src/files/text-file.js';
import { messageOf } from '../src/protocol/errors.js';
import { nestsDeeperThan } from '../src/protocol/json.js';
import { GenerateError } from './problems.js';

/** How deep to search for a syntax error. The parser that gives positions is recursive, and could overflow. */
const deepestSearch = 1_000;

/** Reads UTF-8 or UTF-16 (as PowerShell saves), dropping any byte order mark and turning CRLF into LF. */
export function readText(file: string, maxBytes: number): string {
  try {
    return readTextFileSync(file, { mostBytes: maxBytes, takesUtf16: true }).replaceAll('\r\n', '\n');
  } catch (cause) {
    throw new GenerateError(`Cannot read ${file}: ${messageOf(cause)}`, { cause });
  }
}

/** An error that names `source`, and the line and column of `offset` in its text. */
export function faultIn(source: string, text: string, problem: string, offset?: number): GenerateError {
  if (offset === undefined) return new GenerateError(`${source} ${problem}`);
  const lines = text.slice(0, offset).split('\n');
  return new GenerateError(`${source} ${problem} (line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1})`);
}

/** Like `JSON.parse`, but its errors give a line and column, which the built-in ones often lack. */
export function parseJson(text: string, source: string, maxDepth?: number): unknown {
  try {
    const value: unknown = JSON.parse(text);
    if (maxDepth !== undefined && nestsDeeperThan(value, maxDepth)) throwFirstFault(text, source, maxDepth);
    return value;
  } catch (error) {
    if (error instanceof GenerateError) throw error;
    throwFirstFault(text, source, maxDepth ?? deepestSearch);
    throw faultIn(source, text, `is not JSON: ${messageOf(error)}`);
  }
}

function throwFirstFault(text: string, source: string, maxDepth: number): void {
  let depth = 0;
  const enter = (offset: number): void => {
    if (++depth > maxDepth) throw faultIn(source, text, `is nested more than ${maxDepth} deep`, offset);
  };
  const leave = (): void => void depth--;
  const onError = (code: ParseErrorCode, offset: number): never => {
    const words = printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&');
    throw faultIn(source, text, `is not JSON: ${words.toLowerCase()}`, offset);
  };
  const visitor = { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave, onError };
  visit(text, visitor, { disallowComments: true });
}
