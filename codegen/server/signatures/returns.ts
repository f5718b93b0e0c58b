import { ts } from 'ts-morph';
import { blockMembers, toolResultExtras } from '../../../generated/constants.js';
import type { Schema } from '../../schema.js';
import { faultAt } from './place.js';
import { branchesOf, isAbsent, type Site, type TypeReader } from './type-reader.js';
import { isUnresolved } from './written-types.js';

export interface Returns {
  /** The schema of a tool that returns data. */
  readonly output?: Schema;
  /** Whether a tool may return nothing, which is sent as a result with no content. */
  readonly mayBeEmpty?: boolean;
}

/** What a call may end with, other than a throw or a question to the client. */
function answersOf(type: ts.Type): ts.Type[] {
  return branchesOf(type).filter((one) => !(one.flags & ts.TypeFlags.Never) && !one.getProperty('~inputRequired'));
}

const isText = (type: ts.Type): boolean =>
  (type.isIntersection() ? type.types : [type]).some(({ flags }) => flags & ts.TypeFlags.StringLike);

/** Text and ready-made results go out as they are. Anything else is data, and gets an output schema. */
export function readToolReturn(type: ts.Type, site: Site, reader: TypeReader, checker: ts.TypeChecker): Returns {
  if (type.flags & ts.TypeFlags.Any) {
    const cause = isUnresolved(type) ? 'cannot be resolved' : 'is any, so it could be text, a result or data';
    throw faultAt(site.at, `${site.path} has a type that ${cause}. Declare the return type.`);
  }
  const answers = answersOf(type);
  const wrapped = answers.flatMap((one) => (one.getProperty('~json') ? (memberType(one, 'value', checker) ?? []) : []));
  const bare = answers.filter((one) => !one.getProperty('~json'));
  const data = bare.filter((one) => !isText(one) && !isAbsent(one) && !isResult(one, checker));
  const mayBeEmpty = bare.some(isAbsent);
  if (data.length === 0 && (bare.length > 0 || wrapped.length === 0)) return { mayBeEmpty };
  if (mayBeEmpty) throw faultAt(site.at, `${site.path} may be undefined, which JSON cannot carry. Return null.`);
  if (bare.some((one) => isResult(one, checker)))
    throw faultAt(site.at, `${site.path} is either data or a result with content. Throw a ToolError to fail.`);
  const values = [...new Set([...bare, ...wrapped.flatMap(branchesOf)])];
  const isPlain = wrapped.length === 0 && bare.length === branchesOf(type).length;
  return { output: reader.whole(isPlain ? reader.read(type, site) : reader.union(values, site)) };
}

const expected = {
  prompt: { list: 'messages', item: 'role', wording: 'a string, a list of messages or { messages }' },
  resource: { list: 'contents', item: 'uri', wording: 'a string, bytes, contents or undefined' },
};

export function checkReturn(kind: keyof typeof expected, type: ts.Type, site: Site, checker: ts.TypeChecker): void {
  const { list, item, wording } = expected[kind];
  const isBody = (one: ts.Type): boolean => isAbsent(one) || one.getProperty('BYTES_PER_ELEMENT') !== undefined;
  const wrong = answersOf(type).find((one) => {
    if (one.flags & ts.TypeFlags.Any || isText(one) || (kind === 'resource' && isBody(one))) return false;
    return !itemsOf(memberType(one, list, checker) ?? one, checker)?.every((each) => each.getProperty(item));
  });
  if (wrong) throw faultAt(site.at, `${site.path} must be ${wording}, not ${checker.typeToString(wrong)}.`);
}

const resultMembers = new Set(['content', 'structuredContent', 'isError', 'resultType', ...toolResultExtras]);

function isResult(type: ts.Type, checker: ts.TypeChecker): boolean {
  const content = memberType(type, 'content', checker);
  const hasBlocks = Boolean(content && itemsOf(content, checker)?.every((item) => isBlock(item, checker)));
  return hasBlocks && type.getProperties().every(({ name }) => resultMembers.has(name));
}

/** A `type` that was inferred is often just `string`, so a block is known mainly by its other members. */
function isBlock(block: ts.Type, checker: ts.TypeChecker): boolean {
  const tag = memberType(block, 'type', checker);
  if (!tag) return false;
  const has = (name: string): boolean => block.getProperty(name) !== undefined;
  const isOfKind = ([kind, members]: [string, readonly string[]]): boolean =>
    members.every(has) && (tag.isStringLiteral() ? tag.value === kind : members.length > 0);
  return ['text', 'data', 'uri', 'resource'].some(has) || Object.entries(blockMembers).some(isOfKind);
}

function memberType(type: ts.Type, name: string, checker: ts.TypeChecker): ts.Type | undefined {
  const member = type.getProperty(name);
  return member && checker.getTypeOfSymbol(member);
}

function itemsOf(type: ts.Type, checker: ts.TypeChecker): ts.Type[] | undefined {
  const item = checker.isArrayLikeType(type) ? type.getNumberIndexType() : undefined;
  return item && answersOf(item);
}
