import { Ajv2020 } from 'ajv/dist/2020.js';
import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';
import { isPattern } from '../../src/json-schema/keywords.js';
import { fromPointer } from '../../src/json-schema/pointer.js';
import { faultIn, parseJson } from '../read.js';
import { type Definitions, findLoop, mapValues, refTo, rewrite, type Schema } from '../schema.js';
import { pascalCase } from '../user-schema/names.js';
import { targetOf, withNested } from './nested.js';
import { normalised } from './normalise.js';

const maxLength = 8 * 2 ** 20;
const maxDepth = 64;
const isTypeName = (name: string): boolean => /^[A-Z][A-Za-z0-9]*$/.test(name);
/** Upstream's tool also names definitions as `Record<string,unknown>`, or as `Meta_1` if two types share a name. */
const isDerivedName = (name: string): boolean => /^[A-Z][A-Za-z0-9]*(<.+>|_\w+)$/.test(name);

/** It takes 30 ms to make, so it is kept. */
let metaValidator: Ajv2020 | undefined;

interface ParseOptions {
  /** Renames a definition whose name is not a valid type name, instead of failing. */
  readonly rename?: boolean;
  /** Reads these definitions alone. */
  readonly only?: readonly string[] | undefined;
}

/** The definitions of a schema file, validated and normalised. Errors name `source`, and give line and column. */
export function parseDefinitions(text: string, source: string, { rename, only }: ParseOptions = {}): Definitions {
  function fail(problem: string, offset?: number): never {
    throw faultIn(source, text, problem, offset);
  }

  if (text.length > maxLength) fail(`is longer than ${maxLength} characters.`);
  const document = parseJson(text, source, maxDepth) as { $defs?: Definitions; definitions?: Definitions } | null;
  const section = document?.$defs ? '$defs' : 'definitions';
  const all = document?.[section] ?? fail('has neither "$defs" nor "definitions".');
  const failAt = (problem: string, ...path: string[]): never => fail(problem, nodeAt(text, [section, ...path])?.offset);
  if (typeof all !== 'object' || Array.isArray(all)) failAt(`is not a JSON Schema: ${section} must be an object`);
  const given = only ? Object.fromEntries(only.map((name) => [name, all[name] ?? fail(`lacks ${name}.`)])) : all;

  for (const [name, definition] of Object.entries(given)) {
    if (!rename && !isTypeName(name) && !isDerivedName(name))
      failAt(`defines ${show(name)}, which cannot be the name of a type.`, name);
    const fault = faultOf(definition);
    if (fault) failAt(`is not a JSON Schema: /${name}${fault.path} ${fault.message}`, name, ...fromPointer(fault.path));
  }

  const placed = withNested(given, all);
  const names = typeNames([...placed.keys()], rename ? ['Validator'] : []);
  const definitions = mapValues(Object.fromEntries(placed), ({ schema: definition, path }) => {
    const name = path.join('/');
    return rewrite(normalised(definition), (schema) => {
      for (const pattern of [schema.pattern ?? [], Object.keys(schema.patternProperties ?? {})].flat()) {
        if (!isPattern(`${pattern}`)) failAt(`has in ${name} the broken pattern ${show(pattern)}`, ...path);
      }
      if (schema.$ref === undefined) return schema;
      const target = names.get(targetOf(schema.$ref));
      if (target !== undefined) return { ...schema, ...refTo(target) };
      return failAt(`refers in ${name} to ${show(schema.$ref)}, which is not one of its definitions.`, ...path);
    });
  });

  const renamed = Object.fromEntries([...names].map(([name, typeName]) => [typeName, definitions[name ?? ''] ?? {}]));
  const loop = findLoop(renamed);
  const original = [...names].find(([, typeName]) => typeName === loop)?.[0];
  const path = original === undefined ? undefined : placed.get(original)?.path;
  if (path) failAt(`defines ${path.join('/')} only as itself.`, ...path);
  return renamed;
}

const show = (value: unknown): string => JSON.stringify(value);

/** The deepest node on `path`. */
function nodeAt(text: string, path: readonly string[]): Node | undefined {
  return path.reduce(
    (node, step) => node && (findNodeAtLocation(node, [node.type === 'array' ? Number(step) : step]) ?? node),
    parseTree(text),
  );
}

function faultOf(definition: Schema): { path: string; message: string } | undefined {
  metaValidator ??= new Ajv2020({ validateFormats: false });
  // Draft 7's tuples are the one thing that 2020-12 refuses. Dialects and identifiers play no part here.
  const modern = JSON.parse(JSON.stringify(definition), (_, value) => {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    const { items, ...rest } = value;
    const copy = Array.isArray(items) ? { ...rest, prefixItems: items } : value;
    for (const keyword of ['$schema', '$id']) if (typeof copy[keyword] === 'string') delete copy[keyword];
    return copy;
  });
  if (metaValidator.validateSchema({ allOf: [modern] })) return undefined;
  const { instancePath = '', message = 'is invalid' } = metaValidator.errors?.[0] ?? {};
  return { path: instancePath.replace('/allOf/0', ''), message };
}

/** Each definition's name as a type: `tree-node` gives `TreeNode`, with a number if that is taken. */
function typeNames(names: readonly string[], reserved: readonly string[]): Map<string | undefined, string> {
  const isUsable = (name: string): boolean => isTypeName(name) && !reserved.includes(name);
  const taken = new Set(names.filter(isUsable));
  return new Map(
    names.map((name) => {
      if (isUsable(name)) return [name, name];
      const joined = pascalCase(name);
      const stem = isUsable(joined) ? joined : `Type${joined}`;
      let unique = stem;
      for (let count = 2; taken.has(unique); count++) unique = `${stem}${count}`;
      taken.add(unique);
      return [name, unique];
    }),
  );
}
