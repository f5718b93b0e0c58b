import { resolve } from 'node:path';
import { checkSpelling } from '../../src/protocol/support/spelling.js';
import { requirePeers } from '../peers.js';
import { GenerateError, type Warn } from '../problems.js';
import { readModule, writeModule } from '../user-schema/output.js';
import { watchInputs } from './watch.js';

/** The options of `generateServer`. */
export interface GenerateServerOptions {
  /** The module that exports the tagged functions. */
  readonly file: string;
  /** The module to write. By default `notes.generated.ts` for `notes.ts`. */
  readonly out?: string | undefined;
  /** The path of a tsconfig. By default the nearest to `file`. */
  readonly project?: string | undefined;
  /** Writes nothing, so that `changed` says whether `out` is out of date. */
  readonly check?: boolean | undefined;
  /** Hears of tags that have no effect. */
  readonly warn?: Warn | undefined;
  readonly onProgress?: ((step: string) => void) | undefined;
}

/** What `generateServer` wrote. */
export interface GeneratedServer {
  readonly out: string;
  /** Whether `out` held something else before. */
  readonly changed: boolean;
  readonly tools: number;
  readonly resources: number;
  readonly prompts: number;
}

/** The options of `watchServer`: those of `generateServer`, and where each run's outcome goes. */
export interface WatchServerOptions extends Omit<GenerateServerOptions, 'check'> {
  readonly onResult: (result: GeneratedServer) => void;
  /** Hears why a run failed. The module stays as it was, and watching goes on. */
  readonly onError: (error: unknown) => void;
  /** Ends the watch. */
  readonly signal?: AbortSignal | undefined;
}

/** Writes a module whose `register(server)` adds the tagged functions of a file. It needs `ts-morph` and `ajv`. */
export async function generateServer(options: GenerateServerOptions): Promise<GeneratedServer> {
  checkSpelling('generateServer', options, 'file out project check warn onProgress');
  requirePeers('ts-morph', 'ajv');
  return generate(options, () => {});
}

/** Like `generateServer`, now and whenever the file, what it imports or its tsconfig changes. */
export async function watchServer({ onResult, onError, signal, ...options }: WatchServerOptions): Promise<void> {
  checkSpelling('watchServer', options, 'file out project warn onProgress onResult onError signal');
  requirePeers('ts-morph', 'ajv');
  await watchInputs(outOf(options), (onInput) => generate(options, onInput).then(onResult, onError), signal);
}

function outOf({ file, out }: GenerateServerOptions): string {
  return out ?? file.replace(/(?:\.(m?)tsx?)?$/, '.generated.$1ts');
}

async function generate(options: GenerateServerOptions, onInput: (path: string) => void): Promise<GeneratedServer> {
  const { file, project, check } = options;
  const out = outOf(options);
  const { warn = () => {}, onProgress = () => {} } = options;
  if (resolve(out) === resolve(file)) throw new GenerateError(`${file} cannot be both the input and the output.`);
  const { build } = await import('./build.js');
  const { text, definitions } = await build({ file, out, project, warn, onProgress, onInput });
  onInput(out);
  const changed = readModule(out, 'server') !== text;
  if (changed && !check) writeModule(out, 'server', text);
  const count = (kind: string): number => definitions.filter((definition) => definition.kind === kind).length;
  return { out, changed, tools: count('tool'), resources: count('resource'), prompts: count('prompt') };
}
