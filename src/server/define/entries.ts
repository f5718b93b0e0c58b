import type { Prompt, Resource, ResourceTemplate, Tool } from '../../../generated/types.js';
import type { JsonRecord } from '../../protocol/json.js';
import type { NotificationRow } from '../../protocol/table.js';
import type { HeaderBinding } from '../../protocol/wire/header-bindings.js';
import type { CacheHints, Completer, Protected, ResourceDefinition, Tagged } from '../api/definitions.js';
import type { AskingHandler } from '../asking/asking-handler.js';
import type { UriTemplate, Variables } from '../parsing/uri-template.js';
import type { Outcome } from '../pipeline/outcome.js';
import type { Round } from '../pipeline/round.js';

/** What a registry holds of each kind of definition. */

export type ListName = 'tools' | 'prompts' | 'resources';

export interface Listed extends Protected, Tagged {
  /** The name or URI that callers know it by. */
  readonly key: string;
  /** What a list says of it. */
  readonly description: object;
  readonly singleUse?: boolean | undefined;
}

export type Completers = Readonly<Record<string, Completer | undefined>>;

export interface ToolEntry extends Listed {
  readonly description: Tool;
  readonly bindings: readonly HeaderBinding[];
  run(args: JsonRecord, round: Round): Promise<Outcome>;
}

export interface PromptEntry extends Listed {
  readonly description: Prompt;
  readonly complete: Completers;
  run(args: JsonRecord, round: Round): Promise<Outcome>;
}

export interface Readable extends Omit<Listed, 'description'> {
  readonly complete: Completers;
  readonly authorize?: ((variables: Variables, round: Round) => Promise<boolean>) | undefined;
  readonly respond: AskingHandler;
  readonly mimeType: string | undefined;
  /** The cache hints for a result that has none of its own. */
  readonly hints: Required<CacheHints>;
}

export interface ResourceEntry extends Readable {
  readonly description: Resource;
}

export interface TemplateEntry extends Readable {
  readonly description: ResourceTemplate;
  readonly template: UriTemplate;
  readonly list: ResourceDefinition['list'];
}

/** A custom notification that clients may listen for. */
export interface Feed extends Protected {
  readonly row: NotificationRow;
}

/** The definition that says who may hear of a URI. */
export interface Governor extends Protected, Tagged {
  /** The URI is left out of the server, so its changes are not announced. */
  readonly isHidden?: boolean;
  /** Access must be checked for each caller, since the resource has `authorize` or may come from a provider. */
  readonly isConditional?: boolean;
  /** It is a placeholder for a provider, which may or may not define the URI. */
  readonly isUnknown?: boolean;
}

/** What middleware may learn of an entry of any kind. */
export type Summary = Partial<Listed & Pick<Readable, 'authorize'>>;
