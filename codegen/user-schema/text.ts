import { isIdentifier } from '../schema.js';

/** What an editor would hide or act on: controls, line separators, lone surrogates, and marks that reorder text. */
const invisible = /[^\P{Cc}\n]|[\p{Cs}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu;

/** Writes the invisible characters in the string literals of `source` as escapes. */
export function escapeInvisible(source: string): string {
  return source.replace(invisible, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A JSON value as an expression. In an object literal, only a computed `__proto__` is an ordinary member. */
export function valueSource(value: unknown): string {
  return withOwnProtoKeys(escapeInvisible(JSON.stringify(value)));
}

/** The name of a member, in a type or an object literal. */
export function keySource(key: string): string {
  if (isIdentifier(key)) return key;
  return key === '__proto__' ? `[${valueSource(key)}]` : valueSource(key);
}

/** A quote that follows `{` or `,` is not escaped, so this cannot match within a string. */
function withOwnProtoKeys(source: string): string {
  return source.replace(/(?<=[{,])"__proto__":/g, '["__proto__"]:');
}

/** A doc comment and its line break, or nothing. `text` cannot end it, nor start a tag such as `@internal`. */
export function docComment(text: string | undefined, tags: readonly string[] = []): string {
  const prose = (text ?? '').trim().replace(/\r\n?/g, '\n').replaceAll('\t', '  ').replaceAll('@', '&#64;');
  const lines = [...(prose ? prose.split('\n') : []), ...tags].map((line) =>
    escapeInvisible(line).replaceAll('*/', '*\\/'),
  );
  if (lines.length <= 1) return lines.map((line) => `/** ${line} */\n`).join('');
  return `/**\n${lines.map((line) => ` * ${line}`.trimEnd()).join('\n')}\n */\n`;
}
