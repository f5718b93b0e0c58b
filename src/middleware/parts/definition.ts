import { serverModel } from '../../../generated/server.js';
import type { Annotations, Tool, ToolAnnotations } from '../../../generated/types.js';
import { own } from '../../protocol/json.js';
import type { RequestRow } from '../../protocol/table.js';
import type { Context } from '../../server/api/context.js';
import { backendOf, type Found } from '../../server/composition/backend.js';
import { subjectOf } from '../../server/composition/subjects.js';
import { roundOf } from '../../server/pipeline/request-context.js';
import { type Round, withFacts } from '../../server/pipeline/round.js';

/** What middleware can see of a tool, prompt or resource. */
export interface DefinitionSummary extends Readonly<Pick<Tool, 'title' | 'description' | '_meta'>> {
  /** A tool's or a resource's; `{}` if it has none. */
  readonly annotations: Readonly<ToolAnnotations & Annotations>;
  readonly tags: readonly string[];
  /** `undefined` if anyone is admitted. */
  readonly scopes: readonly string[] | undefined;
  /** Whether it is a resource with `authorize`. */
  readonly authorizes: boolean;
}

/**
 * The tool, prompt or resource that a request is about, be it the server's own, a mount's, a provider's or a proxy's.
 * It is `undefined` if there is none. A provider is asked with the locals that `ctx` has so far.
 */
export async function definitionOf(
  { method, params }: { readonly method: string; readonly params: object },
  ctx: Context<unknown, unknown>,
): Promise<DefinitionSummary | undefined> {
  const found = await findSubject({ method, params }, roundOf(ctx));
  if (!found) return undefined;
  const { description: listed = {}, scopes, authorize } = found.entry ?? {};
  const { annotations = {}, ...rest } = listed as Tool;
  const shown = Object.entries(rest).filter(([key]) => key === 'title' || key === 'description' || key === '_meta');
  return {
    ...Object.fromEntries(shown),
    annotations,
    tags: [...(found.tags ?? [])],
    scopes: scopes && [...scopes],
    authorizes: authorize !== undefined,
  };
}

/** What `definitionOf` summarises. */
export async function findSubject(
  { method, params }: { readonly method: string; readonly params: object },
  round: Round,
): Promise<Found | undefined> {
  const row = own<RequestRow>(serverModel.requests, method);
  const subject = row && subjectOf(row, { ...params });
  // Later middleware may add locals that a provider needs, so the lookup uses a copy of the round and is not cached.
  return subject && backendOf(round.server).find(subject.kind, subject.key, withFacts(round));
}
