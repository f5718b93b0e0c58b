import { messageOf } from '../../protocol/errors.js';
import type { Extension } from '../api/extension.js';
import type { Server } from '../api/server.js';
import type { Log } from '../runtime/log.js';

/** What happens when a server is first asked something, and when its last transport closes. */
export interface Lifecycle {
  /** Makes the checks that must wait until the definitions are all there. While it throws, serving and requests fail. */
  assertReady(): void;
  /** Counts a transport as open. It calls what this gives once it has drained, and the last one stops the extensions. */
  open(): () => Promise<void>;
}

export function lifecycleOf(
  server: Server,
  extensions: readonly Extension[],
  log: Log,
  assertReady: () => void,
): Lifecycle {
  let transports = 0;

  function open(): () => Promise<void> {
    assertReady();
    let released: Promise<void> | undefined;
    transports++;
    return () => {
      released ??= --transports === 0 ? stopExtensions() : Promise.resolve();
      return released;
    };
  }

  async function stopExtensions(): Promise<void> {
    for (const extension of extensions) {
      try {
        await extension.stop?.(server);
      } catch (error) {
        log.warn(`The extension ${extension.id} failed to stop: ${messageOf(error)}`);
      }
    }
  }

  return { assertReady, open };
}
