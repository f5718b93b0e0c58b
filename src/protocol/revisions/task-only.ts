import { modernRevisions } from '../../../generated/revisions.js';
import { valueAt } from '../json.js';

/** Whether a tool runs only as an experimental task of 2025-11-25, which the client cannot start. */
export function isTaskOnly(tool: unknown, revision: string | undefined): boolean {
  return (
    valueAt(tool, ['execution', 'taskSupport']) === 'required' && !modernRevisions.some((each) => each === revision)
  );
}
