import { basename } from 'node:path';
import { connect, type Transport } from '../../client.js';
import { openBrowser } from '../../oauth/node/open-browser.js';
import { clearStatus, showStatus, showStderr, warn } from '../../terminal/output.js';
import { oneLine } from '../../terminal/printable.js';
import { stopSignal } from '../../terminal/stop-signal.js';
import { explain } from '../explain.js';
import { type ResolvedTarget, resolveTarget, type ServerCommand, type TargetOptions } from '../target.js';
import { UsageError } from '../usage-error.js';
import { type Relay, serveDev } from './dev-server.js';
import { HttpRelay } from './http-relay.js';
import { ProcessRelay } from './process-relay.js';
import { watchFiles } from './watch-files.js';

export interface DevOptions extends TargetOptions {
  readonly port?: number;
  readonly watch?: boolean;
  readonly watchPath?: readonly string[];
  readonly open: boolean;
}

/** Serves the playground until a signal comes, then ends every server that it has started. */
export async function runDev(named: string | undefined, command: ServerCommand, options: DevOptions): Promise<void> {
  const signal = stopSignal();
  const stopped = new Promise((resolve) => signal.addEventListener('abort', resolve));

  let processes: ProcessRelay | undefined;
  const resolved = await resolveTarget(named, command, options, (text) => {
    // Until the page is up, stderr shows only as the cause of a failure.
    if (!processes) return;
    showStderr(text);
    processes.announce({ type: 'stderr', text });
  });
  const { target, clientOptions } = resolved;
  const remote = typeof target === 'object' && 'url' in target ? target : undefined;
  const isWatching = options.watch === true || options.watchPath !== undefined;
  if (remote && isWatching) throw new UsageError('--watch restarts a command, and this target is a URL.');

  const changed = new AbortController();
  const onChange = (file: string): void => {
    changed.abort();
    console.error(oneLine(`${file} changed`));
    processes?.announce({ type: 'changed', file });
  };
  const watcher = isWatching ? await watchFiles(options.watchPath, onChange) : undefined;
  try {
    // After a change, what the old code does is of no interest.
    const outdated = AbortSignal.any([signal, changed.signal]);
    await tryTarget(resolved, outdated).catch((error) => {
      if (outdated.aborted) return clearStatus();
      if (!isWatching) throw error;
      warn(explain(error));
    });
    if (signal.aborted) return;

    if (!remote) processes = new ProcessRelay(target as Transport, named ?? basename(command?.[0] ?? ''));
    const relay: Relay = processes ?? new HttpRelay(String(remote?.url), remote?.headers, clientOptions);
    const server = await serveDev(relay, { port: options.port ?? 0, revision: options.protocolVersion });
    console.log(`Playground: ${server.url}`);
    console.error('Press Ctrl-C to stop.');
    if (options.open && process.stdout.isTTY) openBrowser(server.url);
    await stopped;
    await server.close();
  } finally {
    await watcher?.close();
  }
}

/** Connects once before the page opens, so that a wrong target is reported, and any sign-in done, in the terminal. */
async function tryTarget({ target, clientOptions }: ResolvedTarget, signal: AbortSignal): Promise<void> {
  showStatus('Asking the server');
  await (await connect(target, { ...clientOptions, signal })).close();
  clearStatus();
}
