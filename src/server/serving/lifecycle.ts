import { messageOf } from '../../protocol/errors.js';
import type { Extension } from '../api/extension.js';
import type { Server } from '../api/server.js';
import type { Pipeline } from '../pipeline/pipeline.js';
import type { Runtime } from '../runtime/runtime.js';

/** What happens when a server is first asked something, and when its last transport closes. */
export interface Lifecycle {
  /** Makes the checks that must wait until the definitions are all there. While it throws, serving and requests fail. */
  assertReady(): void;
  /** Counts a transport as open. Call the returned function once it has drained; the last one stops the extensions. */
  open(): () => Promise<void>;
}

export function lifecycleOf(
  server: Server,
  extensions: readonly Extension[],
  { log, transports }: Runtime,
  pipeline: Pipeline,
  assertReady: () => void,
): Lifecycle {
  let own = 0;
  let stopping = Promise.resolve();

  async function stopExtensions(): Promise<void> {
    for (const extension of extensions) {
      try {
        await extension.stop?.(server);
      } catch (error) {
        log.warn(`The extension ${extension.id} failed to stop: ${messageOf(error)}`);
      }
    }
  }

  /** Stops the extensions, after any earlier stop has finished. Skipped if the server has not been used since then. */
  function stop(): Promise<void> {
    if (pipeline.isUsed) stopping = stopping.then(stopExtensions);
    pipeline.isUsed = false;
    return stopping;
  }

  async function release(): Promise<void> {
    // The extensions stop when the server's own last transport closes, even if a server that mounts it is still open.
    await Promise.all([--own === 0 && stop(), transports.add(-1)]);
  }

  function open(): () => Promise<void> {
    assertReady();
    let released: Promise<void> | undefined;
    own++;
    transports.add(1);
    return () => {
      released ??= release();
      return released;
    };
  }

  transports.watch((change) => {
    pipeline.isUsed ||= change > 0;
    return change < 0 && transports.count === 0 && stop();
  });
  return { assertReady, open };
}
