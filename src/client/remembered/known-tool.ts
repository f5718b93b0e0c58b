import type { Tool } from '../../../generated/types.js';
import type { SchemaCheck } from '../../json-schema/validator.js';
import type * as Inspector from '../../json-schema/well-formed.js';
import { lazyModule } from '../../loading/lazy.js';
import { messageOf } from '../../protocol/errors.js';
import type { Issue } from '../../protocol/issues.js';
import { isLargerThan, type JsonRecord, nestsDeeperThan, quote, valueAt } from '../../protocol/json.js';
import { type HeaderBinding, headerBindings } from '../../protocol/wire/header-bindings.js';
import { encodeHeaderValue } from '../../protocol/wire/header-value.js';
import { under } from '../accept.js';
import type { ClientConfig } from '../config.js';
import { asClientError, ClientError } from '../errors.js';

const deepestSchema = 100;
const compiler = /* @__PURE__ */ lazyModule(() => import('../../json-schema/check/peers.js'));
const inspecting = /* @__PURE__ */ lazyModule(() => import('../../json-schema/well-formed.js'));

/** What finds the faults of the schemas in this JSON list of tools. An input can have one only in `$ref` or `$id`. */
export async function inspectorFor(listing: string): Promise<typeof Inspector | undefined> {
  try {
    return /"(\$ref|\$id|outputSchema)"/.test(listing) ? await inspecting() : undefined;
  } catch (error) {
    // Any other error would let the call go on unchecked.
    throw asClientError(error);
  }
}

/** What a client needs of a tool's definition to call it: its header rules, and the check of its output. */
export class KnownTool {
  readonly #name: string;
  readonly #bindings: readonly HeaderBinding[];
  readonly #outputSchema: JsonRecord | undefined;
  readonly #config: ClientConfig;
  #check: SchemaCheck | Promise<SchemaCheck> | undefined;

  /** Throws, saying why, if the definition cannot be used. @param mirrors Whether calls carry `Mcp-Param-*` headers. */
  constructor(
    { name, inputSchema, outputSchema }: Tool,
    mirrors: boolean,
    config: ClientConfig,
    inspector?: typeof Inspector,
  ) {
    const { schemaBytes } = config.limits;
    const texts = [inputSchema, outputSchema].map((schema) => JSON.stringify(schema ?? null));
    if (texts.some((text) => isLargerThan(text, schemaBytes)))
      throw new Error(`a schema is over ${schemaBytes} bytes (limits.schemaBytes)`);
    if (nestsDeeperThan([inputSchema, outputSchema], deepestSchema))
      throw new Error(`a schema nests over ${deepestSchema} deep`);
    inspector?.assertReferencesResolve(inputSchema);
    if (outputSchema) inspector?.assertWellFormed(outputSchema, { patterns: config.options.trustSchemas ?? false });
    this.#name = name;
    this.#bindings = mirrors ? headerBindings(inputSchema) : [];
    // A copy, as the program may change the definitions that it is given.
    this.#outputSchema = JSON.parse(texts[1] as string) ?? undefined;
    this.#config = config;
  }

  get hasOutputSchema(): boolean {
    return this.#outputSchema !== undefined;
  }

  headersFor(args: unknown): Record<string, string> | undefined {
    if (this.#bindings.length === 0) return undefined;
    const mirrored = this.#bindings.map(({ header, path }) => [header, valueAt(args, path)] as const);
    const present = mirrored.filter(([, value]) => value !== undefined && typeof value !== 'object');
    return Object.fromEntries(present.map(([header, value]) => [header, encodeHeaderValue(String(value))]));
  }

  async issuesIn({ structuredContent }: JsonRecord): Promise<readonly Issue[]> {
    if (!this.#outputSchema) return [];
    if (structuredContent === undefined) return [{ path: '/structuredContent', message: 'is required' }];
    try {
      this.#check ??= this.#compile(this.#outputSchema);
      return under('/structuredContent', (await this.#check)(structuredContent));
    } catch (cause) {
      const message = `The output of ${quote(this.#name)} cannot be checked: ${quote(messageOf(cause))}`;
      throw new ClientError('invalid', message, { cause });
    }
  }

  async #compile(schema: JsonRecord): Promise<SchemaCheck> {
    const { validator, trustSchemas = false } = this.#config.options;
    if (validator) return validator(schema, this.#name);
    return (await compiler()).compilePeerSchema(schema, { patterns: trustSchemas });
  }
}
