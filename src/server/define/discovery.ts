import { changeFlags, identityFields, metaKeys } from '../../../generated/constants.js';
import type { DiscoverResult, Implementation, ServerCapabilities } from '../../../generated/types.js';
import { jsonCopy, valueAt, withValueAt } from '../../protocol/json.js';
import type { CacheHints } from '../api/definitions.js';
import { declarationsOf } from '../api/extension.js';
import type { ServerOptions } from '../api/options.js';
import { modelRow } from '../pipeline/model-rows.js';
import { assertValid, ConstantOutcome } from '../pipeline/outcome.js';

/** Sets or clears the `listChanged` and `subscribe` flags, according to whether the server announces changes. */
export function withChanges(capabilities: ServerCapabilities, announced: boolean | undefined): ServerCapabilities {
  let flagged: object = capabilities;
  for (const path of changeFlags) {
    if (valueAt(capabilities, path.slice(0, -1))) flagged = withValueAt(flagged, path, announced || undefined);
  }
  return jsonCopy(flagged);
}

/** What a server says of itself. A capability stays once declared, so that an emptied list is still served. */
export class Discovery {
  /** What is public among the server's options. */
  readonly identity: Implementation;
  answer: DiscoverResult;
  readonly #options: ServerOptions<unknown>;
  readonly #revisions: readonly string[];
  readonly #cache: CacheHints;

  constructor(options: ServerOptions<unknown>, revisions: readonly string[], cache: CacheHints) {
    const { capabilities, extensions = [] } = options;
    const declared = extensions.length > 0 && {
      extensions: { ...capabilities?.extensions, ...declarationsOf(extensions) },
    };
    const identity: object = Object.fromEntries(identityFields.map((field) => [field, options[field]]));
    this.identity = jsonCopy(identity) as Implementation;
    this.#options = options;
    this.#revisions = revisions;
    this.#cache = cache;
    this.answer = this.#describe(
      { ...capabilities, ...declared, logging: capabilities?.logging ?? {} },
      'server options',
    );
  }

  declares(path: readonly string[] = []): boolean {
    return Boolean(valueAt(this.answer.capabilities, path));
  }

  /** Says whether the capability is new. */
  declare(path: readonly string[], value: unknown): boolean {
    if (this.declares(path)) return false;
    this.answer = this.#describe(withValueAt(this.answer.capabilities, path, value), `capability ${path.join('.')}`);
    return this.declares(path);
  }

  #describe(capabilities: ServerCapabilities, source: string): DiscoverResult {
    const row = modelRow('server/discover');
    const answer = jsonCopy({
      resultType: 'complete',
      supportedVersions: this.#revisions,
      capabilities: withChanges(capabilities, this.#options.subscriptions),
      instructions: this.#options.instructions,
      ...this.#cache,
      _meta: { [metaKeys.serverInfo]: this.identity },
    });
    assertValid(row.result, answer, `Invalid ${source}`);
    return new ConstantOutcome(row, answer) as object as DiscoverResult;
  }
}
