import { StructureKind } from 'ts-morph';
import type { Model } from '../model.js';
import type { Docs, Overlay } from '../overlay.js';
import { refName } from '../schema.js';
import type { SchemaFact } from '../tables/facts.js';
import { exportedConstant, literal, objectOf, printModule } from './source.js';

/** One member of `Facts`. `type` and `read` are source; `empty` is what stands in for an absent value. */
interface Field {
  readonly name: string;
  readonly type: string;
  readonly read: string;
  readonly empty?: string | undefined;
  readonly optional: boolean;
}

const record = 'Readonly<Record<string, unknown>>';

/** `Facts`, and the function that reads it from a request. */
export function emitFacts(model: Pick<Model, 'facts'>, overlay: Overlay['facts'], docs: Docs): string {
  const given = Object.entries(overlay.given);
  const fields: Field[] = [
    { name: 'requestId', type: 't.RequestId', read: 'request.id', optional: false },
    { name: 'operation', type: 'string', read: 'request.method', optional: false },
    ...model.facts.map((fact) => fieldOf(fact, overlay)),
    { name: 'meta', type: record, read: 'meta', optional: false },
    ...given.map(([name, { type, empty }]) => ({ name, type, read: `given.${name}`, empty, optional: !empty })),
  ];
  const values = objectOf(fields.map(({ name, read, empty }) => [name, empty ? `${read} ?? ${empty}` : read]));

  return printModule([
    ...(values.includes('?? modernRevisions') ? ['import { modernRevisions } from "./revisions.js";'] : []),
    'import type * as t from "./types.js";',
    {
      kind: StructureKind.Interface,
      name: 'Facts',
      isExported: true,
      docs: ['Plain, read-only data about one request. Every fact is always present as a key.'],
      properties: fields.map(({ name, type, optional }) => ({
        name,
        type: optional ? `${type} | undefined` : type,
        isReadonly: true,
        docs: [docs.facts[name] ?? `The request's \`${name}\`, as the client sent it.`],
      })),
    },
    exportedConstant('factNames', 'The keys of `Facts`.', `${literal(fields.map(({ name }) => name))} as const`),
    {
      kind: StructureKind.TypeAlias,
      name: 'GivenFacts',
      leadingTrivia: '\n',
      isExported: true,
      docs: ['The facts that the runtime supplies. They are never read from the request.'],
      type: `{ readonly [Name in ${given.map(([name]) => literal(name)).join(' | ')}]?: Facts[Name] | undefined }`,
    },
    '\nconst emptyObject: Readonly<Record<string, never>> = /* @__PURE__ */ Object.freeze({});',
    'const emptyList: readonly never[] = /* @__PURE__ */ Object.freeze([]);',
    {
      kind: StructureKind.Function,
      name: 'readFacts',
      isExported: true,
      docs: [
        "The facts of a request whose params have been checked. `declared` stands in for the protocol's `_meta` keys.",
      ],
      parameters: [
        {
          name: 'request',
          type: '{ readonly id: t.RequestId; readonly method: string; readonly params?: object | undefined }',
        },
        { name: 'given', type: 'GivenFacts' },
        { name: 'declared', type: record, hasQuestionToken: true },
      ],
      returnType: 'Facts',
      statements: [
        'const params = request.params as Partial<t.InputResponseRequestParams> | undefined;',
        `const meta: ${record} = params?._meta ?? emptyObject;`,
        'const keys = (declared ?? meta) as Partial<t.RequestMetaObject>;',
        `return Object.freeze(${values});`,
      ],
    },
  ]);
}

/** A fact is optional unless the overlay gives it an empty value, as older clients omit even required keys. */
function fieldOf({ name, source, key, schema }: SchemaFact, overlay: Overlay['facts']): Field {
  const [owner, read] = source === 'meta' ? ['RequestMetaObject', 'keys'] : ['InputResponseRequestParams', 'params?.'];
  const target = refName(schema);
  const plain = schema.type === 'string' && Object.keys(schema).length === 1;
  const type = target ? `t.${target}` : plain ? 'string' : `Required<t.${owner}>[${literal(key)}]`;
  const empty = Object.hasOwn(overlay.empty, name) ? overlay.empty[name] : undefined;
  return { name, type, read: `${read}[${literal(key)}]`, empty, optional: !empty };
}
