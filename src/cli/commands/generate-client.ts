import type { Command } from 'commander';
import type { Drift } from '../../../codegen/client/index.js';
import type { Client } from '../../client.js';
import { quote } from '../../protocol/json.js';
import { clearStatus, count, showStatus, warn } from '../../terminal/output.js';
import { oneLine } from '../../terminal/printable.js';
import {
  connectionFlags,
  isUrl,
  type ServerCommand,
  type TargetOptions,
  targetHelp,
  warnUnused,
  withTargetOptions,
} from '../target.js';
import { UsageError } from '../usage-error.js';

interface Options extends TargetOptions {
  readonly out: string;
  readonly from?: string;
  readonly name?: string;
  readonly check?: boolean;
  readonly trustSchemas?: boolean;
}

const examples = `
${targetHelp}

Examples:
  tenon generate client --out src/notes.ts http://127.0.0.1:3000/mcp
  tenon generate client --out src/notes.ts --config mcp.json notes
  tenon generate client --out src/notes.ts --from tools.json
  tenon generate client --out src/notes.ts --check -- node server.js`;

export function addGenerateClient(generate: Command, serverCommand: ServerCommand): void {
  const command = generate
    .command('client')
    .description("write a module with the types and checks of a server's tools and prompts")
    .argument('[target]', 'the server')
    .requiredOption('-o, --out <file>', 'the TypeScript module')
    .option('--from <file>', 'a saved tool list, in place of a target')
    .option('--name <Name>', "the name of the server's type (default: from the file's name)")
    .option('--check', 'write nothing, and fail if the server differs from the module')
    .option('--trust-schemas', "have the checks run the server's patterns");
  withTargetOptions(command)
    .addHelpText('after', examples)
    .action((named: string | undefined, options: Options) => run(named, serverCommand, options));
}

async function run(named: string | undefined, serverCommand: ServerCommand, options: Options): Promise<void> {
  const { checkClient, generateClient, isTypeName } = await import('../../../codegen/client/index.js');
  const { out, name, trustSchemas } = options;
  if (!/(?<!\.d)\.[cm]?ts$/.test(out)) throw new UsageError('--out takes a TypeScript module, such as notes.ts');
  if (name !== undefined && !isTypeName(name))
    throw new UsageError('--name takes letters and digits that start with a capital, and not Issue or Check');
  if (options.from !== undefined && (named ?? serverCommand) !== undefined)
    throw new UsageError('Give a target or --from, not both.');
  if (options.config === undefined && !isUrl(named) && /\.json$/i.test(named ?? ''))
    throw new UsageError(`Give a saved tool list as --from ${named}, or an mcp.json as --config ${named} NAME.`);

  const generate = async (from: string | Client): Promise<void> => {
    if (options.check) return report(await checkClient({ from, out, warn }), out);
    const onProgress = (done: number, total: number): void => showStatus(`Generating ${done} of ${total}`);
    const made = await generateClient({ from, out, name, trustSchemas, warn, onProgress });
    clearStatus();
    console.log(oneLine(`${out} has ${made.name}: ${count(made.tools, 'tool')}, ${count(made.prompts, 'prompt')}.`));
  };
  if (options.from !== undefined) {
    warnUnused(options, [...connectionFlags, 'protocolVersion'], '--from');
    return generate(options.from);
  }
  const { withClient } = await import('../session.js');
  await withClient({ named, serverCommand, options }, {}, (client, signal) => {
    // There is no call to cancel, and exiting ends a spawned server.
    signal.addEventListener('abort', () => process.exit());
    return generate(client);
  });
}

function report(drifts: readonly Drift[], out: string): void {
  clearStatus();
  for (const { kind, name, message, breaksCallers } of drifts)
    console.log(`${breaksCallers ? 'breaking  ' : 'compatible'}  ${oneLine(`${kind} ${quote(name)} ${message}`)}`);
  const breaking = drifts.filter((drift) => drift.breaksCallers).length;
  const state = drifts.length ? `out of date: ${count(drifts.length, 'change')}, ${breaking} breaking` : 'up to date';
  console.log(oneLine(`${out} is ${state}.`));
  if (drifts.length > 0) process.exitCode = 1;
}
