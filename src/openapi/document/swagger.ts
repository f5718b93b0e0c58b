import { isRecord, type JsonRecord, own } from '../../protocol/json.js';
import { essenceOf, isFile } from '../media-types.js';
import type { Details } from './details.js';
import type { Document } from './document.js';
import { isSet } from './literals.js';

/** The OpenAPI 3 style for each `collectionFormat`. OpenAPI 3 has none for tabs, so `tabDelimited` is our own. */
const delimited: Readonly<Record<string, string>> = {
  ssv: 'spaceDelimited',
  pipes: 'pipeDelimited',
  tsv: 'tabDelimited',
};

/** Reads a Swagger 2.0 operation as OpenAPI 3. Its schemas stay where they are, so their references still hold. */
export function upgradeOperation(
  document: Document,
  operation: JsonRecord,
  written: JsonRecord[],
  carriesBody: boolean,
): Details {
  // As in HTML, a form that is sent with GET is the query.
  const parameters = written.map((each) => (each.in === 'formData' && !carriesBody ? { ...each, in: 'query' } : each));
  const listed = (field: string): string[] => document.list(operation[field] ?? document.root[field]).map(String);
  const body = parameters.find((parameter) => parameter.in === 'body');
  const fields = parameters.filter((parameter) => parameter.in === 'formData');
  const form = fields.length > 0 ? formBody(fields, listed('consumes')) : undefined;
  return {
    parameters: parameters
      .filter((parameter) => parameter.in !== 'body' && parameter.in !== 'formData')
      .map((parameter) => ({ ...parameter, ...styleOf(parameter), schema: parameter.schema ?? parameter })),
    requestBody: body ? { ...body, content: contentOf(listed('consumes'), body.schema) } : form,
    get responses() {
      const responses = Object.entries(document.record(operation.responses)).map(([status, response]) => {
        const { schema } = status.startsWith('2') ? document.record(response) : {};
        return [status, { content: schema && contentOf(listed('produces'), schema) }];
      });
      return Object.fromEntries(responses);
    },
    servers: [{ url: serverUrl(document, listed('schemes')) }],
  };
}

function contentOf(types: readonly string[], schema: unknown): JsonRecord {
  return Object.fromEntries((types.length > 0 ? types : ['application/json']).map((type) => [type, { schema }]));
}

function styleOf({ type, collectionFormat, in: place }: JsonRecord): JsonRecord {
  if (type !== 'array') return {};
  const plain = place === 'path' || place === 'header' ? 'simple' : 'form';
  return { style: own(delimited, String(collectionFormat)) ?? plain, explode: collectionFormat === 'multi' };
}

/** A parameter holds its schema's keywords itself, so it can stand as the schema of its field. */
function formBody(fields: readonly JsonRecord[], consumes: readonly string[]): JsonRecord {
  const byName = (value: (field: JsonRecord) => unknown): JsonRecord =>
    Object.fromEntries(fields.map((field) => [field.name, value(field)]));
  const required = fields.filter((field) => isSet(field.required)).map(({ name }) => name);
  const [multipart, urlEncoded] = ['multipart/form-data', 'application/x-www-form-urlencoded'];
  const types = consumes.map(essenceOf);
  const hasFile = fields.some((field) => [field, field.items].filter(isRecord).some(isFile));
  const needsParts = hasFile || (types.includes(multipart) && !types.includes(urlEncoded));
  const media = {
    schema: { type: 'object', properties: byName((field) => field), required },
    encoding: byName(styleOf),
  };
  return { required: required.length > 0, content: { [needsParts ? multipart : urlEncoded]: media } };
}

function serverUrl(document: Document, schemes: readonly string[]): string {
  const host = document.text(document.root.host);
  const path = (document.text(document.root.basePath) ?? '').replace(/^\/?/, '/');
  if (host === undefined) return path;
  const scheme = ['https', 'http'].find((each) => schemes.includes(each));
  return `${scheme ? `${scheme}:` : ''}//${host}${path}`;
}
