import { type Command, Option } from 'commander';
import type { GeneratedServer } from '../../../codegen/server/index.js';
import { clearStatus, count, note, showStatus, warn } from '../../terminal/output.js';
import { oneLine } from '../../terminal/printable.js';
import { explain } from '../explain.js';
import { UsageError } from '../usage-error.js';

interface Options {
  readonly out?: string;
  readonly project?: string;
  readonly watch?: boolean;
  readonly check?: boolean;
}

const examples = `
Tag each exported function with @tool, @resource <uri> or @prompt in its /** comment */.

Examples:
  tenon generate server src/notes.ts
  tenon generate server src/notes.ts --out src/generated/notes.ts --watch
  tenon generate server src/notes.ts --check`;

export function addGenerateServer(generate: Command): void {
  generate
    .command('server')
    .description('write a module that registers tagged functions, with schemas made from their types')
    .argument('<file>', 'the TypeScript module that exports the functions')
    .option('-o, --out <file>', 'the module to write (default: FILE.generated.ts)')
    .option('-p, --project <tsconfig>', 'the tsconfig (default: the nearest to the file)')
    .option('-w, --watch', 'write it again whenever the file or its imports change')
    .addOption(new Option('--check', 'write nothing, and fail if the module is out of date').conflicts('watch'))
    .addHelpText('after', examples)
    .action(run);
}

async function run(file: string, { watch, ...given }: Options): Promise<void> {
  if (given.out !== undefined && !/(?<!\.d)\.m?ts$/.test(given.out))
    throw new UsageError('--out takes a TypeScript module, such as notes.generated.ts');
  const { generateServer, watchServer } = await import('../../../codegen/server/index.js');
  const options = { ...given, file, warn, onProgress: showStatus };
  if (watch) return watchServer({ ...options, onResult: report, onError: reportFailure });

  const result = await generateServer(options).catch(reportFailure);
  if (!result) {
    process.exitCode = 1;
    return;
  }
  if (!given.check) return report(result);
  clearStatus();
  console.log(oneLine(`${result.out} is ${result.changed ? 'out of date' : 'up to date'}.`));
  if (result.changed) process.exitCode = 1;
}

function report({ out, tools, resources, prompts }: GeneratedServer): void {
  const counts = [count(tools, 'tool'), count(resources, 'resource'), count(prompts, 'prompt')];
  clearStatus();
  console.log(oneLine(`${out} registers ${counts.join(', ')}.`));
}

/** The generator's error has one line for each problem. */
function reportFailure(error: unknown): undefined {
  for (const line of explain(error).split('\n')) note('red', 'error', line);
}
