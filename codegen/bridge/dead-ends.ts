import { isDeepStrictEqual } from 'node:util';
import type { Model } from '../model.js';
import { GenerateError, type Warn } from '../problems.js';
import { refTo, rewrite, type Schema } from '../schema.js';
import { methodsOf } from '../tables/methods.js';
import { admits, jsonTypesOf, requiredOf } from './shapes.js';

/** Stops at a change that no line of the overlay bridges. */
export function assertBridgeable(model: Model): void {
  assertDiscoverable(model);
  assertSameEnvelope(model);
  assertNumberedRequests(model);
  assertStillPaged(model);
}

/** A paged list must keep a single item type in the model, as the runtime checks every item against one definition. */
function assertStillPaged({ modern, union }: Model): void {
  for (const { method, paged } of modern.at(-1)?.clientRequests ?? []) {
    const row = union.clientRequests.find((each) => each.method === method);
    if (!paged || row?.paged) continue;
    throw new GenerateError(
      `The model's ${JSON.stringify(method)} is no longer a list of ${paged.item}, which the runtime relies on. Under \`merged\` in schema/overlay.ts, let ${row?.result}.${paged.field} keep its type.`,
    );
  }
}

/** A client first sends `server/discover` under the newest revision, so it could not connect if that lacked it. */
function assertDiscoverable({ modern }: Model): void {
  const lacking = modern.filter((each) => !methodsOf(each).includes('server/discover'));
  if (lacking.length === 0 || lacking.length === modern.length) return;
  throw new GenerateError(
    `${lacking[0]?.revision} has no server/discover, which clients begin with. No overlay line bridges that: it needs a change in src/client/connecting/.`,
  );
}

const envelope = ['JSONRPCRequest', 'JSONRPCNotification', 'JSONRPCResultResponse', 'JSONRPCErrorResponse', 'Error'];

/** Only params and results are translated, so nothing could supply a newly required member of the envelope. */
function assertSameEnvelope({ modern, definitions }: Model): void {
  for (const { revision, aligned = {} } of modern) {
    const added = envelope.flatMap((name) => {
      const known = requiredOf(refTo(name), definitions);
      return requiredOf(refTo(name), aligned).flatMap((member) => (known.includes(member) ? [] : `${name}.${member}`));
    });
    if (added.length === 0) continue;
    throw new GenerateError(
      `${revision} requires ${added.join(', ')} in the JSON-RPC envelope. No overlay line bridges that: it needs a change in src/protocol/wire/.`,
    );
  }
}

const inOrder = (schema: Schema = {}): Schema =>
  rewrite(schema, (each) => (each.required ? { ...each, required: each.required.toSorted() } : each));

/** Warns if a revision changes an error or the envelope. Neither is translated, so the change has no effect. */
export function warnOfChangedErrors({ modern }: Model, warn: Warn): void {
  for (const [index, { revision, aligned: newer = {} }] of modern.entries()) {
    const older = modern[index + 1]?.aligned ?? {};
    const isError = (name: string): boolean => name.endsWith('Error') || envelope.includes(name);
    const changed = Object.keys(older).filter(
      (name) => isError(name) && newer[name] && !isDeepStrictEqual(inOrder(newer[name]), inOrder(older[name])),
    );
    if (changed.length === 0) continue;
    warn(
      `${revision} changes ${changed.join(', ')}. Errors and the envelope are sent as before, under every revision.`,
    );
  }
}

/** Warns of new error codes. Only the specification's prose says when to send one, so the runtime never does. */
export function warnOfNewErrors({ modern }: Model, warn: Warn): void {
  for (const [index, { revision, errorCodes }] of modern.slice(0, -1).entries()) {
    const isKnown = (name: string): boolean =>
      name === 'ResourceNotFound' || name in Object(modern[index + 1]?.errorCodes);
    const added = Object.keys(errorCodes).filter((name) => !isKnown(name));
    if (added.length === 0) continue;
    warn(
      `${revision} adds the errors ${added.join(', ')}. Tenon sends none of them by itself. A handler can throw one, by its name in \`errorCodes\`, and it then reaches callers of every revision.`,
    );
  }
}

/** The client's request ids are integers, and ids are not translated, so every revision must accept integers. */
function assertNumberedRequests({ modern }: Model): void {
  for (const { revision, aligned = {} } of modern) {
    if (admits(jsonTypesOf(refTo('RequestId'), aligned) ?? ['integer'], 'integer')) continue;
    throw new GenerateError(
      `${revision} takes no integer as a RequestId. No overlay line bridges that: it needs a change in src/client/connecting/rpc.ts.`,
    );
  }
}
