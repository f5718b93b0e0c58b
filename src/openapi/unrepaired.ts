import { type CallToolResult, type Server, text } from '../index.js';
import { hostArgument } from '../protocol/support/host-argument.js';
import type { ApiTool } from './tools.js';

const mostNamed = 20;

/**
 * Does what needs the arguments as they were sent, since a handler sees them only after repair. It drops a host's own
 * argument, and tells the caller of an update which of its nulls cleared nothing.
 */
export function useUnrepairedArguments<Claims>(
  server: Server<unknown, unknown, Claims>,
  tools: ReadonlyMap<string, ApiTool>,
): void {
  server.use('tools/call', async ({ params }, _, next) => {
    const tool = tools.get(params.name);
    const { [hostArgument]: added, ...rest } = params.arguments ?? {};
    const isForeign = added !== undefined && tool?.names.has(hostArgument) === false;
    const result = await next(undefined, isForeign ? { arguments: rest } : undefined);
    const { content, isError } = result as Partial<CallToolResult>;
    if (!tool || !content || isError) return result;
    const unsent = tool.unsentNulls(rest.body).slice(0, mostNamed);
    if (unsent.length === 0) return result;
    const note = `The API's document allows no null to be sent for these, so they were left out: ${unsent.join(', ')}`;
    return { ...result, content: [...content, text(note)] };
  });
}
