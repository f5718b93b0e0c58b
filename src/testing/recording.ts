import type {
  JSONRPCMessage,
  LoggingMessageNotificationParams,
  ProgressNotificationParams,
} from '../../generated/types.js';
import type { Diagnostic } from '../client.js';
import { fromAnyRevision } from '../protocol/revisions/any-revision.js';
import type { Question } from './script.js';

/** What a test client has seen since it began to connect, oldest first. The arrays grow in place. */
export interface Recorded {
  /** Progress notifications, without their `progressToken`, which differs from call to call. */
  readonly progress: Omit<ProgressNotificationParams, 'progressToken'>[];
  readonly logs: LoggingMessageNotificationParams[];
  /** The questions that were put to the script. */
  readonly questions: Question[];
  readonly diagnostics: Diagnostic[];
  /** Every message as it travelled, in the shapes of the revision in use. `sent` means sent by the client. */
  readonly messages: { readonly direction: 'sent' | 'received'; readonly message: JSONRPCMessage }[];
}

/** Progress and logs are taken from the wire, so each counts once, however many callbacks it goes to. */
export function recordMessage(recorded: Recorded, direction: 'sent' | 'received', text: string): void {
  const message = JSON.parse(text);
  recorded.messages.push({ direction, message });
  if (direction === 'sent') return;
  const params = fromAnyRevision('params', message.method, message.params);
  if (message.method === 'notifications/message') recorded.logs.push(params);
  if (message.method === 'notifications/progress') {
    const { progressToken: _, ...progress } = params;
    recorded.progress.push(progress);
  }
}
