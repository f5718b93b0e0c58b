import type { Transport } from '../../client/connecting/carrier.js';
import { lazyModule } from '../../loading/lazy.js';
import { checkSpelling } from '../../protocol/support/spelling.js';

const children = /* @__PURE__ */ lazyModule(() => import('./child.js'));

/** The process that `spawnServer` starts. */
export interface SpawnServerOptions {
  command: string;
  args?: readonly string[] | undefined;
  /** Merged over a few safe variables such as `PATH` and `HOME`. The rest of this process's are not passed on. */
  env?: Readonly<Record<string, string | undefined>> | undefined;
  cwd?: string | undefined;
  /** Gets what the server writes to stderr, which is otherwise read and dropped. Its own failures are ignored. */
  onStderr?: ((text: string) => void) | undefined;
}

/** A target for `connect`: a server that runs as a child process, and is restarted if it crashes. */
export function spawnServer(options: SpawnServerOptions): Transport {
  checkSpelling('spawnServer', options, 'command args env cwd onStderr');
  if (!options?.command) throw new TypeError('spawnServer needs a command');
  return { reopens: true, open: async (listener) => (await children()).startChild(options, listener) };
}
