import type { Gaps } from '../../protocol/gaps.js';
import { isRecord, type JsonRecord, own } from '../../protocol/json.js';
import { translate } from '../../protocol/revisions/translate.js';
import { ClientError, withIssues } from '../errors.js';
import type { Spoken } from '../rows.js';

/** Throws `unsupported` if a revision would be sent a request that means something else, for want of a param. */
export function assertParamsCarried({ revision, gaps }: Spoken, method: string, params: JsonRecord): void {
  const needed = gaps.indispensable && own(gaps.indispensable, method);
  if (!needed) return;
  const issues = needed
    .filter(({ member, from, value }) => !isSame(params[member], (from && params[from]) ?? value))
    .filter(({ member }) => losesAnything({ [member]: params[member] }, gaps.requests[method]))
    .map(({ member }) => ({ path: `/${member}`, message: 'would be lost' }));
  if (issues.length === 0) return;
  throw new ClientError('unsupported', withIssues(`Revision ${revision} cannot carry this ${method}`, issues), {
    issues,
  });
}

const isSame = (one: unknown, other: unknown): boolean => JSON.stringify(one) === JSON.stringify(other);

/** Whether translation leaves out any part of a value. A substitute that the overlay gives is no loss. */
function losesAnything(value: unknown, gaps: Gaps | undefined): boolean {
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
