import type { Gaps } from '../../protocol/gaps.js';
import { isRecord, type JsonRecord, own } from '../../protocol/json.js';
import { isAtDefault } from '../../protocol/revisions/later-gaps.js';
import { translate } from '../../protocol/revisions/translate.js';
import { ClientError, withIssues } from '../errors.js';
import type { Spoken } from '../rows.js';

/** The params that a revision cannot carry, and without which the request would mean something else. */
export function lostParams({ gaps }: Spoken, method: string, params: JsonRecord): string[] {
  return (own(gaps.indispensable ?? {}, method) ?? [])
    .filter((supply) => !isAtDefault(supply, params))
    .filter(({ member }) => losesAnything({ [member]: params[member] }, gaps.requests[method]))
    .map(({ member }) => member);
}

/** Throws `unsupported` if `lostParams` finds any. */
export function assertParamsCarried(spoken: Spoken, method: string, params: JsonRecord): void {
  if (!spoken.gaps.indispensable) return;
  const issues = lostParams(spoken, method, params).map((member) => ({ path: `/${member}`, message: 'would be lost' }));
  if (issues.length === 0) return;
  const message = withIssues(`Revision ${spoken.revision} cannot carry this ${method}`, issues);
  throw new ClientError('unsupported', message, { issues });
}

/** Whether translation leaves out any part of a value. A substitute that the overlay gives is no loss. */
export function losesAnything(value: unknown, gaps: Gaps | undefined): boolean {
  if (!gaps || value === undefined) return false;
  if (translate(value, gaps) === undefined) return true;
  if (Array.isArray(value)) return value.some((item) => losesAnything(item, { ...gaps, onlyTypes: undefined }));
  if (!isRecord(value)) return false;
  const { variants, lacks = [], members = {}, entries } = gaps;
  const variant = variants && own(variants, String(value.type));
  if (variant !== undefined) return !variant || losesAnything(value, variant);
  return Object.entries(value).some(([name, member]) =>
    lacks.includes(name) ? member !== undefined : losesAnything(member, entries ?? own(members, name)),
  );
}
