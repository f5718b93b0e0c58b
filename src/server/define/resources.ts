import type { ResourceDefinition } from '../api/definitions.js';
import { askingHandler, type Handler } from '../asking/asking-handler.js';
import { UriTemplate } from '../parsing/uri-template.js';
import { modelRow } from '../pipeline/model-rows.js';
import { assertValid } from '../pipeline/outcome.js';
import { contextOf } from '../pipeline/request-context.js';
import { scopesOf } from '../pipeline/scopes.js';
import { completersFor, describe } from './definition.js';
import type { Readable } from './entries.js';
import type { Registry } from './registry.js';

/** Registers `uri` as a template if it has variables, else as one resource. */
export function addResource(registry: Registry, uri: string, definition: ResourceDefinition, handler: Handler): void {
  if (!/^[a-z{][^:]*:/i.test(uri)) throw new TypeError('a URI starts with a scheme, such as "file:"');
  const { authorize, cache, complete, list, replay, singleUse, scopes, tags, ...fields } = definition;
  if (list && typeof list !== 'function') throw new TypeError('list: expected a function');
  if (authorize !== undefined && typeof authorize !== 'function') throw new TypeError('authorize: expected a function');
  const template = new UriTemplate(uri);
  const hints = {
    ttlMs: cache?.ttlMs ?? registry.cache.ttlMs,
    cacheScope: cache?.cacheScope ?? registry.cache.cacheScope,
  };
  assertValid(modelRow('resources/read').result, { resultType: 'complete', contents: [], ...hints }, 'cache');

  const readable: Readable = {
    key: uri,
    scopes: scopesOf(definition),
    tags,
    complete: completersFor(registry, complete, template.names),
    authorize:
      authorize &&
      (async (variables, round) => {
        round.journal.ranAuthorize = true;
        return (await authorize({ ...variables } as never, contextOf(round))) === true;
      }),
    respond: askingHandler(handler, definition, registry.parsing),
    singleUse,
    mimeType: fields.mimeType,
    hints,
  };

  if (template.names.length > 0) {
    const description = describe(modelRow('resources/templates/list').paged.item, { ...fields, uriTemplate: uri });
    registry.templates.add({ ...readable, description, template, list });
  } else {
    if (list) throw new TypeError('list: only a template can list resources');
    const description = describe(modelRow('resources/list').paged.item, { ...fields, uri });
    registry.resources.add({ ...readable, description });
  }
}
