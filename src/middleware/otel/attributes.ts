import type { Attributes } from '@opentelemetry/api';
import type { MiddlewareRequest } from '../../protocol/middleware-request.js';

/** What a request is about, in the conventions' terms. */
interface Subject {
  /** The tool or prompt. It joins the span's name. */
  readonly name?: string;
  readonly naming?: Attributes;
  readonly kind?: Attributes;
  /** Attributes for the span only, since they have too many distinct values for a metric. */
  readonly details?: Attributes;
}

const longestText = 1_024;
const longestContent = 8_192;

export function subjectOf({ method, params }: MiddlewareRequest): Subject {
  if (typeof params.uri === 'string') return { details: { 'mcp.resource.uri': clipped(params.uri) } };
  if (typeof params.name !== 'string') return {};
  const name = clipped(params.name);
  if (method === 'prompts/get') return { name, naming: { 'gen_ai.prompt.name': name } };
  if (method !== 'tools/call') return {};
  return { name, naming: { 'gen_ai.tool.name': name }, kind: { 'gen_ai.operation.name': 'execute_tool' } };
}

export function transportOf(isHttp: boolean): Attributes {
  return isHttp ? { 'network.transport': 'tcp', 'network.protocol.name': 'http' } : { 'network.transport': 'pipe' };
}

export function clipped(text: string): string {
  return text.slice(0, longestText);
}

/** Gives `undefined` for a value that JSON cannot carry. Tracing does not throw, as the pipeline reports that. */
export function contentOf(value: unknown): string | undefined {
  try {
    return JSON.stringify(value)?.slice(0, longestContent);
  } catch {
    return undefined;
  }
}
