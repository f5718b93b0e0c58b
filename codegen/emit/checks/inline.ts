import { checkName } from './compile.js';
import type { CheckModules } from './modules.js';
import { type Called, shapeSource } from './shapes.js';

/** The checks of one revision, and the folder that they were written to. */
export interface EmittedChecks extends Pick<CheckModules, 'homes' | 'shapes'> {
  readonly folder: string;
}

export interface Inliner {
  /** The source of a check's shape, with the checks that it calls inlined or imported. */
  shapeOf(checks: EmittedChecks, name: string): string;
  /** The imports that the results of `shapeOf` need so far, for a file at the top of the output folder. */
  readonly imports: ReadonlySet<string>;
}

/**
 * Inlines the checks of other revisions. A check is imported instead if the model has an identical one, or if it cannot
 * be a shape. The rest are repeated wherever they are used, which gzips better than naming each.
 */
export function inlinerBeside(model: EmittedChecks): Inliner {
  const loaded = [...model.homes].filter(([, group]) => group === 'server' || group === 'inputs');
  const inModel = new Map(loaded.map(([name]) => [meaningOf(model, name), name]));
  const imports = new Set<string>();

  function imported({ folder, homes }: EmittedChecks, name: string): string {
    const alias = `${checkName(name)}_${folder.replaceAll('-', '')}`;
    imports.add(`import { ${checkName(name)} as ${alias} } from "./${folder}/checks/${homes.get(name)}.js";`);
    return alias;
  }

  function shapeOf(checks: EmittedChecks, name: string, tag?: string): string {
    const same = inModel.get(meaningOf(checks, name));
    if (same) return imported(model, same);
    return sourceOf(checks, name, (...called) => shapeOf(checks, ...called), tag) ?? imported(checks, name);
  }
  return { shapeOf, imports };
}

/** A check as a shape, or `undefined` if it can only be code. @param tag A member to leave out. */
function sourceOf({ shapes }: EmittedChecks, name: string, called: Called, tag?: string): string | undefined {
  const schema = shapes.get(name);
  if (!schema?.properties || tag === undefined) return schema && shapeSource(schema, called);
  const { [tag]: _, ...properties } = schema.properties;
  const required = schema.required?.filter((member) => member !== tag) ?? [];
  return shapeSource({ ...schema, properties, required }, called);
}

/** A check's source with every check that it calls inlined. Checks with the same text behave the same. */
function meaningOf(owner: EmittedChecks, name: string): string {
  return sourceOf(owner, name, (called) => meaningOf(owner, called)) ?? `<${name} of ${owner.folder}>`;
}
