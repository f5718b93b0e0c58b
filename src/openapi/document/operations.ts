import { isRecord, type JsonRecord, quote } from '../../protocol/json.js';
import type { Details } from './details.js';
import type { Document } from './document.js';
import { isSet } from './literals.js';
import { upgradeOperation } from './swagger.js';

const methods = ['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace', 'query'] as const;

/** An HTTP method, in lower case as a document has it. */
export type Method = (typeof methods)[number];

export interface Operation {
  readonly method: Method;
  readonly path: string;
  readonly operationId: string | undefined;
  readonly summary: string | undefined;
  readonly description: string | undefined;
  readonly tags: readonly string[];
  readonly isDeprecated: boolean;
  /** Its parameters (with those of its path), `requestBody`, `responses` and `servers`, as OpenAPI 3 has them. */
  details(): Details;
}

/** The document's operations. `skip` is called for each that cannot be read. */
export function listOperations(document: Document, skip: (what: string, cause: unknown) => void): Operation[] {
  const attempt = <Item>(what: string, read: () => Item[]): Item[] => {
    try {
      return read();
    } catch (cause) {
      skip(what, cause);
      return [];
    }
  };
  const paths = attempt('every path', () => Object.entries(objectAt(document, document.root.paths ?? {})));
  return paths.flatMap(([path, written]) =>
    attempt(path, () => {
      const item = path.startsWith('x-') || written === null ? {} : objectAt(document, written);
      return Object.keys(item)
        .filter((key): key is Method => methods.includes(key as Method))
        .flatMap((method) => attempt(labelOf({ method, path }), () => [operationAt(document, path, item, method)]));
    }),
  );
}

export function labelOf({ method, path }: Pick<Operation, 'method' | 'path'>): string {
  return `${method.toUpperCase()} ${path}`;
}

/** `fetch` sends no body with GET or HEAD, and OpenAPI says to ignore one there. */
export function carriesBody(method: Method): boolean {
  return method !== 'get' && method !== 'head';
}

function objectAt(document: Document, value: unknown): JsonRecord {
  if (!isRecord(document.follow(value))) throw new Error('it is not an object');
  return document.record(value);
}

function operationAt(document: Document, path: string, item: JsonRecord, method: Method): Operation {
  const written = objectAt(document, item[method]);
  const details = (): Details => {
    const parameters = parametersOf(document, item, written);
    if (document.isSwagger) return upgradeOperation(document, written, parameters, carriesBody(method));
    const servers = [written, item, document.root].map((owner) => document.list(owner.servers));
    const { requestBody, responses } = written;
    return { parameters, requestBody, responses, servers: servers.find((list) => list.length > 0) ?? [] };
  };
  const tags = typeof written.tags === 'string' ? [written.tags] : document.list(written.tags);
  return {
    method,
    path,
    operationId: document.text(written.operationId),
    summary: document.text(written.summary ?? item.summary),
    description: document.text(written.description ?? item.description),
    tags: tags.flatMap((tag) => document.text(tag) ?? []),
    isDeprecated: isSet(written.deprecated),
    details,
  };
}

/** An operation's own parameter takes the place of its path's. */
function parametersOf(document: Document, item: JsonRecord, operation: JsonRecord): JsonRecord[] {
  const parameters = new Map<string, JsonRecord>();
  for (const owner of [item, operation]) {
    const written = document.follow(owner.parameters) ?? [];
    if (!Array.isArray(written)) throw new Error('its parameters are not a list');
    for (const parameter of written.map((each) => document.record(each))) {
      const name = document.text(parameter.name) ?? (parameter.in === 'body' ? 'body' : undefined);
      if (name === undefined) throw new Error('a parameter has no name');
      if (typeof parameter.in !== 'string') throw new Error(`the parameter ${quote(name)} has no "in"`);
      parameters.set(`${parameter.in} ${parameter.in === 'header' ? name.toLowerCase() : name}`, {
        ...parameter,
        name,
      });
    }
  }
  return [...parameters.values()];
}
