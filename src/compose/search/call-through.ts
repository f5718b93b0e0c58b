import type { Tool } from '../../../generated/types.js';
import { fromText } from '../../json-schema/repair/from-text.js';
import { isRecord, quote } from '../../protocol/json.js';
import { hostArgument } from '../../protocol/support/host-argument.js';
import { backendOf, type DetouredRound, type Named } from '../../server/composition/backend.js';
import { isVisibleTo } from '../../server/composition/views.js';
import { failure } from '../../server/pipeline/outcome.js';

/**
 * Turns a call of `call_tool` into a call of the tool that it names, as it enters the outermost server. So every
 * middleware on the way runs once and sees the real tool, and progress, asks and tasks need no passing on.
 */
export function callThrough(readsOnly: boolean): NonNullable<Named['detour']> {
  return ({ prefix = '' }, sent, round: DetouredRound, next) => {
    const {
      name: given,
      arguments: written,
      [hostArgument]: _,
      ...unknown
    } = isRecord(sent.arguments) ? sent.arguments : ({} as never);
    // Models often send a JSON string where the schema asks for an object with no declared properties.
    const args = typeof written === 'string' ? (fromText(written) ?? written) : written;
    // Malformed arguments go on to `call_tool` itself, whose schema or handler reports the error.
    if (typeof given !== 'string' || !isRecord(args ?? {}) || Object.keys(unknown).length > 0) return next(sent, round);
    const name = given.startsWith(prefix) ? given : prefix + given;

    // The tool is looked at after the middleware, since a provider may need the locals that it adds.
    const beforeRouting: DetouredRound['beforeRouting'] = async (params, inner, route) => {
      const found = await backendOf(inner.server).find('tools', params.name as string, inner);
      const tool = (found?.entry?.description ?? {}) as Partial<Tool>;
      const real = quote(String(params.name));
      if (!found || !isVisibleTo('model', tool)) return failure(`There is no tool ${real}. Search for one.`);
      if (readsOnly && tool.annotations?.readOnlyHint !== true) {
        return failure(`${real} is not marked read-only, so it cannot be called this way.`);
      }
      // With nested searches, the checks of the outer `call_tool` must run too.
      return round.beforeRouting ? round.beforeRouting(params, inner, route) : route(params, inner);
    };
    // The client cannot have sent the real tool's `Mcp-Param-*` headers, so they are not checked.
    const onward: DetouredRound = { ...round, mirror: undefined, beforeRouting };
    return next({ ...sent, name, arguments: args ?? {} }, onward);
  };
}
