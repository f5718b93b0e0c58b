import type { MessageGaps, Supply } from '../../src/protocol/gaps.js';
import { own } from '../../src/protocol/json.js';
import type { Model, RevisionModel } from '../model.js';
import { isListed, type Overlay, suppliedFor } from '../overlay.js';
import type { Warn } from '../problems.js';
import { propertiesOf, resolve } from '../schema.js';
import type { Method } from '../tables/methods.js';
import { jsonTypesOf, membersOfType, type Placed } from './shapes.js';

/*
 * Without a param such as `dryRun` or `range`, a request would do something else and still succeed. No schema says which
 * params are like that, so each new one is taken to be, unless the overlay calls it dispensable.
 */

/** A param that a request has gained since the first revision that had the request. */
interface AddedParam {
  readonly row: Method;
  /** Its name, and the value that means the same as its absence, if one does. */
  readonly absence: Supply;
}

function paramsOf(
  method: string,
  { clientRequests, definitions, aligned = definitions }: RevisionModel,
): Map<string, Placed[]> {
  const row = clientRequests.find((each) => each.method === method);
  return row ? membersOfType(row.params, aligned) : new Map();
}

/** A list's params are not among them: without one, the list is only longer or in another order. */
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
      // Clients fill this one in themselves, with a copy that no longer matches once a mount has renamed the original.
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

/** Warns of each undecided param of a method that the runtime serves itself, since its handlers never see the param. */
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

/** Warns of each undecided new param of the lists that mounts merge. A mount's "not modified" would read as no items. */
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
