import type { Rows } from './table.js';

/** How a value must change on its way between the model and one revision. On a list, it applies to each item. */
export interface Gaps {
  /** Members that go to the model's place for them, before all else. */
  readonly movesIn?: readonly Move[];
  /** Members that go to the revision's place for them, after all else. Whatever stood there is dropped. */
  readonly movesOut?: readonly Move[];
  /** Members that the other side does not have. */
  readonly lacks?: readonly string[];
  /** Members that the other side requires, for a value that has none. */
  readonly supplies?: readonly Supply[];
  /** Members that the other side refuses beside their `from`. One is left out if it says no more than its supply. */
  readonly spares?: readonly Supply[];
  /** True if the other side takes a list here, and false if a single value. A list of one is traded for its item. */
  readonly asList?: boolean;
  /** The other side takes only these JSON types here. Anything else is left out. */
  readonly onlyTypes?: readonly string[] | undefined;
  /** The other side takes only an object here, and one that has these members. Anything else is left out. */
  readonly onlyObjectWith?: Readonly<Record<string, unknown>>;
  /** Enum values that the other side does not have, each with its substitute. One with none is left out. */
  readonly substitutes?: readonly (readonly [value: unknown, substitute?: unknown])[];
  /** Members that map names to schemas, among which the other side takes no `true` or `false`. */
  readonly schemaMaps?: readonly string[];
  readonly members?: Readonly<Record<string, Gaps>>;
  /** For a map: the gaps of each of its values. */
  readonly entries?: Gaps;
  /** For a union, by its `type`: the gaps of that variant, or `false` if a text placeholder must stand in for it. */
  readonly variants?: Readonly<Record<string, Gaps | false>>;
  /** The `type`s that are left out, where a union has no text to stand in for them. */
  readonly lacksVariants?: readonly string[];
}

interface Conditional {
  /** Picks one alternative of a union: it has each of these members, with one of the values if any are listed. */
  readonly when?: Readonly<Record<string, readonly unknown[]>>;
}

/** Moves a member from one path to another. */
export interface Move extends Conditional {
  readonly from: readonly string[];
  readonly to: readonly string[];
  /** Copies the member instead of moving it, since the other side has both paths. */
  readonly keeps?: boolean;
}

/** Where a missing member's value comes from: the member beside it that `from` names, or else `value`. */
export interface Supply extends Conditional {
  readonly member: string;
  readonly from?: string;
  /** The member is a list of content, and gets the JSON of `from` as one text block. */
  readonly asText?: true;
  readonly value?: unknown;
}

/** The gaps of each kind of message, by method. `*` stands for the methods of extensions. */
export interface GapsByPart {
  /** The params of a client's requests. */
  readonly requests: Rows<Gaps>;
  /** The params of a client's notifications. */
  readonly clientNotifications: Rows<Gaps>;
  /** A client's answers to asks. */
  readonly answers: Rows<Gaps>;
  /** A server's complete results. */
  readonly results: Rows<Gaps>;
  /** The params of a server's notifications and asks. */
  readonly params: Rows<Gaps>;
}

/** The gaps for translating in one direction between the model and a revision. */
export interface Passage extends GapsByPart {
  /** The gaps of an `input_required` result, apart from the params of its questions. */
  readonly inputRequired?: Gaps;
}

/** What sets one revision's messages apart from the model's. Its own members lead from the model to the revision. */
export interface MessageGaps extends Passage {
  readonly implementation?: Gaps;
  readonly serverCapabilities?: Gaps;
  readonly clientCapabilities?: Gaps;
  /** The way back: what brings a message of this revision up to the model. */
  readonly received?: Passage;
  /** The model's requests, asks and notifications that it does not have. */
  readonly lacksMethods?: readonly string[];
  /** By ask, the params that it lacks and that the question can do without. Any other that it lacks fails the ask. */
  readonly dispensable?: Rows<readonly string[]>;
  /**
   * By method, the params that a request must not lose in translation: it fails instead. Each has its default value,
   * which may be dropped safely.
   */
  readonly indispensable?: Rows<readonly Supply[]>;
  /** It takes no number as a progress token. */
  readonly textTokens?: true;
  /** By name, the codes of its errors. Those that every modern revision has may be left out. */
  readonly errorCodes?: Readonly<Record<string, number>>;
  /** The `_meta` keys that each of its requests has. */
  readonly requiredMetaKeys: readonly string[];
}

/** All that sets one handshake revision apart from the model. */
export interface RevisionGaps extends MessageGaps {
  readonly errorCodes: Readonly<Record<string, number>>;
  readonly batches: boolean;
  /** Whether a stream opens with an event that has an id and no data. */
  readonly primesStreams: boolean;
}
