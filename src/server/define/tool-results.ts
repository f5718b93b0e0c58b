import { toolResultExtras } from '../../../generated/constants.js';
import type { CallToolResult } from '../../../generated/types.js';
import type { Parser } from '../../json-schema/parse/parser.js';
import { referenceResolver, withIncluded } from '../../json-schema/references.js';
import { isRecord, type JsonRecord } from '../../protocol/json.js';

/**
 * Whether a tool with an `output` has returned a whole result, as handlers of other SDKs do, and not its value.
 * A schema that itself names `isError` or `structuredContent` says that such an object is a value.
 */
export function isWholeResult(returned: unknown, { json }: Parser): returned is Omit<CallToolResult, 'resultType'> {
  if (!isRecord(returned)) return false;
  if (!Array.isArray(returned.content) && !Object.keys(returned).every(isBesideContent)) return false;
  const mark = returned.isError === true ? 'isError' : 'structuredContent';
  return mark in returned && !namesMember(json, mark);
}

function isBesideContent(key: string): boolean {
  return ['structuredContent', 'isError', ...toolResultExtras].includes(key);
}

/**
 * Whether `returned` is a result with only `content`, which the output schema has refused or stripped to `kept`.
 * Where all its members are optional, that would be a success that says nothing.
 */
export function losesContent(returned: unknown, kept: unknown, { json }: Parser): boolean {
  if (!isRecord(returned) || !Array.isArray(returned.content) || 'content' in Object(kept)) return false;
  const isResult = Object.keys(returned).every((key) => key === 'content' || isBesideContent(key));
  const hasBlocks = returned.content.every((block) => typeof block?.type === 'string');
  return isResult && hasBlocks && !namesMember(json, 'content');
}

function namesMember(root: JsonRecord, member: string): boolean {
  return withIncluded([root], referenceResolver(root)).some(
    ({ properties, required }) => member in Object(properties) || [required].flat().includes(member),
  );
}
