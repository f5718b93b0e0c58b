import { writeFile } from 'node:fs/promises';
import type { LoggingLevel, ReadResourceResult } from '../../generated/types.js';
import type { CallOptions, Client } from '../client.js';
import { clientTasks } from '../extensions/tasks/client/client-tasks.js';
import { clearStatus, count, note } from '../terminal/output.js';
import { printableJson } from '../terminal/printable.js';
import { parsePair, promptShape, toArguments } from './arguments.js';
import { answerers } from './ask/answerers.js';
import { Prompter } from './ask/prompter.js';
import type { Invocation } from './invocation.js';
import { findNamed } from './listings.js';
import { withClient } from './session.js';
import { Shape } from './shape.js';
import { showLog, showProgress } from './show/reports.js';
import { showContents, showMessages, showToolResult } from './show/results.js';
import { defaultTimeout } from './target.js';
import { UsageError } from './usage-error.js';

export interface RequestOptions {
  readonly json?: boolean;
  readonly logLevel: LoggingLevel;
  readonly root?: readonly string[];
  readonly out?: string;
}

type Request = Invocation<RequestOptions>;

export async function call(invocation: Request): Promise<void> {
  const [name, ...words] = invocation.words;
  if (name === undefined) throw new UsageError('Give a target and the name of a tool.');
  const pairs = words.map(parsePair);
  await attend(invocation, async (client, options) => {
    const { inputSchema } = findNamed(await client.listTools(options), name, 'tool');
    const result = await client.callTool(name, toArguments(pairs, Shape.of(inputSchema), name), options);
    print(invocation, result, showToolResult);
    if (!result.isError) return;
    note('red', 'error', 'The tool reported a failure.');
    process.exitCode = 1;
  });
}

export async function prompt(invocation: Request): Promise<void> {
  const [name, ...words] = invocation.words;
  if (name === undefined) throw new UsageError('Give a target and the name of a prompt.');
  const pairs = words.map(parsePair);
  await attend(invocation, async (client, options) => {
    const shape = promptShape(findNamed(await client.listPrompts(options), name, 'prompt'));
    const args = toArguments(pairs, shape, name) as Record<string, string>;
    print(invocation, await client.getPrompt(name, args, options), showMessages);
  });
}

export async function read(invocation: Request): Promise<void> {
  const [uri, ...others] = invocation.words;
  const { out, json } = invocation.options;
  if (uri === undefined || others.length > 0) throw new UsageError('Give a target and one URI.');
  if (out !== undefined && json) throw new UsageError('Give --out or --json, not both.');
  await attend(invocation, async (client, options) => {
    const result = await client.readResource(uri, options);
    if (out === undefined) print(invocation, result, showContents);
    else await save(result, out);
  });
}

/** Runs a request with a person in attendance, who sees its progress and logs and answers its questions. */
async function attend(
  invocation: Request,
  work: (client: Client, options: CallOptions) => Promise<void>,
): Promise<void> {
  const { logLevel, root, timeout = defaultTimeout } = invocation.options;
  const prompter = new Prompter(timeout * 1000);
  const onProgress: CallOptions['onProgress'] = (progress) => prompter.isWaiting || showProgress(progress);
  const extra = { ...answerers(prompter, root), logLevel, onLog: showLog, extensions: [clientTasks()] };
  try {
    await withClient(invocation, extra, (client, signal) => work(client, { signal, onProgress }));
  } finally {
    prompter.close();
  }
}

function print<Result>({ options }: Request, result: Result, show: (result: Result) => string): void {
  clearStatus();
  const text = options.json ? printableJson(result) : show(result);
  if (text !== '') console.log(text.replace(/\n$/, ''));
}

async function save({ contents }: ReadResourceResult, file: string): Promise<void> {
  const [only, ...others] = contents;
  if (!only || others.length > 0)
    throw new Error(`--out saves one part, and the resource has ${contents.length}. Use --json.`);
  const bytes = 'text' in only ? Buffer.from(only.text) : Buffer.from(only.blob, 'base64');
  if (file === '-') return void process.stdout.write(bytes);
  await writeFile(file, bytes);
  note('green', 'saved', `${count(bytes.length, 'byte')} in ${file}`);
}
