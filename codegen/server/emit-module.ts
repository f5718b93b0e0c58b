import type { Side } from '../../src/json-schema/library/standard.js';
import { messageOf } from '../../src/protocol/errors.js';
import type { Schema } from '../schema.js';
import { createNamer } from '../user-schema/names.js';
import { sanitizeSchema } from '../user-schema/sanitize.js';
import { supportOf, toolDirectives, unchecked } from '../user-schema/support.js';
import { valueSource } from '../user-schema/text.js';
import { declareTypes } from '../user-schema/types.js';
import { emitValidator } from '../user-schema/validators.js';
import type { Definition } from './definitions.js';
import { emitFit } from './fit/emit-fit.js';
import { Functions, memberSource } from './fit/functions.js';
import { isLeftOut } from './fit/helpers.js';
import { hasDates } from './fit/shapes.js';
import { faultAt } from './signatures/place.js';
import type { Refusals } from './signatures/refusals.js';

/** What is written for one definition. */
interface Parts {
  readonly types: readonly string[];
  readonly schemas: readonly string[];
  readonly registration: string;
  /** Its member of `Tools` or `Prompts`. */
  readonly known: string;
}

/** A definition's arguments, or its result. */
interface SideSchema {
  readonly side: Side;
  /** The name of its type. */
  readonly name: string;
  readonly schema: Schema;
  /** What is published in place of `schema`, if the value may also be empty. */
  readonly optionalInput?: Schema | undefined;
}

interface ModuleOptions {
  /** How the module imports the functions. */
  readonly specifier: string;
  readonly embedded: string;
  readonly refusals: Refusals;
  readonly onProgress: (text: string) => void;
}

export function emitModule(
  definitions: readonly Definition[],
  { specifier, embedded, refusals, onProgress }: ModuleOptions,
): string {
  const nameFor = createNamer();
  const fits = new Functions();
  const parts = definitions.flatMap((definition, index) => {
    onProgress(`Compiling ${definition.exportName} (${index + 1} of ${definitions.length})`);
    try {
      return { kind: definition.kind, ...partsOf(definition, nameFor(definition.exportName), fits) };
    } catch (error) {
      refusals.add(faultAt(definition.node, `${definition.exportName}: ${messageOf(error)}.`));
      return [];
    }
  });

  const tables = (['tool', 'prompt'] as const).flatMap((kind) => {
    const members = parts.filter((each) => each.kind === kind).map(({ known }) => `    ${known};\n`);
    return members.length > 0 ? `  ${kind}s: {\n${members.join('')}  };\n` : [];
  });
  const register = `/** Adds the tagged functions to \`server\`, and returns it with their types. */
export function register<Known, Locals${boundOf('locals', definitions)}, Claims${boundOf('claims', definitions)}>(
  server: Server<Known, Locals, Claims>,
): Server<Known & Registered, Locals, Claims> {
${parts.map(({ registration }) => `${indented(unchecked(registration))}\n`).join('')}  return server as never;
}`;
  return [
    `${toolDirectives}\nimport type { Server } from "tenon-mcp";\nimport * as functions from ${valueSource(specifier)};`,
    `/** What \`register\` adds to a server's type. */\nexport interface Registered {\n${tables.join('')}}`,
    ...parts.flatMap(({ types }) => types),
    register,
    supportOf(embedded),
    ...[...parts.flatMap(({ schemas }) => schemas), ...fits.lines].map(unchecked),
  ].join('\n\n');
}

const indented = (lines: string): string => lines.replace(/^/gm, '  ');

/** A server must provide the locals and claims that the functions' contexts name. */
function boundOf(member: 'locals' | 'claims', definitions: readonly Definition[]): string {
  const needs = definitions.flatMap(({ exportName, parameters }) =>
    parameters.flatMap((parameter, index) =>
      parameter.takes === 'context' && parameter.needs.includes(member)
        ? `NonNullable<Parameters<(typeof functions)[${valueSource(exportName)}]>[${index}]>["${member}"]`
        : [],
    ),
  );
  return needs.length > 0 ? ` extends ${needs.join(' & ')}` : '';
}

