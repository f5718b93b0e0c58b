import type { CallToolResult, Tool } from '../../generated/types.js';
import { type CallOptions, type Client, ClientError, RemoteError } from '../client.js';
import { follow } from '../json-schema/pointer.js';
import { messageOf } from '../protocol/errors.js';
import { definedIn, isRecord, type JsonRecord, mergeHeaders, quote } from '../protocol/json.js';
import { isTaskOnly } from '../protocol/revisions/task-only.js';
import { onAbort } from '../protocol/support/on-abort.js';
import { checkSpelling } from '../protocol/support/spelling.js';
import { type Answer, answerOf, failure, withoutImages } from './answer.js';
import { safeNames } from './names.js';
import { grammarForm } from './schemas/grammar.js';
import { type Form, plainForm } from './schemas/plain.js';

/** Which tools a model is given. The options of a call apply to the listing, and to every call of a tool. */
export interface ModelToolsOptions extends CallOptions {
  /** Leaves out the tools for which it gives `false`. The model can neither see nor call them. */
  include?: ((tool: Tool) => boolean) | undefined;
  /** With `true`, schemas keep only what llama.cpp can compile to a grammar, and references are written out for Ollama. */
  grammar?: boolean | undefined;
  /** With `false`, an image in a result becomes a note, for a model that reads only text. */
  images?: boolean | undefined;
}

/** The options of both OpenAI forms. */
export interface OpenAiToolsOptions extends ModelToolsOptions {
  /** With `false`, no tool is strict. By default, every tool whose schema allows it is strict. */
  strict?: boolean | undefined;
}

/** A client, whatever it knows of its server's types. */
export type ToolClient = Pick<Client, 'listTools' | 'callTool'>;

/** One call, or all that a model said in a turn: a message or response, or its parts. Other parts are ignored. */
export type Turn<Call> = Call | readonly (Call | { type: string })[] | { type: string } | Whole | null | undefined;

type Whole = { role: string; content?: unknown; tool_calls?: unknown } | { output: readonly { type: string }[] };

export function callsIn<Call extends { type: string }>(turn: Turn<Call>, type: Call['type']): Call[] {
  // A whole message, completion or response stands for its parts.
  const { tool_calls, output, content } = Object(follow(turn, ['choices', 0, 'message']) ?? turn);
  const parts = [[tool_calls, output, content].find(Array.isArray) ?? turn ?? []].flat();
  // Some servers that speak Chat Completions give a call no `type`.
  return parts.filter((item): item is Call => (item.type ?? (item.function && 'function')) === type);
}

interface Offer {
  readonly tool: Tool;
  readonly form: Form;
  /** What every provider's definition starts with. */
  readonly label: { name: string; description?: string };
}

/** The tools that a model is offered, in no provider's terms. */
export interface Toolbox {
  readonly offers: readonly Offer[];
  /** @param input The arguments, or their JSON. */
  call(name: string, input: unknown, options?: CallOptions): Promise<Answer>;
}

const mostNamesInHint = 20;

/** The error for a child that died or did not start ends by quoting its output, where a log may hold secrets. */
const lastWords = /: ".*"$/s;

/** @param preferredForm Tried on each schema before the plain form. */
export async function openToolbox(
  client: ToolClient,
  { include, grammar, images = true, ...shared }: ModelToolsOptions,
  preferredForm?: (schema: JsonRecord) => Form | undefined,
): Promise<Toolbox> {
  checkSpelling('', shared, 'include strict grammar images');
  const { protocolVersion } = client as Partial<Client>;
  const tools = (await client.listTools(shared)).filter(
    (tool) => isForModel(tool) && !isTaskOnly(tool, protocolVersion) && (!include || include(tool)),
  );
  const names = safeNames(
    tools.map(({ name }) => name),
    /[^\w-]/g,
  );
  const offers = new Map<string, Offer>();
  for (const tool of tools) {
    const name = names.get(tool.name) as string;
    const description = tool.description || tool.title;
    const form = preferredForm?.(tool.inputSchema) ?? plainForm(tool.inputSchema);
    offers.set(name, {
      tool,
      form: grammar ? grammarForm(form) : form,
      label: { name, ...(description && { description }) },
    });
  }

  async function call(name: string, input: unknown, own?: CallOptions): Promise<Answer> {
    const offer = offers.get(name);
    if (!offer) {
      const known = offers.size > mostNamesInHint ? 'those that you were given' : [...offers.keys()].join(', ');
      return failure(`There is no tool named ${quote(String(name))}. The tools are: ${known || 'none'}.`);
    }
    let args: JsonRecord;
    try {
      args = offer.form.restore(argumentsOf(input));
    } catch (error) {
      return failure(`The arguments must be one JSON object: ${messageOf(error)}. Correct them and call again.`);
    }
    // `AbortSignal.any` would not do: on Node 20, a long-lived signal keeps a trace of each one that is made from it.
    const controller = new AbortController();
    const { signal } = controller;
    const forgets = [shared.signal, own?.signal].map((given) => {
      if (given?.aborted) controller.abort(given.reason);
      return given && onAbort(given, () => controller.abort(given.reason));
    });
    try {
      const result = await (client as Client).callTool(offer.tool.name, args, { ...merged(shared, own), signal });
      const answer = answerOf(result as CallToolResult);
      return images ? answer : withoutImages(answer);
    } catch (error) {
      if (error instanceof RemoteError)
        return failure(`The server answered with error ${error.code}: ${error.message}`);
      if (!(error instanceof ClientError) || error.kind === 'aborted') throw error;
      const mayQuote = error.kind === 'closed' || error.kind === 'timeout';
      return failure(mayQuote ? error.message.replace(lastWords, '') : error.message);
    } finally {
      for (const forget of forgets) forget?.();
    }
  }
  return { offers: [...offers.values()], call };
}

/** One run's options over the toolbox's. `headers`, `meta` and the other records are merged by member. */
function merged(shared: CallOptions, own: CallOptions = {}): CallOptions {
  const [under, over] = [normalised(shared), normalised(own)];
  const options = laidOver(under, over) as JsonRecord;
  for (const name of ['headers', 'meta', 'timeout', 'capabilities', 'onAsk'])
    options[name] = laidOver(under[name], over[name]);
  return options;
}

/** Puts headers' names in lower case, and a bare `timeout` in its full form, so that the members of two options match. */
function normalised({ headers, timeout, ...rest }: CallOptions): JsonRecord {
  return {
    ...rest,
    headers: headers && mergeHeaders(headers),
    timeout: typeof timeout === 'number' && timeout > 0 ? { idleMs: timeout } : timeout,
  };
}

/** Like a spread, except that `undefined` erases nothing. */
function laidOver(under: unknown, over: unknown): unknown {
  if (!isRecord(under) || !isRecord(over)) return over ?? under;
  return { ...under, ...definedIn(over) };
}

/** An MCP App can hide a tool from the model, and keep it for its own view, with `_meta.ui.visibility`. */
function isForModel(tool: Tool): boolean {
  const visibility = follow(tool, ['_meta', 'ui', 'visibility']);
  return !Array.isArray(visibility) || visibility.includes('model');
}

/** Models send an empty text to a tool that takes nothing. */
function argumentsOf(input: unknown): JsonRecord {
  const value = typeof input === 'string' ? JSON.parse(input.trim() || '{}') : (input ?? {});
  if (!isRecord(value)) throw new TypeError('they are JSON of another kind');
  return value;
}
