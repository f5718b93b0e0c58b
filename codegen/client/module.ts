import { messageOf } from '../../src/protocol/errors.js';
import { quote } from '../../src/protocol/json.js';
import type { Warn } from '../problems.js';
import { createNamer, hasNativeName, nativeCase } from '../user-schema/names.js';
import { bannerOf } from '../user-schema/output.js';
import { sanitizeSchema } from '../user-schema/sanitize.js';
import { supportNames, supportOf, toolDirectives, unchecked } from '../user-schema/support.js';
import { docComment, keySource, valueSource } from '../user-schema/text.js';
import { block, declareTypes } from '../user-schema/types.js';
import { emitValidator } from '../user-schema/validators.js';
import type { Definition, Listing } from './listing.js';
import { snapshotOf } from './snapshot.js';

interface ModuleOptions {
  readonly name: string;
  readonly embedded: string;
  readonly patterns: boolean | undefined;
  readonly warn: Warn;
  readonly onProgress: ((done: number, total: number) => void) | undefined;
}

/** The names of the type and the check of one schema. */
interface Side {
  readonly type: string;
  readonly check: string;
}

interface Entry {
  readonly definition: Definition;
  readonly sides: { readonly input: Side; readonly output?: Side };
}

const anySide: Side = { type: 'unknown', check: 'acceptAnything' };

/** The source of a client's module. It imports nothing. */
export function emitClient(listing: Listing, { name, embedded, patterns, warn, onProgress }: ModuleOptions): string {
  const nameFor = createNamer([name, ...supportNames]);
  const nativeNameFor = createNamer([], nativeCase);
  const declarations: string[] = [];
  const checks = [unchecked(`const ${anySide.check}: Check = () => [];`)];
  const total = listing.tools.length + (listing.prompts?.length ?? 0);
  let done = 0;

  function emitSide(kind: string, definition: Definition, side: 'input' | 'output', suffix: string): Side {
    const ascii = nameFor(definition.name, suffix);
    const type = hasNativeName(definition.name) ? nativeNameFor(definition.name, suffix) : ascii;
    const isInput = side === 'input';
    try {
      const schema = sanitizeSchema(definition[side]);
      const check = emitValidator(definition[side], {
        patterns,
        open: !isInput,
        exactIntegers: isInput,
        isPeers: true,
        brief: true,
      });
      declarations.push(declareTypes(type, schema, (part) => nameFor(`${ascii} ${part}`)));
      // Programs import the name in ASCII too, so every type has one.
      if (type !== ascii) declarations.push(`export type ${ascii} = ${type};`);
      checks.push(unchecked(`const check${ascii}: Check = ${check};`));
      return { type, check: `check${ascii}` };
    } catch (error) {
      warn(`The ${side} of the ${kind} ${quote(definition.name)} is typed as unknown: ${messageOf(error)}`);
      return anySide;
    }
  }

  const tools = listing.tools.map((definition): Entry => {
    const input = emitSide('tool', definition, 'input', 'Input');
    const output = definition.output === undefined ? anySide : emitSide('tool', definition, 'output', 'Output');
    onProgress?.(++done, total);
    return { definition, sides: { input, output } };
  });
  const prompts = listing.prompts?.map((definition): Entry => {
    const input = emitSide('prompt', definition, 'input', 'Arguments');
    onProgress?.(++done, total);
    return { definition, sides: { input } };
  });

  const known = [`tools: ${typesOf(tools)};`, ...(prompts ? [`prompts: ${typesOf(prompts)};`] : [])];
  return `${[
    `${bannerOf('client')}\n${toolDirectives}`,
    `/** The server's tools and prompts, for \`connect<${name}>(…)\`. */
export interface ${name} ${block([`readonly "~known": ${block(known)};`])}`,
    ...declarations,
    supportOf(embedded),
    checks.join('\n'),
    `/** Checks the arguments of each tool, and its \`structuredContent\`. */
export const toolChecks: { readonly [Name in keyof ${name}["~known"]["tools"]]: { input: Check; output: Check } } = ${checksOf(tools)};`,
    ...(prompts
      ? [
          `/** Checks the arguments of each prompt. */
export const promptChecks: { readonly [Name in keyof ${name}["~known"]["prompts"]]: { input: Check } } = ${checksOf(prompts)};`,
        ]
      : []),
    validatorOf(tools),
    snapshotOf(listing),
  ].join('\n\n')}\n`;
}

/** `~typed` names the tools that the client must check even if the server lists no output schema for them. */
function validatorOf(tools: readonly Entry[]): string {
  const typed = tools.filter(({ sides }) => sides.output !== anySide).map(({ definition }) => definition.name);
  return `/** For the \`validator\` option of \`connect\`: holds each result to its type above, whatever the server lists now. */
export const validator: (schema: object, tool: string) => Check = /* @__PURE__ */ Object.assign(
  (_schema: object, tool: string): Check => {
    if (Object.prototype.hasOwnProperty.call(toolChecks, tool)) return (toolChecks as any)[tool].output;
    throw new Error("the tool is newer than this client; run tenon generate client again");
  },
  { "~typed": ${valueSource(typed)} },
);`;
}

function membersOf({ sides }: Entry, part: keyof Side): string {
  const members = Object.entries(sides).map(([side, names]) => `${side}: ${names[part]}`);
  return `{ ${members.join(part === 'type' ? '; ' : ', ')} }`;
}

function typesOf(entries: readonly Entry[]): string {
  return block(
    entries.map((entry) => {
      const { name, description } = entry.definition;
      return `${docComment(description)}${keySource(name)}: ${membersOf(entry, 'type')};`;
    }),
  );
}

function checksOf(entries: readonly Entry[]): string {
  return block(entries.map((entry) => `${keySource(entry.definition.name)}: ${membersOf(entry, 'check')},`));
}
