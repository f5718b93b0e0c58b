/** The shapes of the hand-kept data in schema/. Pointers start at a definition's name: `/Tool/properties/name`. */
import type { Supply } from '../src/protocol/gaps.js';
import { own } from '../src/protocol/json.js';
import type { Definitions, Schema } from './schema.js';

/** The first and last revision that something holds for. With no `until`, future revisions inherit it. */
interface Span {
  readonly since?: string;
  readonly until?: string;
}

export const covers = ({ since, until }: Span, revision: string): boolean =>
  revision >= (since ?? revision) && revision <= (until ?? revision);

/** The overlay keys that can refer to a member, most specific first: `Type.member`, then `*.member`. */
export const keysOf = (types: readonly string[], member: string): string[] =>
  [...types, '*'].map((type) => `${type}.${member}`);

export const isListed = (list: readonly string[], { type, member }: { type: string; member: string }): boolean =>
  keysOf([type], member).some((key) => list.includes(key));

/** The line of `supplied` for a member of any of these types. */
export const suppliedFor = (
  { supplied }: Pick<Overlay, 'supplied'>,
  types: readonly string[],
  member: string,
): Overlay['supplied'][string] | undefined =>
  keysOf(types, member)
    .map((key) => own(supplied, key))
    .find(Boolean);

/** One correction of an upstream schema. */
export interface Erratum extends Span {
  readonly why: string;
  /** The place to correct, or a function that lists the places. */
  readonly at: string | ((definitions: Definitions) => string[]);
  /** The value that upstream must have there, ignoring descriptions; `undefined` if it must have none. */
  readonly was: unknown;
  readonly now: unknown;
}

export interface MethodOverlay {
  /** The path of the capability that it needs, `[]` for none. Revisions that lack that capability do not ask for it. */
  readonly capability?: readonly string[];
  /** The result's definition, where `FooRequest` has no `FooResult`. */
  readonly result?: string;
  readonly readOnly?: true;
  readonly nameHeader?: string;
  readonly paramHeaders?: string;
  /** For a paged method: the list that the cursor pages. Needed if its result has several, unless just one is required. */
  readonly list?: string;
  /** For a paged method: the member that tells its items apart. */
  readonly key?: string;
  /** For a notification: the field of a listen's filter that opts in to it. */
  readonly filter?: string;
  /** Where that field is a list: the param that is looked up in it. Needed unless just one param is required. */
  readonly filterBy?: string;
  /** For a request or an ask: the params that it can do without, which are left out where a revision lacks them. */
  readonly dispensable?: readonly string[];
  /** The capability is a boolean. Needed only where the schema does not define the capability. */
  readonly capabilityFlag?: true;
  /** An official extension has a method of this name, so no modern revision has a row for it. */
  readonly leftToExtension?: true;
}

/** A fact that the runtime supplies. `type` and `empty` are TypeScript source; with no `empty`, it may be undefined. */
interface GivenFact {
  readonly type: string;
  readonly empty?: string;
}

/** What the specification says only in prose. */
export interface Overlay {
  /** Revisions from this one on have no handshake. */
  readonly firstModernRevision: string;
  /** Handshake revisions from this one on open an event stream with an event that has an id and no data. */
  readonly firstPrimingRevision: string;
  readonly methods: Readonly<Record<string, MethodOverlay>>;
  /** Definitions whose validator checks this schema instead. */
  readonly checkedAs: Readonly<Record<string, Schema>>;
  /** Definitions that other validators only require to be objects. */
  readonly checkedWhenRead: readonly string[];
  /** Definitions checked on nearly every modern request. Their validators are written for speed, others for size. */
  readonly checkedOften: readonly string[];
  /** The unversioned type of each place where modern revisions disagree beyond merging. */
  readonly merged: Readonly<Record<string, Schema>>;
  /**
   * The value of each member that one modern revision requires and another does not, by `Type.member` or `*.member`:
   * a constant, or a copy of the member beside it that `from` names, which `asText` makes a text block of JSON.
   */
  readonly supplied: Readonly<Record<string, Pick<Supply, 'value' | 'from' | 'asText'>>>;
  /**
   * By `Type.member` or `*.member`, the member's place in a later revision, or each of its places. Either may be a path,
   * such as `display.title`, `_meta.KEY` or `extensions.ID`. The model keeps the first place.
   */
  readonly moved: Readonly<Record<string, string | readonly string[]>>;
  /**
   * The members, as `Type.member` or `*.member`, without which a message would mean something else. Generation stops if
   * a revision removes one. Listing a new param here silences the warning about it.
   */
  readonly indispensable: readonly string[];
  /** The members, as `Type.member` or `*.member`, that a revision has removed rather than moved. */
  readonly dropped: readonly string[];
  /** By name, whether a new param of a list is passed on to mounts, whose answers are merged. */
  readonly passedToMounts: Readonly<Record<string, boolean>>;
  /**
   * What stands in for an enum value where a revision lacks it, by `Type`, `Type.member` or `*.member`, then by value.
   * `null` says that nothing can, so a message with that value fails under that revision.
   */
  readonly substitutes: Readonly<Record<string, Readonly<Record<string, unknown>>>>;
  /** Error codes that the schema does not hold, or that replace its own. */
  readonly errorCodes: readonly (Span & { readonly name: string; readonly code: number })[];
  /** By the error's name. */
  readonly httpStatusOfError: Readonly<Record<string, number>>;
  readonly identity: {
    /** The settings of `ServerOptions`, which must never be sent as part of a server's identity. */
    readonly reserved: readonly string[];
    /** Members of `Implementation` that the model does without. */
    readonly leftOut: readonly string[];
  };
  readonly definitions: {
    /** By type, the options of its definition, which are not sent to clients. */
    readonly reserved: Readonly<Record<string, readonly string[]>>;
    /** Members, such as `Tool.tags`, that the model does without. */
    readonly leftOut: readonly string[];
  };
  /** From least to most severe. */
  readonly logLevels: readonly string[];
  readonly facts: {
    /** `_meta` keys with this prefix, or with none, become facts. */
    readonly prefix: string;
    readonly given: Readonly<Record<string, GivenFact>>;
    /** The source of the value that a required `_meta` key takes where there is no request. */
    readonly empty: Readonly<Record<string, string>>;
    /** Another fact name for a `_meta` key or retry param. */
    readonly renamed: Readonly<Record<string, string>>;
    /** The members of `Context`, which no fact may shadow. */
    readonly reserved: readonly string[];
  };
}

/** What an official extension says only in prose, and which part of it is generated. */
export interface ExtensionOverlay {
  /** Its key in `capabilities.extensions`. Each of its methods needs that capability. */
  readonly identifier: string;
  /** The revision whose definitions its schema copies. */
  readonly core: string;
  readonly link: string;
  /** Our own schema, where upstream publishes none. It may refer to the core's definitions. */
  readonly definitions?: Definitions;
  /** Reads only these definitions. */
  readonly only?: readonly string[];
  readonly methods: Overlay['methods'];
  readonly errata: readonly Erratum[];
  readonly lines: Docs['lines'];
}

/** Our own words for the generated types. */
export interface Docs {
  /** By `Type` or `Type.member`; `*.member` covers that member of every type. */
  readonly lines: Readonly<Record<string, string>>;
  readonly deprecations: readonly (Span & { readonly advice: string; readonly names: readonly string[] })[];
  readonly facts: Readonly<Record<string, string>>;
  /** Where the specification describes a definition. */
  link(revision: string, name: string): string;
}
