import type { Announcement } from './announcer.js';
import type { Changing } from './changing.js';
import { governorOf } from './governor.js';

export { Changes } from '../runtime/changes.js';
export { listen } from './listen.js';

/** Sends a change to the listeners on every replica, unless it is about a URI that the server leaves out. */
export async function publishShown(server: Changing, { method, params = {}, subject }: Announcement): Promise<void> {
  if (typeof params.uri === 'string' && governorOf(server, params.uri)?.isHidden) return;
  await (await server.runtime.changes()).publish(method, subject, params);
}
