import type { Client } from '../../src/client.js';
import { messageOf } from '../../src/protocol/errors.js';
import type { JsonRecord } from '../../src/protocol/json.js';
import type { CompleteRequestParams, Prompt, Resource, ResourceTemplate, Tool } from '../../src/protocol.js';
import type { Peer } from './connection/peer.js';
import { isLoss, isShutdown } from './failure.js';
import { expandTemplate, templateSchema } from './form/uri-template.js';

export type Kind = 'tool' | 'resource' | 'prompt';

export type Request =
  | { readonly method: 'tools/call'; readonly name: string; readonly input: JsonRecord }
  | { readonly method: 'prompts/get'; readonly name: string; readonly input: JsonRecord }
  | { readonly method: 'resources/read'; readonly uri: string };

/** Something that a person can try. */
export interface Entry {
  readonly id: string;
  readonly kind: Kind;
  readonly name: string;
  readonly tags: readonly string[];
  readonly uri?: string;
  readonly definition: Tool | Resource | ResourceTemplate | Prompt;
  readonly schema: unknown;
  /** The `ref` to send in `completion/complete` for one of this entry's arguments. */
  readonly reference?: CompleteRequestParams['ref'];
  requestFor(input: JsonRecord): Request;
}

export function declaredKinds({ serverCapabilities }: Client): Kind[] {
  return (['tool', 'resource', 'prompt'] as const).filter((kind) => serverCapabilities[`${kind}s`]);
}

/** A list that fails is reported, and the others are still shown. Rejects if the server is gone, or is going. */
export async function loadCatalog(
  { client, tap: { originals } }: Peer,
  onFault: (message: string) => void,
  kinds = declaredKinds(client),
): Promise<Entry[]> {
  const asSent = ({ inputSchema, outputSchema, ...rest }: Tool): Tool => ({
    ...rest,
    inputSchema: originals.of(inputSchema),
    ...(outputSchema && { outputSchema: originals.of(outputSchema) }),
  });
  const readers: Record<Kind, (() => Promise<Entry[]>)[]> = {
    tool: [async () => (await client.listTools()).map(asSent).map(toolEntry)],
    resource: [
      async () => (await client.listResources()).map(resourceEntry),
      async () => (await client.listResourceTemplates()).map(resourceEntry),
    ],
    prompt: [async () => (await client.listPrompts()).map(promptEntry)],
  };
  const lists = await Promise.allSettled(kinds.flatMap((kind) => readers[kind]).map((read) => read()));
  const errors = lists.flatMap((list) => (list.status === 'rejected' ? [list.reason] : []));
  const shutdown = errors.find(isShutdown);
  if (shutdown) throw shutdown;
  if (errors.length > 0 && errors.length === lists.length && errors.every(isLoss)) throw errors[0];
  for (const error of errors) onFault(`A list could not be read: ${messageOf(error)}`);
  const entries = lists.flatMap((list) => (list.status === 'fulfilled' ? list.value : []));
  return [...new Map(entries.map((entry) => [entry.id, entry])).values()];
}

function toolEntry(tool: Tool): Entry {
  const { readOnlyHint, destructiveHint, idempotentHint } = tool.annotations ?? {};
  const hints = { 'read-only': readOnlyHint, destructive: destructiveHint, idempotent: idempotentHint };
  return {
    id: `tool ${tool.name}`,
    kind: 'tool',
    name: tool.name,
    tags: Object.entries(hints).flatMap(([tag, applies]) => (applies ? tag : [])),
    definition: tool,
    schema: tool.inputSchema,
    requestFor: (input) => ({ method: 'tools/call', name: tool.name, input }),
  };
}

function resourceEntry(definition: Resource | ResourceTemplate): Entry {
  const isTemplate = 'uriTemplate' in definition;
  const uri = isTemplate ? definition.uriTemplate : definition.uri;
  return {
    id: `resource ${uri}`,
    kind: 'resource',
    name: definition.name,
    tags: [isTemplate ? 'template' : [], definition.mimeType ?? []].flat(),
    uri,
    definition,
    schema: isTemplate ? templateSchema(uri) : {},
    ...(isTemplate && { reference: { type: 'ref/resource', uri } }),
    requestFor: (input) => ({ method: 'resources/read', uri: isTemplate ? expandTemplate(uri, input) : uri }),
  };
}

function promptEntry(prompt: Prompt): Entry {
  const all = prompt.arguments ?? [];
  const properties = all.map(({ name, title, description }) => [name, { type: 'string', title, description }]);
  const required = all.filter((each) => each.required).map(({ name }) => name);
  return {
    id: `prompt ${prompt.name}`,
    kind: 'prompt',
    name: prompt.name,
    tags: [],
    definition: prompt,
    schema: { properties: Object.fromEntries(properties), required },
    reference: { type: 'ref/prompt', name: prompt.name },
    requestFor: (input) => ({ method: 'prompts/get', name: prompt.name, input }),
  };
}
