import { capabilityFlags } from '../../../generated/constants.js';
import type { MessageRow } from '../table.js';

/** The value that declares a row's capability: `true` if the row or the model marks it as a flag, else `{}`. */
export function declarationOf({
  capability = [],
  capabilityFlag,
}: Pick<MessageRow, 'capability' | 'capabilityFlag'>): true | object {
  return capabilityFlag || capabilityFlags.includes(capability.join('.')) || {};
}
