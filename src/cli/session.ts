import { constants } from 'node:os';
import { type Client, type ClientOptions, connect } from '../client.js';
import { clearStatus, note, showStatus, showStderr, warn } from '../terminal/output.js';
import { stopSignal } from '../terminal/stop-signal.js';
import { shorten } from './explain.js';
import type { Invocation } from './invocation.js';
import { startRecording } from './recording.js';
import { resolveTarget } from './target.js';

/** Connects, runs `work`, and closes. Ctrl-C fires its signal; a second one ends the process at once. */
export async function withClient(
  { named, serverCommand, options }: Omit<Invocation, 'words'>,
  extra: ClientOptions,
  work: (client: Client, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const { target, clientOptions } = await resolveTarget(
    named,
    serverCommand,
    options,
    options.verbose ? showStderr : undefined,
  );
  const recording = options.record === undefined ? undefined : startRecording(options.record);
  const onMessage: ClientOptions['onMessage'] = (direction, text) => {
    recording?.add(text);
    extra.onMessage?.(direction, text);
  };
  const signal = stopSignal((name) => 128 + constants.signals[name]);

  let client: Client | undefined;
  try {
    showStatus('Connecting');
    client = await connect(target, {
      ...clientOptions,
      // A spawned server that crashes is reported, and not restarted.
      ...('open' in Object(target) && { limits: { reconnects: 0 } }),
      onDiagnostic: ({ message }) => warn(shorten(message)),
      ...extra,
      onMessage,
      signal,
    });
    showStatus('Waiting for the server');
    await work(client, signal);
  } catch (error) {
    if (!signal.aborted) throw error;
    note('yellow', 'cancelled', client ? 'The request was stopped.' : 'Nothing was asked.');
  } finally {
    clearStatus();
    await client?.close();
    recording?.close();
  }
  recording?.assertWhole();
}
