import { isRecord, type JsonRecord } from '../../json-schema/json.js';
import { mapChildren, type Step } from '../../json-schema/walk.js';
import { inlined } from './inline.js';
import { type Form, isCommonFormat, keepReferences, type ObjectSchema } from './plain.js';

/** llama.cpp writes a rule for each repetition, and gives up on a grammar that needs 2,000. */
const mostRepeats = 1000;
const repeats = ['minLength', 'maxLength', 'minItems', 'maxItems'];
const limits = ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'];

/** The empty schema would be read as "any object". */
const anyValue = { description: 'Any value' };

/**
 * A form for servers that compile schemas to a grammar, as llama.cpp does. One keyword that they cannot compile fails
 * the request, or silently lifts the grammar of every tool. Such a keyword becomes words, and the server still checks it.
 */
export function grammarForm(form: Form): Form {
  const schema = compilable(form.schema) as ObjectSchema;
  return { ...form, schema: inlined(keepReferences(schema, schema)) };
}

function compilable(schema: JsonRecord | boolean, [keyword]: Step = ['']): unknown {
  if (!isRecord(schema) && /^(additional|unevaluated)/.test(keyword)) return schema;
  if (!isRecord(schema)) return schema ? anyValue : { not: {} };
  if (Object.keys(schema).length === 0) return anyValue;
  const copy = mapChildren(schema, compilable);
  // `items` would be applied to every item of a tuple, so it either goes or takes them all.
  if (Array.isArray(copy.prefixItems)) {
    if (Number(copy.maxItems) <= copy.prefixItems.length) delete copy.items;
    else copy.items = anyValue;
  }
  for (const limit of limits) if (Math.abs(Number(copy[limit])) >= Number.MAX_SAFE_INTEGER) delete copy[limit];
  // Ollama drops `const`, and with it the tags of a union's branches.
  if ('const' in copy) {
    copy.enum = [copy.const];
    delete copy.const;
  }
  // A common format says in a word what its pattern spells out.
  if (isCommonFormat(copy.format)) delete copy.pattern;
  const told = Object.keys(copy).filter(
    (name) => name === 'pattern' || (repeats.includes(name) && Number(copy[name]) > mostRepeats),
  );
  for (const name of told) {
    copy.description = `${copy.description ?? ''} (${name}: ${copy[name]})`.trim();
    delete copy[name];
  }
  return copy;
}
