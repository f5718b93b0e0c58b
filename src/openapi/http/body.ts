import { ToolError } from '../../index.js';
import { isRecord, type JsonRecord, own, quote } from '../../protocol/json.js';
import type { Document } from '../document/document.js';
import { essenceOf, isJson, isText } from '../media-types.js';
import { namedFileExample } from '../schemas/assertions.js';
import type { Converter } from '../schemas/converter.js';
import { declares, described, facetsOf, hasType, Shape } from '../schemas/shape.js';
import { describesFile, hasFormat, memberShapes } from '../schemas/values.js';
import { writeJson } from './exact-json.js';
import { joinPairs, mayCollide, type Pair, percentEncode, styleOf, textOf, toPairs } from './styles.js';
import { decodeFile, isNamedFile, joinParts, type Part, type Payload } from './upload.js';

/** The `body` argument of one operation. */
export interface Body {
  readonly kind: Kind;
  readonly shape: Shape;
  encode(value: unknown): Payload | Promise<Payload>;
}

/** In the order in which they are preferred, where an operation takes several. */
const kinds = ['json', 'form', 'multipart', 'text', 'bytes'] as const;
type Kind = (typeof kinds)[number];

interface Offer {
  readonly kind: Kind;
  readonly type: string;
  readonly shape: Shape;
  readonly encodingOf: (field: string) => JsonRecord;
  readonly omitted: readonly string[];
}

const bytesType = 'application/octet-stream';

/**
 * Chooses one of the media types of a request body.
 * @param omitted Members that the caller does not give.
 */
export function chooseBody(
  document: Document,
  converter: Converter,
  content: unknown,
  omitted: string[],
): Body | undefined {
  const offers = Object.entries(document.record(content)).map(([type, written]): Offer => {
    const { schema, encoding } = document.record(written);
    const shape = converter.convert(schema, omitted);
    const encodingOf = (field: string): JsonRecord => document.record(own(document.record(encoding), field));
    return { kind: kindOf(essenceOf(type), shape), type, shape, encodingOf, omitted };
  });
  const [best] = offers.sort((one, other) => rankOf(one) - rankOf(other));
  if (!best) return undefined;
  const usual = { kind: best.kind, ...bodies[best.kind](best) };
  const parted = offers.filter(({ kind }) => kind === 'multipart');
  const upload = parted.find((offer) => membersIn(offer, 'binary').length > 0) ?? parted[0];
  return upload ? orUpload(usual, upload) : usual;
}

/**
 * A body that is sent as multipart when it holds a file, which nothing else can carry, and otherwise as usual. Django REST
 * framework describes a file as the URL that it answers with, so such a member is a file if it is given a named one.
 */
function orUpload(usual: Body, upload: Offer): Body {
  const [files, urls] = [membersIn(upload, 'binary'), membersIn(upload, 'uri')];
  if (files.length + urls.length === 0) return usual;
  const holdsFile = (value: unknown): boolean =>
    isRecord(value) &&
    (files.some((name) => own(value, name) != null) ||
      urls.some((name) => [own(value, name)].flat().some(isNamedFile)));
  const isSame = usual.shape === upload.shape || files.length === 0;
  const hint = urls.length > 0 ? `If ${urls.join(' or ')} takes an upload, give ${namedFileExample}` : undefined;
  return {
    kind: usual.kind,
    shape: described(isSame ? usual.shape : new Shape({ anyOf: [usual.shape, upload.shape] }), hint),
    encode: (value) => (holdsFile(value) ? bodies.multipart(upload) : usual).encode(value),
  };
}

function membersIn({ shape }: Offer, format: string): string[] {
  const members = facetsOf([shape]).flatMap(({ keywords }) => Object.entries(keywords.properties ?? {}));
  return [...new Set(members.flatMap(([name, member]) => (hasFormat([member], format) ? name : [])))];
}

function kindOf(type: string, shape: Shape): Kind {
  if (isJson(type)) return 'json';
  if (type === 'application/x-www-form-urlencoded') return 'form';
  const isFile = facetsOf([shape]).some(({ keywords }) => keywords.format === 'binary');
  if (type.startsWith('multipart/') && !isFile) return 'multipart';
  if (isText(type)) return 'text';
  return /^(\*|application)\/\*$/.test(type) && !isFile ? 'json' : 'bytes';
}

function rankOf({ kind, type, shape }: Offer): number {
  const essence = essenceOf(type);
  // A JSON Patch is a list. Kubernetes offers it first, under the schema of the merge patches that follow.
  const isMisfit =
    essence === 'application/json-patch+json' && facetsOf([shape]).some((facet) => hasType(facet, 'object'));
  return essence === 'application/json' ? -1 : kinds.indexOf(kind) + (isMisfit || type.includes('*') ? 0.5 : 0);
}

/** The first of a list of media types, unless it is a range such as `image/*` or could not stand in a header. */
function concrete(types: unknown): string | undefined {
  return /^[\w.+-]+\/[\w.+-]+(?: *;[ -+\--~]*)?(?=,|$)/.exec(String(types).trim())?.[0];
}

