import { modernGaps } from '../../../generated/gaps.js';
import { assertReferencesResolve } from '../../json-schema/well-formed.js';
import { type Finding, warning } from '../../protocol/check-body.js';
import type { CheckedMessage } from '../../protocol/check-message.js';
import { messageOf } from '../../protocol/errors.js';
import { isRecord, type JsonRecord, own, quote } from '../../protocol/json.js';
import { toModel } from '../../protocol/revisions/translate.js';
import { headerBindings } from '../../protocol/wire/header-bindings.js';
import { adviseOnSchema } from './schema-advice.js';

const longestName = 64;

/** Warnings about the tools and prompts in a message: valid, but known to go badly in hosts and models. */
export function advise({ parsed, method = '', revision, members = [] }: CheckedMessage): Finding[] {
  if (parsed.kind !== 'response') return members.flatMap((member, index) => under(`/${index}`, '', advise(member)));
  const gaps = own(modernGaps, revision);
  const result = gaps ? toModel(gaps, 'results', method, parsed.message.result) : parsed.message.result;
  if (method === 'tools/list') return each(result?.tools, 'tools', adviseOnTool);
  return method === 'prompts/list' ? each(result?.prompts, 'prompts', adviseOnPrompt) : [];
}

function each(items: unknown, field: string, adviseOn: (item: JsonRecord, name: string) => Finding[]): Finding[] {
  const names = new Set<string>();
  return (Array.isArray(items) ? items : []).flatMap((item, index) => {
    if (!isRecord(item) || typeof item.name !== 'string') return [];
    const findings = adviseOn(item, item.name);
    if (names.has(item.name)) findings.push(warning('/name', 'is listed twice, so a host keeps only one'));
    names.add(item.name);
    return under(`/result/${field}/${index}`, `${quote(item.name)} `, findings);
  });
}

function adviseOnPrompt(prompt: JsonRecord): Finding[] {
  return isDescribed(prompt) ? [] : [warning('/description', 'has no description, so a person picks it by name alone')];
}

function adviseOnTool(tool: JsonRecord, name: string): Finding[] {
  const findings: Finding[] = [];
  if (!isDescribed(tool))
    findings.push(warning('/description', 'has no description, so a model must guess when to use it'));
  if (name.length > longestName)
    findings.push(
      warning('/name', `is over ${longestName} characters, which model APIs refuse; hosts add a prefix too`),
    );
  if (!/^[\w-]+$/.test(name))
    findings.push(warning('/name', 'is not just letters, digits, _ and -, so hosts must rename it for model APIs'));
  const { inputSchema, outputSchema } = tool;
  if (isRecord(inputSchema)) findings.push(...under('/inputSchema', '', adviseOnInput(inputSchema)));
  if (isRecord(outputSchema)) findings.push(...under('/outputSchema', '', adviseOnSchema(outputSchema, 'output')));
  return findings;
}

function adviseOnInput(schema: JsonRecord): Finding[] {
  const findings = ['anyOf', 'oneOf', 'allOf']
    .filter((keyword) => keyword in schema)
    .map((keyword) =>
      warning(
        `/${keyword}`,
        `has ${keyword} at the root, which some model APIs refuse, so hosts drop the tool or fail`,
      ),
    );
  findings.push(...adviseOnSchema(schema, 'input'));
  for (const [assertion, outcome] of [
    [assertReferencesResolve, 'a client cannot use the schema'],
    [headerBindings, 'a client over HTTP must drop the tool'],
  ] as const) {
    try {
      assertion(schema);
    } catch (error) {
      findings.push(warning('', `has a fault for which ${outcome}: ${messageOf(error)}`));
    }
  }
  return findings;
}

function isDescribed({ description }: JsonRecord): boolean {
  return typeof description === 'string' && description.trim() !== '';
}

function under(path: string, subject: string, findings: readonly Finding[]): Finding[] {
  return findings.map((finding) => ({ ...finding, path: path + finding.path, message: subject + finding.message }));
}
