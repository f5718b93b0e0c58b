import { Recurrence } from '../bridge/recurrence.js';
import type { AllGaps } from '../gaps.js';
import { escapeInvisible } from '../user-schema/text.js';
import { exportedConstant, type Files, importPath, printModule, type Runtime } from './source.js';

/**
 * Writes gaps as source. The gaps of a recursive type become a constant that refers to itself through a getter.
 * @param type `MessageGaps` or `RevisionGaps`, whichever the module imports.
 * @param print Writes the gaps instead, if none of them is recursive.
 */
export function gapsSource(gaps: object, type: string, print: (json: object) => string = indented): string {
  const named: Recurrence[] = [];
  function marking(_: string, value: unknown): unknown {
    if (!(value instanceof Recurrence)) return value;
    if (!named.includes(value)) named.push(value);
    return `\0recurrence${named.indexOf(value)}`;
  }
  const sourceOf = (each: object | undefined): string =>
    indented(JSON.parse(JSON.stringify(each, marking))).replace(
      /(".*"): "\\u0000(recurrence\d+)"/g,
      'get $1() { return $2; }',
    );

  const whole = sourceOf(gaps);
  if (named.length === 0) return print(gaps);
  const declarations: string[] = [];
  // Writing one declaration may add to `named`, and the loop visits those additions too.
  for (const [index, each] of named.entries())
    declarations.push(`const recurrence${index}: NonNullable<${type}["implementation"]> = ${sourceOf(each.gaps)};\n`);
  return `/* @__PURE__ */ (() => {\n${declarations.join('')}return ${whole};\n})()`;
}

const indented = (json: object): string => escapeInvisible(JSON.stringify(json, undefined, 2));

/** `gaps.ts` for the modern revisions together, and one for each handshake revision, which is loaded on demand. */
export function emitGaps({ modern, legacy }: AllGaps, runtime: Runtime): Files {
  const files: Files = {
    'gaps.ts': printModule([
      `import type { MessageGaps } from ${importPath(runtime.table, 0)};`,
      'import type { ModernRevision } from "./revisions.js";',
      exportedConstant(
        'modernGaps',
        'What sets each modern revision apart from the model.',
        gapsSource(modern, 'MessageGaps'),
        'Readonly<Record<ModernRevision, MessageGaps>>',
      ),
    ]),
  };
  for (const [revision, gaps] of Object.entries(legacy)) {
    files[`${revision}/gaps.ts`] = printModule([
      `import type { RevisionGaps } from ${importPath(runtime.table, 1)};`,
      exportedConstant(
        'gaps',
        `What sets ${revision} apart from the model.`,
        gapsSource(gaps, 'RevisionGaps'),
        'RevisionGaps',
      ),
    ]);
  }
  return files;
}
