import { errorCodes } from '../../../../generated/constants.js';
import type { Facts } from '../../../../generated/facts.js';
import { modernGaps } from '../../../../generated/gaps.js';
import { McpError } from '../../../protocol/errors.js';
import { own, valueAt } from '../../../protocol/json.js';
import { translate } from '../../../protocol/revisions/translate.js';
import { digestOf } from '../../../protocol/support/digest.js';
import { callerKey } from '../../../server/runtime/caller.js';
import { isLegacyRevision } from '../../../server/serving/era.js';
import { tasksId } from '../task.js';

/** Whether the client declares the tasks extension, under a revision that has extensions. */
export function takesTasks({ protocolVersion, clientCapabilities }: Facts): boolean {
  return !isLegacyRevision(protocolVersion) && Boolean(valueAt(clientCapabilities, ['extensions', tasksId]));
}

export function requireTasks(facts: Facts): void {
  if (takesTasks(facts)) return;
  if (isLegacyRevision(facts.protocolVersion)) {
    throw new McpError(errorCodes.InvalidRequest, `This needs ${tasksId}, which ${facts.protocolVersion} cannot use`);
  }
  const gaps = own(modernGaps, facts.protocolVersion);
  throw new McpError(errorCodes.MissingRequiredClientCapability, `This needs a client that declares ${tasksId}`, {
    requiredCapabilities: translate({ extensions: { [tasksId]: {} } }, gaps?.clientCapabilities),
  });
}

export function creatorOf(facts: Facts): Promise<string> {
  return digestOf(callerKey(facts));
}
