import { toUtf8 } from '../protocol/support/bytes.js';
import type { Operation } from './document/operations.js';

const longestName = 64;

/**
 * Gives each operation a unique name that does not depend on their order. If several would share a name, only one whose
 * `operationId` is exactly that name keeps it. The others end in a digest of their method and path.
 */
export function nameOperations(operations: readonly Operation[]): Map<Operation, string> {
  const claims = new Map<string, Operation[]>();
  for (const operation of operations) {
    const name = plainName(operation);
    if (!claims.get(name)?.push(operation)) claims.set(name, [operation]);
  }
  const taken = new Set(claims.keys());
  const names = new Map<Operation, string>();
  for (const [name, rivals] of claims) {
    const owners = rivals.length === 1 ? rivals : rivals.filter(({ operationId }) => operationId === name);
    const owner = name.length <= longestName && owners.length === 1 ? owners[0] : undefined;
    for (const operation of rivals) {
      names.set(operation, operation === owner ? name : withDigest(name, operation, taken));
    }
  }
  return names;
}

function plainName(operation: Operation): string {
  const { operationId, method, path } = operation;
  if (operationId !== undefined && !isInOtherScript(operationId)) return operationId.replace(/[^\w-]/gu, '_');
  const name = [method, ...(path.match(/[\w-]+/g) ?? [])].join('_');
  // With the digest from the start, the name does not change when a like path is added.
  return /\P{ASCII}/u.test(path) ? name + suffixOf(operation) : name;
}

/** Whether nothing of an id would be left to read in a tool's name. */
function isInOtherScript(operationId: string): boolean {
  return /\p{L}/u.test(operationId) && !/[a-z]/i.test(operationId);
}

function withDigest(name: string, operation: Operation, taken: Set<string>): string {
  for (let attempt = 0; ; attempt++) {
    const suffix = suffixOf(operation, attempt);
    const candidate = name.slice(0, longestName - suffix.length) + suffix;
    if (taken.has(candidate)) continue;
    taken.add(candidate);
    return candidate;
  }
}

/** The FNV-1a digest of an operation's method and path. Each `attempt` gives another. */
function suffixOf({ method, path }: Operation, attempt = 0): string {
  const bytes = toUtf8(`${method} ${path}${' '.repeat(attempt)}`);
  const hash = bytes.reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5);
  return `_${(hash >>> 0).toString(16).padStart(8, '0')}`;
}

/** `name`, or else the first of `name_2`, `name_3` and so on that is free. Adds it to `taken`. */
export function claimName(name: string, taken: Set<string>): string {
  let free = name;
  for (let count = 2; taken.has(free); count++) free = `${name}_${count}`;
  taken.add(free);
  return free;
}
