import { clientTables } from '../../../generated/client.js';
import { inputTables } from '../../../generated/inputs.js';
import { legacyTables } from '../../../generated/legacy.js';
import { legacyRevisions, modernRevisions, type Revision } from '../../../generated/revisions.js';
import { serverTables } from '../../../generated/server.js';
import * as tasks from '../../../generated/tasks/methods.js';
import type { Check, NotificationRow, RequestRow, Rows } from '../table.js';

export type Sender = 'client' | 'server';

/** All that either side may send under one revision, and its tasks extension. */
export interface RevisionRules {
  readonly revision: Revision;
  readonly requests: Readonly<Record<Sender, Rows<RequestRow>>>;
  readonly notifications: Readonly<Record<Sender, Rows<NotificationRow>>>;
  /** Present in the modern revisions, where a server asks in an `input_required` result and not by its own request. */
  readonly asks?: { readonly rows: Rows<RequestRow>; readonly inputRequiredResult: Check };
  readonly batches: boolean;
}

/** The rules of every revision, newest first. */
export function loadRules(): Promise<RevisionRules[]> {
  const modern = modernRevisions.map(
    async (revision): Promise<RevisionRules> => ({
      revision,
      requests: { client: { ...tasks.requests, ...serverTables[revision].requests }, server: {} },
      notifications: {
        client: serverTables[revision].notifications,
        server: { ...tasks.notifications, ...clientTables[revision].notifications },
      },
      asks: inputTables[revision],
      batches: false,
    }),
  );
  const legacy = legacyRevisions.map(async (revision): Promise<RevisionRules> => {
    const load = legacyTables[revision];
    const [server, client, inputs, gaps] = await Promise.all([
      load.server(),
      load.client(),
      load.inputs(),
      load.gaps(),
    ]);
    return {
      revision,
      requests: { client: server.requests, server: inputs },
      notifications: { client: server.notifications, server: client.notifications },
      batches: gaps.batches,
    };
  });
  return Promise.all([...modern, ...legacy]);
}
