import type { MessageGaps, Supply } from '../../src/protocol/gaps.js';
import { own } from '../../src/protocol/json.js';
import type { Model, RevisionModel } from '../model.js';
import { isListed, type Overlay, suppliedFor } from '../overlay.js';
import type { Warn } from '../problems.js';
import { propertiesOf, resolve } from '../schema.js';
import type { Method } from '../tables/methods.js';
import { jsonTypesOf, membersOfType, type Placed } from './shapes.js';

/*
 * If a param such as `dryRun` or `range` were dropped for a revision that lacks it, the request would succeed but do
 * something else. The schema does not say which params matter in that way, so every new one is assumed to, unless the
 * overlay lists it as `dispensable`.
 */

/** A param that a request has gained since the first revision that had the request. */
interface AddedParam {
  readonly row: Method;
  /** The param's name and, if there is one, the value that means the same as leaving the param out. */
  readonly absence: Supply;
}

function paramsOf(
  method: string,
  { clientRequests, definitions, aligned = definitions }: RevisionModel,
): Map<string, Placed[]> {
  const row = clientRequests.find((each) => each.method === method);
  return row ? membersOfType(row.params, aligned) : new Map();
}

/** The added params that must not be dropped. A list's are exempt: without one, it is only longer or reordered. */
export function addedParams({ union, modern, definitions }: Model, overlay: Overlay): AddedParam[] {
  const requests = union.clientRequests.filter(({ paged, nameHeader }) => !paged || nameHeader);
  const retryParams = ['_meta', ...Object.keys(propertiesOf(definitions.InputResponseRequestParams, definitions))];
  return requests.flatMap((row) => {
    const first = modern.map((each) => paramsOf(row.method, each)).findLast(({ size }) => size > 0);
    const exempt = [...retryParams, ...(overlay.methods[row.method]?.dispensable ?? [])];
    return [...paramsOf(row.method, union)].flatMap(([member, [declared]]) => {
      if (!declared || first?.has(member) || exempt.includes(member)) return [];
      const schema = resolve(declared.schema, definitions);
      const isFlag = jsonTypesOf(schema, definitions)?.join() === 'boolean';
      const value = declared.schema.default ?? schema.default ?? (isFlag ? false : undefined);
      const line = suppliedFor(overlay, [row.params], member);
      // Clients fill this param with a copy of another. When a mount strips its prefix from the original, the copy no
      // longer matches it, so by default the copy may be dropped.
      if (line?.from && !isListed(overlay.indispensable, { type: row.params, member })) return [];
      return { row, absence: { member, ...(line ?? (value !== undefined && { value })) } };
    });
  });
}

/** The added params that a revision lacks, or takes only in part. */
export function indispensableIn(
  { requests }: MessageGaps,
  added: readonly AddedParam[],
): Pick<MessageGaps, 'indispensable'> {
  const indispensable: Record<string, Supply[]> = {};
  for (const { row, absence } of added) {
    const { lacks = [], members = {} } = requests[row.method] ?? {};
    if (lacks.includes(absence.member) || own(members, absence.member))
      indispensable[row.method] = [...(own(indispensable, row.method) ?? []), absence];
  }
  return Object.keys(indispensable).length > 0 ? { indispensable } : {};
}

/**
 * Warns of each added param that the overlay lists as neither `dispensable` nor `indispensable`. Only the methods of
 * the first modern revision count: the runtime serves those itself, so users' handlers never see the param.
 */
export function warnOfAddedParams(model: Model, overlay: Overlay, warn: Warn): void {
  const isDecided = ({ row, absence }: AddedParam): boolean =>
    isListed(overlay.indispensable, { type: row.params, member: absence.member });
  const isBuiltIn = ({ row }: AddedParam): boolean => paramsOf(row.method, model.modern.at(-1) ?? model.union).size > 0;
  const undecided = addedParams(model, overlay).filter((each) => isBuiltIn(each) && !isDecided(each));
  for (const name of new Set(undecided.map(({ absence }) => absence.member))) {
    const rows = undecided.filter(({ absence }) => absence.member === name).map(({ row }) => row);
    const key = JSON.stringify(`${rows.length > 1 ? '*' : rows[0]?.params}.${name}`);
    warn(
      `${JSON.stringify(name)} is a new param of ${rows.map(({ method }) => method).join(', ')}. A server acts on it only if its middleware does, and a client refuses to send it under a revision that lacks it. In schema/overlay.ts, add ${key} to \`indispensable\` to keep that, or ${JSON.stringify(name)} to the method's \`dispensable\` to leave it out instead.`,
    );
  }
}

/**
 * Warns of each new param of a list that `passedToMounts` does not mention. Passing one on can be wrong: a mount given
 * a version tag might answer "not modified", which would be merged as an empty list.
 */
export function warnOfListParams({ union, modern }: Model, { passedToMounts }: Overlay, warn: Warn): void {
  const first = modern.at(-1) ?? union;
  const added = first.clientRequests
    .filter(({ paged, nameHeader }) => paged && !nameHeader)
    .flatMap(({ method }) => [...paramsOf(method, union).keys()].filter((name) => !paramsOf(method, first).has(name)));
  for (const name of new Set(added.filter((each) => !Object.hasOwn(passedToMounts, each)))) {
    warn(
      `${JSON.stringify(name)} is a new param of a list, which mounts are given too. Under \`passedToMounts\` in schema/overlay.ts, add ${JSON.stringify(name)}: true if it picks items, or false if it is about the whole list, as a version tag is.`,
    );
  }
}
