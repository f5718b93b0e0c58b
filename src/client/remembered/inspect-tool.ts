import type { Tool } from '../../../generated/types.js';
import type { SchemaCheck } from '../../json-schema/validator.js';
import { assertReferencesResolve, assertWellFormed } from '../../json-schema/well-formed.js';
import { lazyModule } from '../../loading/lazy.js';
import { messageOf } from '../../protocol/errors.js';
import { isLargerThan, type JsonRecord, nestsDeeperThan, quote, valueAt } from '../../protocol/json.js';
import { type HeaderBinding, headerBindings } from '../../protocol/wire/header-bindings.js';
import { encodeHeaderValue } from '../../protocol/wire/header-value.js';
import { under } from '../accept.js';
import type { ClientConfig } from '../config.js';
import { ClientError } from '../errors.js';
import { schemaWithObjects } from '../mend-schema.js';
import { deepestSchema, type KnownTool } from './definitions.js';

const compiler = /* @__PURE__ */ lazyModule(() => import('../../json-schema/check/peers.js'));

/** What a call needs of a tool, or why it cannot be used, which is also reported. */
export function inspectTool(tool: Tool, mirrors: boolean, config: ClientConfig): KnownTool | string {
  try {
    for (const member of ['inputSchema', 'outputSchema'] as const) {
      const mended = schemaWithObjects(tool[member]);
      if (mended === tool[member]) continue;
      config.tolerate(`The ${member} of ${quote(tool.name)} has [] for an empty object`);
      Object.assign(tool, { [member]: mended });
    }
    assertUsable(tool, config);
    const bindings = mirrors ? headerBindings(tool.inputSchema) : [];
    return {
      hasOutputSchema: tool.outputSchema !== undefined,
      headersFor: (args) => (bindings.length > 0 ? mirrored(bindings, args) : undefined),
      issuesIn: outputCheckOf(tool, config),
    };
  } catch (error) {
    const reason = `The tool ${quote(tool.name)} is unusable: ${messageOf(error)}`;
    config.tolerate(reason);
    return reason;
  }
}

function assertUsable({ inputSchema, outputSchema }: Tool, { limits: { schemaBytes }, options }: ClientConfig): void {
  const schemas = [inputSchema, outputSchema ?? null];
  if (schemas.some((schema) => isLargerThan(JSON.stringify(schema), schemaBytes)))
    throw new Error(`a schema is over ${schemaBytes} bytes (limits.schemaBytes)`);
  if (schemas.some((schema) => nestsDeeperThan(schema, deepestSchema)))
    throw new Error(`a schema nests over ${deepestSchema} deep`);
  assertReferencesResolve(inputSchema);
  if (outputSchema) assertWellFormed(outputSchema, { patterns: options.trustSchemas ?? false });
}

function mirrored(bindings: readonly HeaderBinding[], args: unknown): Record<string, string> {
  const values = bindings.map(({ header, path }) => [header, valueAt(args, path)] as const);
  const present = values.filter(([, value]) => value !== undefined && typeof value !== 'object');
  return Object.fromEntries(present.map(([header, value]) => [header, encodeHeaderValue(String(value))]));
}

/** The schema is compiled when the first result is checked. */
export function outputCheckOf(
  { name, outputSchema }: Pick<Tool, 'name' | 'outputSchema'>,
  { options }: ClientConfig,
): KnownTool['issuesIn'] {
  if (!outputSchema) return async () => [];
  // A copy, as the program may change the definitions that it is given.
  const schema: JsonRecord = JSON.parse(JSON.stringify(outputSchema));
  const { validator, trustSchemas: patterns = false } = options;
  const compile = async (): Promise<SchemaCheck> =>
    validator ? validator(schema, name) : (await compiler()).compilePeerSchema(schema, { patterns });
  let check: Promise<SchemaCheck> | undefined;
  return async ({ structuredContent }) => {
    if (structuredContent === undefined) return [{ path: '/structuredContent', message: 'is required' }];
    try {
      check ??= compile();
      return under('/structuredContent', (await check)(structuredContent));
    } catch (cause) {
      const message = `The output of ${quote(name)} cannot be checked: ${quote(messageOf(cause))}`;
      throw new ClientError('invalid', message, { cause });
    }
  };
}