function partsOf(definition: Definition, stem: string, fits: Functions): Parts {
  const { kind, key, fields, parameters, input, output, optionalInput } = definition;
  const both: (Omit<SideSchema, 'schema'> & { schema: Schema | undefined })[] = [
    { side: 'input', name: `${stem}Input`, schema: input, optionalInput },
    { side: 'output', name: `${stem}Output`, schema: output },
  ];
  const sides = both.filter((each): each is SideSchema => each.schema !== undefined);

  const replays = parameters.some((parameter) => parameter.takes === 'context' && parameter.replays);
  const members = [
    ...Object.entries({ ...fields, replay: replays || undefined }).flatMap(([name, value]) =>
      value === undefined ? [] : `${name}: ${valueSource(value)}`,
    ),
    ...(kind === 'resource' ? [] : sides.map(({ side, name }) => `${side}: schemaOf${name}`)),
  ];
  const known = [`input: ${input ? `${stem}Input` : 'Record<string, never>'}`];
  if (kind === 'tool') known.push(`output: ${output ? `${stem}Output` : 'unknown'}`);
  return {
    types: kind === 'resource' ? [] : sides.map(typesOf),
    schemas: sides.map((each) => `const schemaOf${each.name} = ${standardSchemaOf(each, fits)};`),
    registration: `server.${kind}(${valueSource(key)}, { ${members.join(', ')} }, ${handlerOf(definition, stem)});`,
    known: `${valueSource(key)}: { ${known.join('; ')} }`,
  };
}

function typesOf({ name, schema, optionalInput }: SideSchema): string {
  const { $defs, ...given } = schema;
  const whole = optionalInput ? { anyOf: [given, { type: 'object', additionalProperties: false }], $defs } : schema;
  return declareTypes(name, sanitizeSchema(whole), (part) => `${name}$${part}`);
}

function standardSchemaOf({ side, schema, optionalInput }: SideSchema, fits: Functions): string {
  // The patterns are the author's own, not a peer's.
  let check = emitValidator(schema, { patterns: true, exactIntegers: side === 'input' });
  let fit = emitFit(schema, side, fits);
  if (optionalInput) {
    fits.include(isLeftOut);
    check = `(value) => (isLeftOut(value) ? [] : ${fits.constant('check', check)}(value))`;
    fit = `(value) => (isLeftOut(value) ? {} : (${fit})(value))`;
  }
  const readsDates = side === 'input' && hasDates(schema);
  const exact = optionalInput && schema.anyOf ? `, ${valueSource(schema)}` : '';
  return `precompiled.standardSchema("${side}", ${valueSource(optionalInput ?? schema)}, ${check}, ${fit}, ${readsDates}${exact})`;
}

function handlerOf(
  { kind, exportName, parameters, input, optionalInput, mayBeEmpty }: Definition,
  stem: string,
): string {
  const passed = parameters.map((parameter) => {
    if (parameter.takes === 'argument') return memberSource('args', parameter.name);
    if (parameter.takes === 'members')
      return `Object.fromEntries(Object.entries(args).filter(([key]) => ${valueSource(parameter.names)}.includes(key)))`;
    if (parameter.takes === 'context') return 'ctx';
    return optionalInput ? 'isLeftOut(args) ? undefined : args' : 'args';
  });
  const call = `functions[${valueSource(exportName)}](${passed.join(', ')})`;
  if (mayBeEmpty) return `async (args, ctx) => (await ${call}) ?? { content: [] }`;
  if (kind !== 'resource' || !input) return `(args, ctx) => ${call}`;
  // If the URI's variables do not fit the schema, the handler gives `undefined`, which means no such resource.
  const parsed = `schemaOf${stem}Input["~standard"].validate(variables)`;
  return `(variables, ctx) => { const { value: args } = ${parsed}; return args && ${call}; }`;
}
