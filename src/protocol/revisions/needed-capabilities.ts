import { elicitationModes } from '../../../generated/constants.js';
import type { ClientCapabilities } from '../../../generated/types.js';
import type { MessageGaps } from '../gaps.js';
import { isRecord, type JsonRecord, valueAt } from '../json.js';
import type { MessageRow } from '../table.js';

/** The members of its capability that a client must declare before it may be sent this ask. */
function featuresOf({ method, capability = [] }: MessageRow, params: JsonRecord): string[] {
  if (method === 'elicitation/create') return [String(params.mode ?? 'form')];
  if (method !== 'sampling/createMessage') return capability.slice(1, 2);
  const usesTools = params.tools !== undefined || params.toolChoice !== undefined;
  return [...(usesTools ? ['tools'] : []), ...((params.includeContext ?? 'none') === 'none' ? [] : ['context'])];
}

/**
 * What `declared` lacks for one ask, as members of the row's capability; `undefined` if it lacks nothing.
 * @param gaps Those of the client's revision. A member that the revision does not have need not be declared.
 */
export function missingFeatures(
  row: MessageRow,
  params: JsonRecord,
  declared: ClientCapabilities,
  gaps: MessageGaps | undefined,
): JsonRecord | undefined {
  const [capability] = row.capability ?? [];
  if (!capability) return undefined;
  const settings = valueAt(declared, [capability]);
  const waived = gaps?.clientCapabilities?.members?.[capability]?.lacks;
  const declares = (name: string): unknown => !waived?.includes(name) && valueAt(settings, [name]);
  // An elicitation capability that names no mode means form mode, as it did before modes existed.
  const implied = isRecord(settings) && !elicitationModes.some(declares) && 'form';
  const missing = featuresOf(row, params).filter(
    (name) => name !== implied && !declares(name) && !waived?.includes(name),
  );
  return settings && missing.length === 0 ? undefined : Object.fromEntries(missing.map((name) => [name, {}]));
}
