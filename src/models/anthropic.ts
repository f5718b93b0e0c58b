import type { CallOptions } from '../client.js';
import { type Answer, flagged, type ImagePart, isText, type Part, type TextPart } from './answer.js';
import type { ObjectSchema } from './schemas/plain.js';
import { callsIn, type ModelToolsOptions, openToolbox, type ToolClient, type Turn } from './toolbox.js';

type ToolUse = { type: 'tool_use'; id: string; name: string; input: unknown };
type Block = TextPart | { type: 'image'; source: { type: 'base64'; media_type: ImagePart['mediaType']; data: string } };
type ToolResult = { type: 'tool_result'; tool_use_id: string; content: Block[]; is_error?: true };

/** What `anthropicTools` gives. */
export interface AnthropicTools {
  /** For the `tools` of a request. */
  tools: { name: string; description?: string; input_schema: ObjectSchema }[];
  /** Runs a `tool_use` block, or those in a message's `content`. Gives one message to append, or none if no call. */
  run(content: Turn<ToolUse>, options?: CallOptions): Promise<{ role: 'user'; content: ToolResult[] }[]>;
}

/** A client's tools, for Anthropic's Messages API. */
export async function anthropicTools(client: ToolClient, options: ModelToolsOptions = {}): Promise<AnthropicTools> {
  const { offers, call } = await openToolbox(client, options);
  return {
    tools: offers.map(({ label, form }) => ({ ...label, input_schema: form.schema })),
    async run(turn, own) {
      const uses = callsIn<ToolUse>(turn, 'tool_use');
      const content = await Promise.all(
        uses.map(async ({ id, name, input }) => resultOf(id, await call(name, input, own))),
      );
      return content.length > 0 ? [{ role: 'user', content }] : [];
    },
  };
}

/** A result that is marked `is_error` may hold only text. */
function resultOf(id: string, answer: Answer): ToolResult {
  const result = { type: 'tool_result', tool_use_id: id } as const;
  if (answer.isError && answer.content.every(isText)) return { ...result, content: answer.content, is_error: true };
  return { ...result, content: flagged(answer).map(blockOf) };
}

function blockOf(part: Part): Block {
  return isText(part)
    ? part
    : { type: 'image', source: { type: 'base64', media_type: part.mediaType, data: part.data } };
}