const bodies: Record<Kind, (offer: Offer) => Omit<Body, 'kind'>> = {
  json: ({ type, shape }) => ({
    shape,
    encode: (value) => ({ content: writeJson(value), type: concrete(type) ?? 'application/json' }),
  }),
  form: (offer) => ({
    shape: offer.shape,
    encode: (value) => {
      const pairs = (): Pair[] =>
        fieldsOf(value, offer).flatMap(([name, field]) => formPairs(name, field, offer.encodingOf(name)));
      return { content: typeof value === 'string' ? value : joinPairs(pairs()), type: essenceOf(offer.type) };
    },
  }),
  multipart: (offer) => ({
    shape: offer.shape,
    encode: (value) => {
      const parts = fieldsOf(value, offer).flatMap(([name, field]) => partsOf(name, field, offer));
      return joinParts(concrete(essenceOf(offer.type)) ?? 'multipart/form-data', parts);
    },
  }),
  text: ({ type, shape }) => {
    const facets = facetsOf([shape]);
    const isScalar = facets.some((facet) =>
      ['string', 'number', 'integer', 'boolean'].some((each) => hasType(facet, each)),
    );
    const asWritten = new Shape({ type: 'string', description: `The content, as ${essenceOf(type)}.` });
    return {
      shape: isScalar && !describesFile([shape]) ? shape : asWritten,
      encode: (value) => ({ content: textOf(value), type: concrete(type) ?? 'text/plain' }),
    };
  },
  bytes: ({ type }) => {
    const description = `The content (${essenceOf(type)}) as base64, or with a type and name: ${namedFileExample}`;
    return {
      shape: new Shape({ type: 'string', contentEncoding: 'base64', description }),
      encode: (value) => {
        const file = decodeFile(String(value), '/body');
        return { ...file, type: concrete(type) ?? file.type ?? bytesType };
      },
    };
  },
};

/** PHP reads only the first 1,000 pairs, so the fixed fields go first. */
function fieldsOf(value: unknown, offer: Offer): [string, unknown][] {
  if (!isRecord(value)) throw new ToolError('Invalid arguments: /body: must be an object');
  const fields = Object.entries(value).filter(([, field]) => field != null);
  const fixed = fields.filter(([name]) => offer.omitted.includes(name));
  const given = fields.filter(([name]) => !offer.omitted.includes(name));
  for (const [name, field] of given) checkNames(name, field, offer);
  return [...fixed, ...given];
}

/** Throws if a field would be sent under a fixed one's name, or as the `_method` that Rack takes for the request's. */
function checkNames(name: string, field: unknown, { shape, encodingOf, omitted }: Offer): void {
  const encoding = encodingOf(name);
  const sent = isStyled(encoding)
    ? toPairs(name, field, styleOf(encoding, 'form'), String).map(([key]) => key)
    : [name];
  const isDeclared = declares(shape, name);
  const stray = sent.find(
    (key) =>
      !(key === name && isDeclared) &&
      (/^[ [\]]*[_.]method\b/.test(key) || omitted.some((each) => mayCollide(key, each))),
  );
  if (stray !== undefined) throw new ToolError(`Invalid arguments: /body: cannot hold ${quote(stray)}`);
}

function isStyled({ style, explode, allowReserved }: JsonRecord): boolean {
  return (style ?? explode ?? allowReserved) !== undefined;
}

/** A field with no style is written by its content type: a list item by item, and an object as JSON. */
function formPairs(name: string, field: unknown, encoding: JsonRecord): Pair[] {
  if (isStyled(encoding)) return toPairs(name, field, styleOf(encoding, 'form'), percentEncode);
  const texts = isJson(String(encoding.contentType)) ? [writeJson(field)] : [field].flat().map(textOf);
  return texts.map((text) => [percentEncode(name), percentEncode(text)]);
}

function partsOf(name: string, field: unknown, { shape, encodingOf }: Offer): Part[] {
  const encoding = encodingOf(name);
  const type = concrete(encoding.contentType);
  const shapes = memberShapes(facetsOf([shape]), name);
  // OpenAPI 3.1 may describe a file by its content type alone.
  const isUntyped = facetsOf(shapes).every(({ keywords }) => keywords.type === undefined);
  const isFile =
    describesFile(shapes) || (isUntyped && encoding.contentType !== undefined && !isText(String(encoding.contentType)));
  if (isStyled(encoding) && !isFile) {
    return toPairs(name, field, styleOf(encoding, 'form'), String).map(([key, content]) => [
      key,
      { content, type: undefined },
    ]);
  }
  if (type && isJson(type) && !isFile) return [[name, { content: writeJson(field), type }]];
  return [field].flat().map((item): Part => {
    if (typeof item !== 'string' || !(isFile || (isNamedFile(item) && hasFormat(shapes, 'uri')))) {
      return [name, { content: textOf(item), type: typeof item === 'object' ? 'application/json' : type }];
    }
    const file = decodeFile(item, `/body/${name}`);
    return [name, { content: file.content, type: file.type ?? type ?? bytesType, filename: file.filename ?? name }];
  });
}
