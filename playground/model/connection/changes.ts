import type { Client } from '../../../src/client.js';
import { messageOf } from '../../../src/protocol/errors.js';
import { metaKeys, modernRevisions } from '../../../src/protocol.js';
import { declaredKinds, type Entry, loadCatalog } from '../catalog.js';
import { isLoss } from '../failure.js';
import type { WireLog } from '../wire/wire-log.js';
import type { Alarm } from './alarm.js';
import type { Peer } from './peer.js';

/** Rings for each change that the server announces, and when it stops announcing them. Never rejects. */
export async function hearChanges(client: Client, alarm: Alarm, log: WireLog, signal: AbortSignal): Promise<void> {
  const { tools, prompts, resources } = client.serverCapabilities;
  const filter = {
    toolsListChanged: tools?.listChanged === true,
    promptsListChanged: prompts?.listChanged === true,
    resourcesListChanged: resources?.listChanged === true,
  };
  if (!Object.values(filter).includes(true)) return;
  try {
    for await (const _ of client.listen(filter, { signal })) alarm.ring('announcement');
  } catch (error) {
    log.note(`Changes are no longer announced: ${messageOf(error)}`);
  }
  alarm.ring('suspicion');
}

/**
 * Finds what has changed unannounced, as after a restart: the server's lists, or what it says of itself.
 * Rejects if the server is gone. Unless `isThorough`, it reads one kind of list.
 */
export function findChange(
  peer: Peer,
  shown: readonly Entry[],
  isThorough: boolean,
): Promise<'lists' | 'server' | undefined> {
  const kinds = isThorough || !shown[0] ? declaredKinds(peer.client) : [shown[0].kind];
  const gistOf = (entries: readonly Entry[]): string =>
    JSON.stringify(entries.filter(({ kind }) => kinds.includes(kind)).map(({ definition }) => definition));
  return peer.tap.quietly(async () => {
    const listsDiffer = gistOf(await loadCatalog(peer, () => {}, kinds)) !== gistOf(shown);
    if ((isThorough || listsDiffer || kinds.length === 0) && (await isAnother(peer.client))) return 'server';
    return listsDiffer ? 'lists' : undefined;
  });
}

/**
 * Whether the server's revision, capabilities, identity or instructions have changed since connecting. Always false
 * under a handshake revision, where the client notices a restart itself because its session ends.
 */
async function isAnother(client: Client): Promise<boolean> {
  const { protocolVersion, serverCapabilities, serverInfo, instructions } = client;
  if (!modernRevisions.some((revision) => revision === protocolVersion)) return false;
  try {
    const now = await client.request('server/discover');
    const described = [now.capabilities, now._meta?.[metaKeys.serverInfo] ?? serverInfo, now.instructions];
    return JSON.stringify(described) !== JSON.stringify([serverCapabilities, serverInfo, instructions]);
  } catch (error) {
    if (isLoss(error)) throw error;
    // A server that has come back with an older revision refuses the request. One that is only busy says 429 or 5xx.
    return Object(error).status === 400;
  }
}
