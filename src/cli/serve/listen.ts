import type { Server } from '../../index.js';
import { note } from '../../terminal/output.js';
import { stopSignal } from '../../terminal/stop-signal.js';
import { terminateAll } from '../../transports/stdio/process-tree.js';

/** How long children have to save their work. A host may send SIGKILL less than half a second after SIGTERM. */
const lastMs = 300;

/**
 * Starts to serve, over HTTP if a port is given and otherwise over stdio. Ctrl-C lets running calls finish.
 * @param cleanUp Runs once serving has ended, or has failed to start.
 */
export async function listen(server: Server, port: number | undefined, cleanUp = async () => {}): Promise<void> {
  if (port === undefined) {
    const stdio = await (await import('../../stdio.js')).serveStdio(server);
    stdio.closed.then(cleanUp);
    closeOnSignal(stdio.close);
    // A host that closes stdin and then sends SIGTERM sends SIGKILL next, which would orphan the children.
    process.on('SIGTERM', () => process.stdin.readableEnded && terminateAll(lastMs).then(() => process.exit(143)));
    return;
  }
  const http = await (await import('../../node.js')).serveHttp(server, { port }).catch(async (error) => {
    await cleanUp();
    throw error;
  });
  closeOnSignal(async () => {
    await http.close();
    await cleanUp();
    // The channel to a process manager, such as pm2, would keep the process alive until it is killed.
    if (process.connected) process.disconnect?.();
  });
  note('green', 'serving', http.url);
}

function closeOnSignal(close: () => void): void {
  stopSignal((name) => (name === 'SIGINT' ? 130 : undefined)).addEventListener('abort', () => void close());
}
