import { ClientError, type ClientOptions, RemoteError } from '../../client.js';
import { violation } from '../../protocol/check-body.js';
import { type FollowedExchange, followExchange } from '../../protocol/check-message.js';
import { oneLine } from '../../terminal/printable.js';
import { explain } from '../explain.js';
import type { Invocation } from '../invocation.js';
import { noneIfMissing } from '../listings.js';
import { withClient } from '../session.js';
import { connectionFlags, isUrl, warnUnused } from '../target.js';
import { UsageError } from '../usage-error.js';
import { readRecording, senderOf } from './recording.js';
import { Report } from './report.js';

export async function check(invocation: Invocation<{ json?: boolean }>): Promise<void> {
  const { named, words, options } = invocation;
  if (words.length > 0) throw new UsageError('Give one target or one file.');
  const file = options.config === undefined && !isUrl(named) ? named : undefined;
  if (file !== undefined) warnUnused(options, connectionFlags, 'a file');
  const exchange = await followExchange(options.protocolVersion);
  const report = new Report(file === undefined ? 'line ' : `${oneLine(file)}:`);
  let isWhole = false;
  try {
    if (file === undefined) await checkServer(invocation, exchange, report);
    else
      for await (const { line, message, sender } of readRecording(file))
        report.add(line, exchange.check(message, sender), message);
    // At this point, only a signal such as Ctrl-C can have set the exit code.
    isWhole = process.exitCode === undefined;
  } finally {
    report.print(options.json, isWhole);
  }
  if (report.violations > 0) process.exitCode ??= 1;
}

/** Connects and reads every list that the server declares. A message's line is the one that `--record` gives it. */
function checkServer(invocation: Invocation, exchange: FollowedExchange, report: Report): Promise<void> {
  let line = 0;
  const onMessage: ClientOptions['onMessage'] = (direction, text) =>
    report.add(++line, exchange.check(text, senderOf(direction)), text);
  // The client's diagnostics would repeat the findings.
  return withClient(invocation, { onMessage, onDiagnostic: undefined }, async (client, signal) => {
    const lists = [
      ['tools', () => client.listTools({ signal })],
      ['resources', () => client.listResources({ signal })],
      ['resources', () => client.listResourceTemplates({ signal }).catch(noneIfMissing)],
      ['prompts', () => client.listPrompts({ signal })],
    ] as const;
    for (const [capability, readList] of lists) {
      if (!client.serverCapabilities[capability]) continue;
      const before = report.violations;
      await readList().catch((error) => {
        const isReported = error instanceof ClientError && error.kind === 'invalid' && report.violations > before;
        if (isReported) return;
        if (!(error instanceof RemoteError)) throw error;
        const message = `${capability} are declared, and cannot be listed. ${explain(error)}`;
        report.addFinding(line, undefined, violation('/error', message));
      });
    }
  });
}
