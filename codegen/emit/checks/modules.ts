import type { Warn } from '../../problems.js';
import type { Definitions, Schema } from '../../schema.js';
import { escapeInvisible } from '../../user-schema/text.js';
import { type Files, importPath, type Runtime } from '../source.js';
import { checkName, createCompiler } from './compile.js';
import { type CheckRules, type PlannedCheck, planChecks } from './plan.js';
import { isShape, shapeSource } from './shapes.js';
import { indent, tighten } from './tighten.js';

export interface CheckModules {
  /** `checks/<group>.ts`, for a folder directly inside the output folder. */
  readonly files: Files;
  /** The statements with which a file in that folder imports the checks of these definitions. */
  importsOf(definitions: Iterable<string>): string[];
  /** The group that holds each check. */
  readonly homes: ReadonlyMap<string, string>;
  /** The planned schema of each check that can be a shape. */
  readonly shapes: ReadonlyMap<string, Schema>;
}

export interface CheckOptions {
  readonly rules: CheckRules;
  readonly runtime: Runtime;
  readonly warn: Warn;
  /** How far below the output folder the files' folder is; 1 by default. */
  readonly depth?: number;
  /** The checks to write as code, which is faster. The others are shapes where they can be, a fraction of the size. */
  readonly asCode?: readonly string[] | 'all';
  /** Where to import the checks of definitions that are referred to but not emitted here: a sibling folder. */
  readonly core?: {
    readonly revision: string;
    readonly definitions: Definitions;
    readonly homes: CheckModules['homes'];
  };
}

/**
 * Emits a check for every definition. Bundlers split code by file, so each check is written once, in the first of
 * `groups` that needs it, or else in `rest`.
 */
export function emitChecks(
  definitions: Definitions,
  groups: Readonly<Record<string, readonly string[]>>,
  options: CheckOptions,
): CheckModules {
  const { runtime, core, depth = 1, asCode = [] } = options;
  const plans = planChecks(definitions, options.rules, options.warn, core?.definitions);
  const homes = new Map<string, string>();
  function settle(name: string, group: string): void {
    if (homes.has(name) || !plans.has(name)) return;
    homes.set(name, group);
    for (const called of plans.get(name)?.calls ?? []) settle(called, group);
  }
  for (const [group, roots] of Object.entries({ ...groups, rest: Object.keys(definitions) })) {
    for (const root of roots) settle(root, group);
  }

  const groupNames = [...new Set(homes.values())];
  function imports(names: Iterable<string>, folder: string, except?: string): string[] {
    const unique = [...new Set(names)].sort();
    const coreFolder = `${folder === '.' ? '../..' : '..'}/${core?.revision}/checks`;
    const fileOf = (name: string): string =>
      homes.has(name) ? `${folder}/${homes.get(name)}` : `${coreFolder}/${core?.homes.get(name)}`;
    const own = groupNames.map((group) => `${folder}/${group}`);
    return [...new Set([...own, ...unique.map(fileOf)])].flatMap((file) => {
      const checks = unique.filter((name) => fileOf(name) === file).map(checkName);
      return file === `${folder}/${except}` || checks.length === 0
        ? []
        : `import { ${checks.join(', ')} } from "${file}.js";`;
    });
  }

  // A shape refers to other checks by value, so they must be defined before it. A recursive check cannot be a shape.
  const shapes = new Map<string, Schema>();
  for (const [name, plan] of plans)
    if ('schema' in plan && isShape(plan.schema) && !isRecursive(name, plans)) shapes.set(name, plan.schema);
  const asShape = (name: string): boolean => shapes.has(name) && asCode !== 'all' && !asCode.includes(name);

  const compiler = createCompiler();
  const files: Files = {};
  for (const group of groupNames) {
    const members = calledFirst(plans).filter(([name]) => homes.get(name) === group);
    const lines = [
      '// @ts-nocheck',
      `import type { Check } from ${importPath(runtime.table, depth + 1)};`,
      ...(members.some(([, plan]) => 'source' in plan)
        ? [`import { keywordChecks } from ${importPath(runtime.keywords, depth + 1)};`]
        : []),
      ...(asCode === 'all' ? [] : [`import { shapeCheck } from ${importPath(runtime.issues, depth + 1)};`]),
      `import { fail, failInside, isObject } from "${'../'.repeat(depth + 1)}check-helpers.js";`,
      'import type * as t from "../types.js";',
      ...imports(
        members.flatMap(([, { calls }]) => [...calls]),
        '.',
        group,
      ),
      ...members.flatMap(([name, plan]) => {
        const head = `\nexport const ${checkName(name)}: ${name in definitions ? `Check<t.${name}>` : 'Check'} =`;
        if ('source' in plan) return `${head} /* @__PURE__ */ ${plan.source};`;
        if (asShape(name)) return `${head} /* @__PURE__ */ shapeCheck(${shapeSource(plan.schema, checkName)});`;
        return [
          // A named function expression gets the same short minified name in every check, which gzips better.
          `${head} function ${checkName(name)}(data) {`,
          ...indent(tighten(compiler.module(name, plan.schema), checkName(name), plan.schema)),
          '};',
        ];
      }),
    ];
    files[`checks/${group}.ts`] = `${escapeInvisible(lines.join('\n'))}\n`;
  }
  return { files, homes, shapes, importsOf: (names) => imports(names, './checks') };
}

function isRecursive(name: string, plans: ReadonlyMap<string, PlannedCheck>): boolean {
  const reached = new Set(plans.get(name)?.calls);
  for (const each of reached) for (const called of plans.get(each)?.calls ?? []) reached.add(called);
  return reached.has(name);
}

/** The plans, each after those that it calls, as far as circles allow. */
function calledFirst(plans: ReadonlyMap<string, PlannedCheck>): [string, PlannedCheck][] {
  const seen = new Set<string>();
  function withCalled(name: string): [string, PlannedCheck][] {
    const plan = plans.get(name);
    if (!plan || seen.has(name)) return [];
    seen.add(name);
    return [...[...plan.calls].flatMap(withCalled), [name, plan]];
  }
  return [...plans.keys()].flatMap(withCalled);
}

/** `isRecord` is no public export, so a user's module has a copy. */
const ownIsObject = `export function isObject(value: unknown): boolean {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}`;

/** `check-helpers.ts`, at the top of the output folder: what the checks of every revision share. */
export function emitCheckHelpers(runtime: Runtime, { isForUser = false } = {}): string {
  return `import type { CheckError } from ${importPath(runtime.table, 0)};

interface Recorder {
  errors?: readonly CheckError[] | null;
}

${isForUser ? ownIsObject : `export { isRecord as isObject } from ${importPath(runtime.issues, 0)};`}

export function fail(check: Recorder, instancePath: string, keyword: string, detail?: unknown): false {
  check.errors = [{ instancePath, keyword, detail }];
  return false;
}

/** Records the errors of the checks that have just refused the value at \`path\`. */
export function failInside(check: Recorder, path: string, ...inner: Recorder[]): false {
  check.errors = inner.flatMap(({ errors }) => errors ?? []).map((error) => ({ ...error, instancePath: path + error.instancePath }));
  return false;
}
`;
}
