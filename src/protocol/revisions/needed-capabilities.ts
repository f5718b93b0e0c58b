import { elicitationModes } from '../../../generated/constants.js';
import type { ClientCapabilities } from '../../../generated/types.js';
import type { MessageGaps } from '../gaps.js';
import { isRecord, type JsonRecord, own, valueAt } from '../json.js';
import type { MessageRow } from '../table.js';
import { translate } from './translate.js';

/** The members of its capability that a client must declare before it may be sent this ask. */
function featuresOf({ method, capability = [] }: MessageRow, params: JsonRecord): string[] {
  if (method === 'elicitation/create') return [String(params.mode ?? 'form')];
  if (method !== 'sampling/createMessage') return capability.slice(1, 2);
  const usesTools = params.tools !== undefined || params.toolChoice !== undefined;
  return [...(usesTools ? ['tools'] : []), ...((params.includeContext ?? 'none') === 'none' ? [] : ['context'])];
}

/**
 * What `declared` lacks for one ask, as members of the row's capability; `undefined` if it lacks nothing.
 * @param gaps Those of the client's revision, by whose names the members are compared. One that it lacks is not needed.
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
  const inRevision = (members: JsonRecord): JsonRecord =>
    translate(members, gaps?.clientCapabilities?.members?.[capability]);
  const given = inRevision(isRecord(settings) ? settings : {});
  // Elicitation that names no mode means forms, as it did before it had modes.
  const features = isRecord(settings) && !elicitationModes.some((mode) => given[mode]) ? { form: {}, ...given } : given;
  const needed = inRevision(Object.fromEntries(featuresOf(row, params).map((name) => [name, {}])));
  const missing = Object.entries(needed).filter(([name]) => !own(features, name));
  return settings && missing.length === 0 ? undefined : Object.fromEntries(missing);
}
