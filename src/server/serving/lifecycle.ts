import { messageOf } from '../../protocol/errors.js';
import type { Extension } from '../api/extension.js';
import type { Server } from '../api/server.js';
import type { Runtime } from '../runtime/runtime.js';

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
  { log, transports }: Runtime,
  assertReady: () => void,
): Lifecycle {
  let own = 0;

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

  async function release(): Promise<void> {
    for (const extension of --own === 0 ? extensions : []) {
      try {
        await extension.stop?.(server);
      } catch (error) {
        log.warn(`The extension ${extension.id} failed to stop: ${messageOf(error)}`);
      }
    }
    await transports.add(-1);
  }

  return { assertReady, open };
}
