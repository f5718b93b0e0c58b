import { compileSchema } from '../../src/json-schema/check/compile.js';
import type { Issue } from '../../src/json-schema/validator.js';
import { messageOf } from '../../src/protocol/errors.js';
import { describeIssues } from '../../src/protocol/issues.js';
import { defineServer } from '../../src/server/define-server.js';
import { parseTemplate } from '../../src/server/parsing/uri-template-parts.js';
import type { Schema } from '../schema.js';
import type { Definition } from './definitions.js';
import { faultAt } from './signatures/place.js';
import type { Refusals } from './signatures/refusals.js';
import type { Default } from './signatures/type-reader.js';

/**
 * Registers the definitions on a real server, so that what would fail at start-up fails now, with a file and line.
 * Gives those that were not refused.
 */
export function rehearse(definitions: readonly Definition[], refusals: Refusals): Definition[] {
  const server = defineServer({ name: 'rehearsal', version: '0' });
  return definitions.filter((definition) => {
    const { kind, key, fields, output, node } = definition;
    const input = definition.optionalInput ?? definition.input;
    const define = server[kind] as (key: string, definition: object, handler: () => void) => unknown;
    try {
      define(key, kind === 'resource' ? fields : { ...fields, input, ...(output && { output }) }, () => {});
    } catch (error) {
      refusals.add(faultAt(node, messageOf(error)));
      return false;
    }
    const before = refusals.count;
    if (kind !== 'tool') checkTexts({ ...definition, input }, refusals);
    for (const each of definition.defaults) refusals.attempt(() => checkDefault(each, input));
    return refusals.count === before;
  });
}

/** The arguments of a prompt and the variables of a template are text. */
function checkTexts({ kind, key, input = {}, node }: Definition, refusals: Refusals): void {
  const slots = kind === 'resource' ? parseTemplate(key).filter((part) => typeof part !== 'string') : [];
  const variables = slots.flatMap(({ prefix, variables }) => variables.map((each) => ({ ...each, prefix })));
  for (const [name, schema] of Object.entries(input.properties ?? {})) {
    const variable = variables.find((each) => each.name === name);
    const refuse = (message: string): void => refusals.add(faultAt(node, message));
    const fits = variable?.exploded
      ? admits(schema, 'array') && admits(schema.items ?? {}, 'string')
      : admits(schema, 'string');
    if (kind === 'resource' && !variable) refuse(`${key} has no variable named ${name}.`);
    else if (variable?.prefix && input.required?.includes(name))
      refuse(`${name} must be optional, since a URI may leave it out.`);
    else if (!fits)
      refuse(
        `${name} must accept ${variable?.exploded ? 'a list of strings' : 'a string'}, which is what a ${kind} gets.`,
      );
  }
}

function admits(schema: Schema, type: string): boolean {
  return schema.anyOf?.some((branch) => admits(branch, type)) ?? (schema.type ?? type) === type;
}

function checkDefault({ site, schema }: Default, input: Schema | undefined): void {
  let issues: Issue[];
  try {
    issues = compileSchema({ ...schema, $defs: input?.$defs ?? {} })(schema.default);
  } catch (error) {
    throw faultAt(site.at, `${site.path}: ${messageOf(error)}.`);
  }
  if (issues.length === 0) return;
  const value = JSON.stringify(schema.default);
  throw faultAt(site.at, `${site.path} has the default ${value}, which does not fit: ${describeIssues(issues)}.`);
}
