import type { Tool } from '../../../generated/types.js';
import type { Issue } from '../../protocol/issues.js';
import { isLargerThan, type JsonRecord, nestsDeeperThan } from '../../protocol/json.js';
import type { ClientConfig } from '../config.js';
import { lazyPart } from '../lazy-part.js';

/** What a client needs of a tool's definition to call it: its header rules, and the check of its output. */
export interface KnownTool {
  readonly hasOutputSchema: boolean;
  headersFor(args: unknown): Record<string, string> | undefined;
  issuesIn(result: JsonRecord): Promise<readonly Issue[]>;
}

/** By name: a usable tool, or why it is not. */
export type Definitions = ReadonlyMap<string, KnownTool | string>;

export const deepestSchema = 100;

/** Matches tool JSON that needs a closer look: a `[]` to repair, a reference, a mirrored header or an output schema. */
const needsInspection = /\[\]|"(\$ref|\$id|x-mcp-header|outputSchema)"/;
const plainTool: KnownTool = { hasOutputSchema: false, headersFor: () => undefined, issuesIn: async () => [] };
const inspecting = /* @__PURE__ */ lazyPart(() => import('./inspect-tool.js'));

/**
 * What is known of each listed tool, with the size of their JSON. Their schemas are mended in place.
 * @param mirrors Whether calls carry `Mcp-Param-*` headers.
 */
export async function definitionsOf(
  tools: readonly Tool[],
  mirrors: boolean,
  config: ClientConfig,
): Promise<{ definitions: Definitions; bytes: number }> {
  const text = JSON.stringify(tools);
  const isSmall = !isLargerThan(text, config.limits.schemaBytes) && !nestsDeeperThan(tools, deepestSchema);
  const inspector = isSmall && !needsInspection.test(text) ? undefined : await inspecting();
  const entries = tools.map((tool) => [tool.name, inspector?.inspectTool(tool, mirrors, config) ?? plainTool] as const);
  return { definitions: new Map(entries), bytes: text.length };
}

/** The tool as it is listed, or with a generated validator's check if that has a type for it and the server has none. */
export async function withGeneratedCheck(
  listed: KnownTool | undefined,
  name: string,
  config: ClientConfig,
): Promise<KnownTool | undefined> {
  const validator = config.options.validator as { '~typed'?: readonly string[] } | undefined;
  if (listed?.hasOutputSchema || !validator?.['~typed']?.includes(name)) return listed;
  const issuesIn = (await inspecting()).outputCheckOf({ name, outputSchema: {} }, config);
  return { ...plainTool, hasOutputSchema: true, issuesIn };
}
