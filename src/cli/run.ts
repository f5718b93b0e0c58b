import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { note } from '../terminal/output.js';
import { tolerateLostLogs } from '../transports/stdio/lost-logs.js';
import { addCommands } from './commands/index.js';
import { explain } from './explain.js';
import { UsageError } from './usage-error.js';

const exitCodes = { fine: 0, failure: 1, usage: 2 };

/** Runs the `tenon` command. A command that has findings sets `process.exitCode`; one that fails throws. */
export async function run(argv: readonly string[]): Promise<number> {
  const dashes = argv.indexOf('--');
  const program = new Command('tenon')
    .description('Start, try, check and generate code for Model Context Protocol servers.')
    .version(manifest.version)
    .showHelpAfterError('(add --help for usage and examples)')
    .exitOverride();
  // What follows `--` is a server's command line, which the parser would merge with our own arguments.
  addCommands(program, dashes < 0 ? undefined : argv.slice(dashes + 1));
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may leave early.
    if (error.code === 'EPIPE') process.exit();
    note('red', 'error', `The output could not be written: ${error.message}`);
    process.exit(exitCodes.failure);
  });
  tolerateLostLogs();
  try {
    await program.parseAsync(dashes < 0 ? argv : argv.slice(0, dashes), { from: 'user' });
    return exitCodes.fine;
  } catch (error) {
    const code = report(error);
    if (code === exitCodes.usage && dashes < 0 && process.platform === 'win32')
      note('yellow', 'hint', 'If you typed -- in PowerShell, it was dropped. Write it in quotes, as "--".');
    return code;
  }
}

/** Prints a failure, unless the parser has done so, and gives its exit code. */
function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? exitCodes.fine : exitCodes.usage;
  note('red', 'error', explain(error));
  return error instanceof UsageError ? exitCodes.usage : exitCodes.failure;
}
