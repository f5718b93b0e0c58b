import { definitionFields } from '../../../generated/constants.js';
import { isLibrarySchema } from '../../json-schema/library/standard.js';
import { messageOf } from '../../protocol/errors.js';
import { deepFreeze, isRecord, type JsonRecord, jsonCopy, own, quote } from '../../protocol/json.js';
import { checkSpelling } from '../../protocol/support/spelling.js';
import type { Check } from '../../protocol/table.js';
import { assertValid } from '../pipeline/outcome.js';
import type { Completers } from './entries.js';
import type { Registry } from './registry.js';

/** What a definition takes beside the protocol's fields. */
const ownOptions: Readonly<Record<string, string>> = {
  Tool: 'input output task repairArguments',
  Prompt: 'input complete',
  Resource: 'cache complete list authorize',
};

/** Makes one definition, so that any mistake in it fails at once and under its name. */
export function define(kind: string, key: string, definition: unknown, handler: unknown, make: () => void): void {
  try {
    if (typeof handler !== 'function') throw new TypeError('the third argument must be its handler');
    assertDefinition(definition);
    checkFields(kind, definition as JsonRecord);
    make();
  } catch (cause) {
    throw new TypeError(`${kind} ${quote(String(key))}: ${messageOf(cause)}`, { cause });
  }
}

/**
 * Throws if a schema was passed as the definition, or in a field other than `input` or `output`. It would be listed as
 * nonsense and would validate nothing.
 */
function assertDefinition(definition: unknown): void {
  if (!isRecord(definition) || isLibrarySchema(definition)) {
    throw new TypeError('the second argument must be an object such as { description, input }');
  }
  for (const [field, value] of Object.entries(definition)) {
    const astray = field !== 'input' && field !== 'output' && isLibrarySchema(value);
    if (astray) throw new TypeError(`"${field}" holds a schema, which belongs in "input" or "output"`);
  }
}

/** A misspelt field would be published, and do nothing: `scope` would leave a tool open to anyone. */
function checkFields(kind: string, definition: JsonRecord): void {
  const fields = own(definitionFields, kind);
  checkSpelling('', definition, fields ? `${fields} scopes tags replay singleUse ${ownOptions[kind]}` : 'scopes');
  if (kind !== 'Resource' && typeof definition.authorize === 'function')
    throw new TypeError('only a resource has "authorize". Use scopes, the handler or middleware');
  checkSpelling('annotations', definition.annotations, definitionFields.annotations);
  checkSpelling('cache', definition.cache, 'ttlMs cacheScope');
}

/** What lists will say of a definition: validated, and safe from later changes to the objects it was made from. */
export function describe<Description>(check: Check<Description>, fields: object): Description {
  const description: unknown = jsonCopy(fields);
  assertValid(check, description, 'invalid definition');
  return deepFreeze(description);
}

/** A definition's `complete` option, checked. @param names Its arguments or variables. */
export function completersFor(registry: Registry, completers: Completers = {}, names: readonly string[]): Completers {
  if (!isRecord(completers)) throw new TypeError('complete: expected an object with a function for each argument');
  for (const [name, completer] of Object.entries(completers)) {
    if (!names.includes(name)) throw new TypeError(`complete: there is no argument named "${name}"`);
    if (completer === undefined) continue;
    if (typeof completer !== 'function') throw new TypeError(`complete: "${name}" must be a function`);
    registry.declare(['completions']);
  }
  return { ...completers };
}
