import { argumentExtras } from '../../../generated/constants.js';
import type { GetPromptRequestParams } from '../../../generated/types.js';
import { coercesText } from '../../json-schema/library/zod.js';
import { objectParserOf } from '../../json-schema/parse/parsers.js';
import { referenceResolver } from '../../json-schema/references.js';
import { invalidParams } from '../../protocol/errors.js';
import { describeIssues } from '../../protocol/issues.js';
import { type JsonRecord, pick, quote } from '../../protocol/json.js';
import { text } from '../api/content.js';
import type { PromptDefinition } from '../api/definitions.js';
import { InputRequired } from '../api/input-required.js';
import { askingHandler, type Handler } from '../asking/asking-handler.js';
import { modelRow } from '../pipeline/model-rows.js';
import { askOutcomeOf, type Outcome } from '../pipeline/outcome.js';
import type { Round } from '../pipeline/round.js';
import { requireScopes, scopesOf } from '../pipeline/scopes.js';
import { completersFor, describe } from './definition.js';
import type { PromptEntry } from './entries.js';
import type { Registry } from './registry.js';

export function promptEntry(
  registry: Registry,
  name: string,
  definition: PromptDefinition,
  handler: Handler,
): PromptEntry {
  if (!name) throw new TypeError('a name cannot be empty');
  const { input: schema, complete, replay, singleUse, scopes, tags, ...fields } = definition;
  // The official SDK's `argsSchema` is a mistake only where it has arguments that the prompt would go without.
  if ('arguments' in fields || (!schema && Object.keys(Object(fields).argsSchema ?? {}).length > 0))
    throw new TypeError('describe its arguments with a schema named "input"');
  const input = objectParserOf(schema, registry.parsing);
  const declared = argumentsOf(rootOf(input.json), schema);
  const described = { ...fields, name, arguments: declared.length ? declared : undefined };
  const names = declared.map((argument) => argument.name);
  const respond = askingHandler(handler, definition, registry.parsing);
  return {
    key: name,
    scopes: scopesOf(definition),
    tags,
    singleUse,
    description: describe(modelRow('prompts/list').paged.item, described),
    complete: completersFor(registry, complete, names),
    async run(args, round) {
      const parsed = await input.parse(args);
      if (parsed.issues) throw invalidParams(`Invalid arguments: ${describeIssues(parsed.issues)}`);
      const returned = await respond(parsed.value, round);
      if (returned instanceof InputRequired) return askOutcomeOf(returned, singleUse);
      const messages = typeof returned === 'string' ? [{ role: 'user', content: text(returned) }] : returned;
      return { ...(Array.isArray(messages) ? { messages } : Object(messages)), resultType: 'complete' };
    },
  };
}

export function getPrompt(
  { prompts }: Registry,
  { name, arguments: args = {} }: GetPromptRequestParams,
  round: Round,
): Promise<Outcome> {
  const prompt = prompts.get(name);
  if (!prompt) throw invalidParams(`Unknown prompt: ${quote(name)}`);
  requireScopes(round, prompt);
  return prompt.run(args, round);
}

/** Follows a `$ref` at the root of a JSON Schema, to reach its properties. */
function rootOf(schema: JsonRecord): JsonRecord {
  const { $ref, properties } = schema;
  return ((typeof $ref === 'string' && !properties && referenceResolver(schema)($ref)) || schema) as JsonRecord;
}

/** The protocol describes a prompt's input as a list of string arguments, not as a schema. */
function argumentsOf(root: JsonRecord, schema: unknown): { name: string }[] {
  const { properties = {}, required = [], anyOf, oneOf, allOf, $ref } = root;
  if (anyOf ?? oneOf ?? allOf ?? $ref) throw new TypeError('input: the schema must be one plain object of arguments');
  const isPrompt = modelRow('prompts/list').paged.item;
  return Object.entries(properties as Record<string, JsonRecord>).map(([name, property]) => {
    const { type = 'string', title, description } = property;
    // A boolean is refused even if it coerces, since every non-empty string, "false" included, would become `true`.
    if (![type].flat().includes('string') && (type === 'boolean' || !coercesText(schema, name))) {
      throw new TypeError(`input: "${name}" must accept a string, as prompt arguments always are`);
    }
    // A newer schema's argument field may share a keyword's name, such as `default`, so only valid values are copied.
    const fields = argumentExtras.filter((field) =>
      isPrompt({ name, arguments: [{ name, [field]: property[field] }] }),
    );
    return { name, title, description, ...pick(property, fields), required: (required as string[]).includes(name) };
  });
}
