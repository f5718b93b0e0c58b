import { toolResultExtras } from '../../../generated/constants.js';
import type { CallToolRequestParams, CallToolResult } from '../../../generated/types.js';
import type { Parser } from '../../json-schema/parse/parser.js';
import { objectParserOf, parserOf } from '../../json-schema/parse/parsers.js';
import { isPromise } from '../../loading/lazy.js';
import { invalidParams, McpError } from '../../protocol/errors.js';
import { describeIssues } from '../../protocol/issues.js';
import { isRecord, quote } from '../../protocol/json.js';
import type { Awaitable } from '../../protocol/support/awaitable.js';
import { wellFormed } from '../../protocol/wire/encode-message.js';
import { headerBindings } from '../../protocol/wire/header-bindings.js';
import type { ToolDefinition } from '../api/definitions.js';
import { InputRequired } from '../api/input-required.js';
import { JsonResult, ToolError } from '../api/results.js';
import { askingHandler, type Handler } from '../asking/asking-handler.js';
import { mapped } from '../pipeline/map-error.js';
import { requireParamMirrors } from '../pipeline/mirrored-headers.js';
import { modelRow } from '../pipeline/model-rows.js';
import { ArgumentFailure, askOutcomeOf, failure, type Outcome } from '../pipeline/outcome.js';
import { report } from '../pipeline/request-context.js';
import type { Round } from '../pipeline/round.js';
import { requireScopes, scopesOf } from '../pipeline/scopes.js';
import { describe } from './definition.js';
import type { ToolEntry } from './entries.js';
import type { Registry } from './registry.js';
import { isWholeResult, losesContent } from './tool-results.js';

export function toolEntry(
  { parsing }: Registry,
  name: string,
  definition: ToolDefinition,
  handler: Handler,
): ToolEntry {
  if (!/^[\w.-]{1,128}$/.test(name)) throw new TypeError('a name is 1 to 128 letters, digits, "_", "-" or "."');
  const { input: inputSchema, output: outputSchema, replay, singleUse, scopes, tags, ...rest } = definition;
  const { repairArguments = parsing.repairArguments, ...fields } = rest;
  if ('inputSchema' in fields || 'outputSchema' in fields) throw new TypeError('name its schemas "input" and "output"');
  const input = objectParserOf(inputSchema, parsing, repairArguments);
  const output = outputSchema === undefined ? undefined : parserOf(outputSchema, 'output', parsing);
  const described = { ...fields, name, inputSchema: input.json, outputSchema: output?.json };
  const respond = askingHandler(handler, definition, parsing);
  return {
    key: name,
    scopes: scopesOf(definition),
    tags,
    singleUse,
    description: describe(modelRow('tools/list').paged.item, described),
    bindings: headerBindings(input.json),
    async run(args, round) {
      let returned: unknown;
      try {
        const outcome = input.parse(args);
        const parsed = isPromise(outcome) ? await outcome : outcome;
        if (parsed.issues) return new ArgumentFailure(`Invalid arguments: ${describeIssues(parsed.issues)}`);
        returned = await respond(parsed.value, round);
      } catch (error) {
        return failureFrom(await mapped(error, round), round);
      }
      return returned instanceof InputRequired ? askOutcomeOf(returned, singleUse) : resultFrom(returned, output, name);
    },
  };
}

export function callTool({ tools }: Registry, params: CallToolRequestParams, round: Round): Promise<Outcome> {
  const { name, arguments: args = {} } = params;
  const tool = tools.get(name);
  if (!tool) throw invalidParams(`Unknown tool: ${quote(name)}`);
  requireScopes(round, tool);
  if (round.mirror) requireParamMirrors(round.mirror, tool.bindings, params);
  return tool.run(args, round);
}

function failureFrom(error: unknown, round: Round): CallToolResult {
  if (error instanceof ToolError) return failure(error.message);
  if (error instanceof McpError) throw error;
  report(error, round);
  return failure('The tool failed because of an internal error.');
}

function resultFrom(returned: unknown, output: Parser | undefined, name: string): Awaitable<CallToolResult> {
  if (returned instanceof JsonResult) return structuredResult(returned, output, name);
  if (output && isWholeResult(returned, output)) {
    if (returned.isError) return { ...returned, content: returned.content ?? [], resultType: 'complete' };
    return structuredResult({ value: returned.structuredContent, extras: returned }, output, name);
  }
  if (output) return structuredResult({ value: returned, extras: {} }, output, name);
  if (typeof returned === 'string') return { resultType: 'complete', content: [{ type: 'text', text: returned }] };
  if (isRecord(returned) && 'content' in returned) return { ...returned, resultType: 'complete' } as CallToolResult;
  throw new TypeError(
    `Tool "${name}" has no output schema, so it must return a string, { content } or json(value). ` +
      'To return a plain value, give it `output`',
  );
}

async function structuredResult(
  { value: given, extras }: Pick<JsonResult, 'value' | 'extras'>,
  output: Parser | undefined,
  name: string,
): Promise<CallToolResult> {
  // A promise that was not awaited would be sent as `{}`.
  const value = isPromise(given) ? await given : given;
  const parsed = output ? await output.parse(value) : { value };
  if (output && losesContent(value, parsed.issues ? undefined : parsed.value, output)) {
    throw new TypeError(
      `Tool "${name}" has an output schema, so it must return its value, json(value, { content }) or { content, isError: true }`,
    );
  }
  if (parsed.issues) throw new TypeError(`Tool "${name}" returned invalid output: ${describeIssues(parsed.issues)}`);
  const text: string | undefined = JSON.stringify(parsed.value);
  if (text === undefined) throw new TypeError(`Tool "${name}" returned a value that JSON cannot carry`);
  const content: CallToolResult['content'] = extras.content ?? [{ type: 'text', text: wellFormed(text) }];
  const result: CallToolResult = { resultType: 'complete', content, structuredContent: parsed.value };
  for (const name of toolResultExtras) {
    const extra = (extras as Partial<CallToolResult>)[name];
    if (name === '_meta' ? extra : extra != null) Object.assign(result, { [name]: extra });
  }
  return result;
}
