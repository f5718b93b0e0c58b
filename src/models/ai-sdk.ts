import type { StandardSchemaV1 } from '@standard-schema/spec';
import { type Answer, flagged, isText, joined, type TextPart } from './answer.js';
import { type ModelToolsOptions, openToolbox, type ToolClient } from './toolbox.js';

type ModelOutput =
  | { type: 'text' | 'error-text'; value: string }
  | { type: 'content'; value: (TextPart | { type: 'image-data'; data: string; mediaType: string })[] };

/** A tool as version 6 of Vercel's `ai` package takes it. */
export interface AiSdkTool {
  type: 'dynamic';
  description?: string;
  inputSchema: StandardSchemaV1;
  strict: false;
  execute(input: unknown, options?: { abortSignal?: AbortSignal | undefined }): Promise<Answer>;
  toModelOutput(call: { output: Answer }): ModelOutput;
}

/**
 * A client's tools, for the `tools` of `generateText`, `streamText` or an agent of the Vercel AI SDK.
 *
 * @example
 * await generateText({ model, prompt, tools: await aiSdkTools(client), stopWhen: stepCountIs(10) });
 */
export async function aiSdkTools(
  client: ToolClient,
  options: ModelToolsOptions = {},
): Promise<Record<string, AiSdkTool>> {
  const { offers, call } = await openToolbox(client, options);
  const entries = offers.map(({ label: { name, ...described }, form }): [string, AiSdkTool] => [
    name,
    {
      type: 'dynamic',
      ...described,
      inputSchema: uncheckedSchema(form.schema),
      strict: false,
      execute: (input, { abortSignal } = {}) => call(name, input, { signal: abortSignal }),
      toModelOutput: ({ output }) => modelOutputOf(output),
    },
  ]);
  return Object.fromEntries(entries);
}

/**
 * A schema that accepts anything, since the server checks the arguments. The AI SDK adds `additionalProperties: false`
 * to a Standard Schema's objects, so this also has the symbol that marks a result of the SDK's own `jsonSchema()`. It
 * is typed as a Standard Schema because the SDK's type cannot be named without the package.
 */
function uncheckedSchema(jsonSchema: object): StandardSchemaV1 {
  const marked = { [Symbol.for('vercel.ai.schema')]: true, jsonSchema, validate: undefined };
  return { ...marked, '~standard': { version: 1, vendor: 'tenon', validate: (value) => ({ value }) } };
}

function modelOutputOf(answer: Answer): ModelOutput {
  const { isError, content } = answer;
  if (content.every(isText)) return { type: isError ? 'error-text' : 'text', value: joined(content) };
  const value = flagged(answer).map((part) => (isText(part) ? part : { ...part, type: 'image-data' as const }));
  return { type: 'content', value };
}
