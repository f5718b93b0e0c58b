import { runInNewContext } from 'node:vm';
import type { ElicitRequestFormParams, ElicitResult } from '../../../generated/types.js';
import { compilePeerSchema } from '../../json-schema/check/peers.js';
import { unmetText } from '../../json-schema/formats.js';
import { describeIssues } from '../../protocol/issues.js';
import { isRecord, type JsonRecord, quote } from '../../protocol/json.js';
import { warn } from '../../terminal/output.js';
import { oneLine } from '../../terminal/printable.js';
import { convert } from '../arguments.js';
import { Shape } from '../shape.js';
import { type Ask, Unanswered } from './prompter.js';

type Content = NonNullable<ElicitResult['content']>;

const patternMs = 200;

/** Asks for each field in turn. A form with no fields asks for a yes. */
export async function fillForm({ requestedSchema }: ElicitRequestFormParams, ask: Ask): Promise<Content> {
  const { properties, required = [] } = requestedSchema;
  const fields = Object.entries(properties as Record<string, unknown> as Record<string, JsonRecord>);
  if (fields.length === 0) await confirm('Accept?', ask);
  const answers: [string, unknown][] = [];
  for (const [name, schema] of fields)
    answers.push([name, await fillField(name, schema, required.includes(name), ask)]);
  return Object.fromEntries(answers.filter(([, value]) => value !== undefined)) as Content;
}

/** Anything but a yes declines. */
export async function confirm(question: string, ask: Ask): Promise<void> {
  if (!/^y(es)?$/i.test((await ask(`${question} (y/N)`)).trim())) throw new Unanswered('decline');
}

async function fillField(name: string, schema: JsonRecord, isRequired: boolean, ask: Ask): Promise<unknown> {
  const shape = Shape.of(schema);
  const isList = schema.type === 'array';
  const { choices } = isList ? shape.items : shape;
  const check = compilePeerSchema(schema, { patterns: false, brief: true });
  if (typeof schema.description === 'string') console.error(`  ${oneLine(schema.description)}`);
  // Among the choices 2, 1 and 0, the answer "1" would be ambiguous, so such a menu has no numbers.
  const words = choices.map(String);
  const isNumbered = words.every((word, index) => word === String(index + 1) || !words.includes(String(index + 1)));
  for (const [index, choice] of choices.entries())
    console.error(`    ${isNumbered ? `${index + 1}.` : '-'} ${oneLine(titled(choice, index, schema))}`);

  const kind = choices.length > 0 ? (isList ? 'choose, with commas' : 'choose one') : (schema.format ?? schema.type);
  const otherwise =
    schema.default === undefined ? !isRequired && 'optional' : `default ${JSON.stringify(schema.default)}`;
  const question = `${schema.title ?? name} (${[kind === 'boolean' ? 'y/n' : kind, otherwise].filter(Boolean).join('; ')}):`;
  const choose = (word: string): unknown =>
    choices.find((choice) => String(choice) === word) ?? (isNumbered ? choices[Number(word) - 1] : undefined) ?? word;
  const valueIn = (line: string): unknown => {
    if (line.trim() === '/empty') return isList ? [] : '';
    if (isList) return line.split(',').map((word) => choose(word.trim()));
    return choices.length > 0 ? choose(line.trim()) : (convert(line, shape) ?? convert(line.trim(), shape) ?? line);
  };
  for (;;) {
    const line = await ask(question);
    if (line === '' && otherwise) return schema.default;
    const value = valueIn(line);
    // A script's answer is left for the server to judge, as it cannot be corrected here.
    const expected = process.stdin.isTTY && typeof value === 'string' && unmetText(schema, value, matches);
    const issues = expected ? [{ path: '', message: `must be ${expected}` }] : check(value);
    if (line !== '' && issues.length === 0) return value;
    const isWrongKind =
      line === '' ||
      (choices.length > 0
        ? [value].flat().some((each) => !choices.includes(each))
        : convert(line.trim(), shape) === undefined);
    const fault = `${quote(name)}${isWrongKind ? `, which takes ${shape.describe()}` : `: ${describeIssues(issues)}`}`;
    // A script cannot be asked again, since its next line is the answer to another question.
    if (!process.stdin.isTTY) throw new Error(`The answer on stdin does not fit ${fault}`);
    warn(`That does not fit ${fault}`);
  }
}

/** A pattern that is malformed or slow is left for the server to judge. */
function matches(pattern: string, text: string): boolean {
  try {
    return runInNewContext('new RegExp(pattern, "u").test(text)', { pattern, text }, { timeout: patternMs });
  } catch {
    return true;
  }
}

function titled(choice: unknown, index: number, { oneOf, items, enumNames }: JsonRecord): string {
  const options = oneOf ?? (isRecord(items) ? items.anyOf : undefined);
  const title = Array.isArray(options)
    ? options[index]?.title
    : Array.isArray(enumNames)
      ? enumNames[index]
      : undefined;
  return typeof title === 'string' ? `${title} (${choice})` : String(choice);
}
