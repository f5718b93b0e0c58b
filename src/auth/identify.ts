import { isLibrarySchema } from '../json-schema/library/standard.js';
import { literalParser } from '../json-schema/parse/literal.js';
import type { Parse } from '../json-schema/parse/parser.js';
import { unpublishedParse } from '../json-schema/parse/unpublished.js';
import { describeIssues } from '../protocol/issues.js';
import { isRecord } from '../protocol/json.js';
import type { Verified } from '../server/api/auth.js';
import { type Alleged, BadToken } from './token-check.js';

/** Claims are never published, so a library's schema need not be able to describe itself. */
export function claimsParserOf(schema: unknown): Parse {
  if (schema === undefined) return (value) => ({ value });
  if (isLibrarySchema(schema)) return unpublishedParse(schema);
  try {
    return literalParser(schema, 'input').parse;
  } catch (error) {
    throw new TypeError(`claims: ${(error as Error).message}`);
  }
}

/** The rules that hold for every kind of token. */
export async function identify(alleged: Alleged, parseClaims: Parse): Promise<Verified> {
  const { scopes = [], claims = {}, expiresAt } = alleged;
  if (expiresAt !== undefined && !(typeof expiresAt === 'number' && expiresAt > Date.now())) {
    throw new BadToken('The token has expired');
  }
  const subject = nameOf(alleged.subject, 'subject');
  const clientId = nameOf(alleged.clientId, 'client id');
  // Request state belongs to a subject or a client id. Callers with neither could use each other's.
  if (subject === undefined && clientId === undefined) throw new BadToken('The token names no subject or client');
  if (!Array.isArray(scopes) || !scopes.every((scope) => typeof scope === 'string')) {
    throw new TypeError('verify must give scopes as a list of strings');
  }
  const parsed = await parseClaims(claims);
  if (parsed.issues) {
    // A schema's own messages may quote the values.
    const places = describeIssues(parsed.issues.map(({ path }) => ({ path, message: 'not as required' })));
    throw new BadToken(`The token's claims do not fit: ${places}`);
  }
  if (!isRecord(parsed.value)) throw new TypeError('The claims of a token must be an object');
  const issuer = nameOf(alleged.issuer, 'issuer');
  return { subject, clientId, issuer, scopes: Object.freeze([...new Set(scopes)]), claims: parsed.value, expiresAt };
}

function nameOf(value: unknown, what: string): string | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value === 'string' && value !== '') return value;
  throw new BadToken(`The token's ${what} is empty or not a string`);
}
