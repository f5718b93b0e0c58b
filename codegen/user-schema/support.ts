/** The top-level names that `supportOf` declares. */
export const supportNames = ['Issue', 'Check', 'precompiled'];

/**
 * One line of JavaScript that the compiler is to pass over. `@ts-nocheck` would hide mistakes in the module's types as
 * well, and a formatter would move most of the code away from the comment.
 */
export const unchecked = (line: string): string => `// prettier-ignore\n// @ts-ignore\n${line}`;

/**
 * What every generated module starts with, below its banner. Biome needs a line for each of its tools: its linter would
 * rewrite the comment of `unchecked` to one that fails where there is no error, and its assist would sort the imports.
 */
export const toolDirectives = [
  '/* eslint-disable */',
  ...['format', 'lint', 'assist'].map((tool) => `// biome-ignore-all ${tool}: generated`),
].join('\n');

/** What every emitted check needs, once in a module. @param embedded One of the sources that `loadEmbedded` gives. */
export const supportOf = (embedded: string): string => `/** One thing that is wrong with a value, at a JSON pointer. */
export interface Issue {
  readonly path: string;
  readonly message: string;
}

/** Gives what is wrong with a value, which is nothing if it is valid. The value is not changed. */
export type Check = (value: unknown) => Issue[];

// Tenon's JSON Schema checker.
${unchecked(`const precompiled: any = /* @__PURE__ */ (() => {${embedded}return tenon;})();`)}`;
