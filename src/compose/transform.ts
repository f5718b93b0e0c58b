import { deepFreeze, type JsonRecord, own, quote } from '../protocol/json.js';
import type { Knows } from '../protocol/known.js';
import { isNearMiss } from '../protocol/support/spelling.js';
import type { Source } from '../server/api/source.js';
import { governorOf } from '../server/changes/governor.js';
import {
  type Backend,
  backendOf,
  type Found,
  type Host,
  type Items,
  keyOf,
  type LookupRound,
  type Named,
  type NamedKind,
  sourceOf,
} from '../server/composition/backend.js';
import { Remembering } from '../server/composition/remembering.js';
import { renamed } from '../server/composition/subjects.js';
import type { ListRow } from '../server/define/catalog.js';
import type { ListName } from '../server/define/entries.js';
import { assertMatchable } from '../server/parsing/uri-spelling.js';
import type { Round } from '../server/pipeline/round.js';
import { assertEdit, type Edit, editedDefinition, editedItem, strayArguments } from './edits.js';
import { hiddenBy, withoutHidden } from './hiding.js';

/** What `transform` renames, edits and hides. */
export interface Transforms {
  /** New names for tools and prompts, by their old ones, which then stop working. */
  readonly rename?: Readonly<Record<string, string>>;
  /** Changes to tools and prompts, by their old names. */
  readonly edit?: Readonly<Record<string, Edit>>;
  /** Names, URIs, templates and custom methods to leave out. */
  readonly hide?: readonly string[];
  /** Keeps only what has one of these tags. */
  readonly includeTags?: readonly string[];
  /** Leaves out what has one of these tags. */
  readonly excludeTags?: readonly string[];
}

type NewName<Name, How> = How extends { readonly hide: readonly (infer Hidden)[] }
  ? Name extends (string extends Hidden ? never : Hidden)
    ? never
    : Renamed<Name, How>
  : Renamed<Name, How>;

type Renamed<Name, How> = How extends { readonly rename: infer Names }
  ? Name extends keyof Names
    ? Names[Name] & string
    : Name
  : Name;

/** What is known of a source, less the arguments that `Edits` hide. */
type Edited<Known, Edits> = {
  [Kind in keyof Known]: {
    [Name in keyof Known[Kind]]: Edits extends Record<Name, { readonly arguments: infer Hidden }>
      ? {
          [Part in keyof Known[Kind][Name]]: Part extends 'input'
            ? Without<Known[Kind][Name][Part], keyof Hidden>
            : Known[Kind][Name][Part];
        }
      : Known[Kind][Name];
  };
};

type Without<Input, Hidden> = { [Key in keyof Input as Exclude<Key, Hidden>]: Input[Key] };

/** The compiler knows neither tags nor a `hide` of type `string[]`, so what they leave out stays in the type. */
export type Transformed<Known, How> = {
  [Kind in keyof Known]: { [Name in keyof Known[Kind] & string as NewName<Name, How> & string]: Known[Kind][Name] };
};

/** A view of a server or another source, to be mounted. The arguments that `edit` hides leave the client's types too. */
export function transform<Known, const How extends Transforms & { readonly edit: object }>(
  source: Knows<Known>,
  how: How,
): Source<Transformed<Edited<Known, How['edit']>, How>>;
/** A view of a server or another source, to be mounted. What it leaves out can be neither listed nor used. */
export function transform<Known, const How extends Transforms>(
  source: Knows<Known>,
  how: How,
): Source<Transformed<Known, How>>;
export function transform(source: Knows<unknown>, how: Transforms): Source {
  const inner = backendOf(source);
  assertWellFormed(how);
  const { rename = {}, edit = {}, hide = [], includeTags, excludeTags } = how;
  const oldNames = oldNamesOf(rename);
  const isHidden = hiddenBy(hide);
  const passes = ({ tags = [] }: Pick<Found, 'tags'> = {}): boolean =>
    (includeTags?.some((tag) => tags.includes(tag)) ?? true) && !excludeTags?.some((tag) => tags.includes(tag));

  const hasTagFilter = Boolean(includeTags ?? excludeTags);
  const nameFor = (key: string): string => own(rename, key) ?? key;

  const filtering = (round: LookupRound): LookupRound => ({
    ...round,
    admits: (found) => passes(found) && round.admits?.(found) !== false,
  });

  /** Finds what the tags admit. The request is held to them too, as it may reach another definition than this. */
  async function findTagged(kind: ListName, key: string, round: LookupRound): Promise<Found | undefined> {
    // A presumed definition has no known tags, and a name belongs to the first mount that has it.
    if (round.presumes) return undefined;
    const found = await inner.find(
      kind,
      key,
      kind === 'resources' ? filtering(round) : { ...round, presumes: undefined },
    );
    if (!found || !passes(found)) return undefined;
    return { ...found, send: (row, params, outer) => found.send(row, params, filtering(outer)) };
  }

  async function findShown(kind: ListName, key: string, round: Round): Promise<Found | undefined> {
    if (kind === 'resources' && hide.length > 0) assertMatchable(key, round.runtime.limits.uriLength);
    if (isHidden(kind, key)) return undefined;
    const found = await (hasTagFilter ? findTagged(kind, key, round) : inner.find(kind, key, round));
    const change = kind !== 'resources' && own(edit, key);
    return found && change ? editedDefinition(found, change) : found;
  }

  /** A listed resource is judged by its own tags, even where an earlier mount's template matches its URI too. */
  async function passesListed(kind: ListName, key: string, round: Round): Promise<boolean> {
    const exact =
      kind === 'resources' && (await inner.find(kind, key, { ...round, admits: ({ entry }) => entry?.key === key }));
    return (!exact || passes(exact)) && (await findShown(kind, key, round)) !== undefined;
  }

  const checked = new Set<string>();
  function checkOnce(id: string, item: JsonRecord, change: Edit, { log }: Round): void {
    if (checked.has(id)) return;
    checked.add(id);
    for (const name of strayArguments(item, change)) {
      log.warn(`transform: ${quote(String(item.name))} has no argument ${quote(name)} to hide`);
    }
  }

  /** Warns of likely typos in the options. Other unknown names pass, since they may be defined later. */
  function checkNamesOnce(row: ListRow, items: Items, { log }: Round): void {
    if (checked.has(row.method)) return;
    checked.add(row.method);
    const listed = items.map((item) => keyOf(row, item));
    for (const [option, names] of Object.entries({ rename: Object.keys(rename), edit: Object.keys(edit), hide })) {
      for (const name of names.filter((each) => !listed.includes(each))) {
        const meant = listed.find((key) => !names.includes(key) && isNearMiss(name, key));
        if (meant)
          log.warn(`transform: ${option} has ${quote(name)}, which is not listed. Did you mean ${quote(meant)}?`);
      }
    }
  }

  async function shownOf(row: ListRow, items: Items, round: Round): Promise<Items> {
    const [kind] = row.capability;
    if (kind !== 'resources') checkNamesOnce(row, items, round);
    const shown = new Map<string, JsonRecord>();
    for (const item of items) {
      const key = keyOf(row, item);
      if (hasTagFilter ? !(await passesListed(kind, key, round)) : isHidden(kind, key)) continue;
      const change = kind !== 'resources' && own(edit, key);
      if (change) checkOnce(`${kind} ${key}`, item, change, round);
      const description = change ? editedItem(item, change) : item;
      const name = kind === 'resources' ? key : nameFor(key);
      // If a renamed item takes the name of another, the renamed one wins.
      if (name !== key) shown.set(name, { ...description, name });
      else if (!shown.has(key)) shown.set(key, description);
    }
    return Object.isFrozen(items) ? deepFreeze([...shown.values()]) : [...shown.values()];
  }

  /** The tags of each tool that the source has claimed, and with how many hosts. A proxy claims none. */
  const claimedTools = new Map<string, Named & { readonly hosts: number }>();
  function countClaim(kind: NamedKind, named: Named, change: number): void {
    if (kind !== 'tools') return;
    const hosts = (claimedTools.get(named.key)?.hosts ?? 0) + change;
    if (hosts > 0) claimedTools.set(named.key, { ...named, hosts });
    else claimedTools.delete(named.key);
  }

  /** Wraps the host so that it is told only of what is shown. Custom methods and notifications have no tags. */
  function filtered(host: Host): Host {
    const ifShown = (tell: Host['claim']) => (kind: NamedKind, named: Named) => {
      if (!isHidden(kind, named.key) && passes(named)) tell(kind, { ...named, key: nameFor(named.key) });
    };
    const shows = ({ method }: { method: string }): boolean => !hide.includes(method) && passes();
    return {
      ...host,
      claim(kind, named) {
        if (named.detour && own(edit, named.key)?.arguments)
          throw new TypeError(
            `transform: the arguments of ${quote(named.key)} cannot be hidden. Transform the source inside searchable()`,
          );
        ifShown(host.claim)(kind, named);
        countClaim(kind, named, 1);
      },
      release(kind, named) {
        ifShown(host.release)(kind, named);
        countClaim(kind, named, -1);
      },
      lend: (route, declared) =>
        shows(route.row) && host.lend(hide.length > 0 ? withoutHidden(route, isHidden) : route, declared),
      offer: (feed, declared) => shows(feed.row) && host.offer(feed, declared),
      // Only proxies add followers, and their resources have no tags, so any `includeTags` leaves them out.
      addFollower: (follower) =>
        host.addFollower((subscriber, interests) =>
          follower(
            subscriber,
            interests.filter(([method, uri]) => !uri || (shows({ method }) && !isHidden('resources', uri))),
          ),
        ),
    };
  }

  const lists = new Remembering<Items>();
  const backend: Backend = {
    attach: (host) => inner.attach(filtered(host)),
    async list(row, outer: LookupRound) {
      const round = hasTagFilter ? { ...outer, listings: [...(outer.listings ?? []), {}] } : outer;
      const items = await inner.list(row, round);
      return lists.of([items]) ?? lists.keep([items], await shownOf(row, items, round));
    },
    viewTools: (name) =>
      (inner.viewTools?.(name) ?? [])
        .filter((key) => !hide.includes(key) && passes(claimedTools.get(key)))
        .map(nameFor),
    async find(kind, key, round) {
      if (kind === 'resources') return findShown(kind, key, round);
      const old = oldNames.get(key);
      const given = old === undefined ? undefined : await findShown(kind, old, round);
      if (given) return renamed(given, old as string);
      return nameFor(key) === key ? findShown(kind, key, round) : undefined;
    },
    governing(uri) {
      const governor = governorOf(inner.governing, uri);
      return isHidden('resources', uri) || (governor && !governor.isUnknown && !passes(governor))
        ? { isHidden: true }
        : governor;
    },
  };
  return sourceOf(backend);
}

function oldNamesOf(rename: Readonly<Record<string, string>>): Map<string, string> {
  const oldNames = new Map<string, string>();
  for (const [old, name] of Object.entries(rename)) {
    if (!/^[\w.-]{1,128}$/.test(name)) throw new TypeError(`rename: ${quote(name)} is not a valid name`);
    if (oldNames.has(name)) throw new TypeError(`rename: ${quote(name)} is given twice`);
    oldNames.set(name, old);
  }
  return oldNames;
}

/** A misspelt or mistyped filter would leave exposed what it was meant to hide. */
function assertWellFormed({ rename = {}, edit = {}, ...filters }: Transforms): void {
  for (const [name, change] of Object.entries(edit)) assertEdit(name, change);
  for (const [old, name] of Object.entries(rename)) {
    if (own(edit, name) && !own(rename, name)) {
      throw new TypeError(`transform: the edit of ${quote(name)} belongs under its old name ${quote(old)}`);
    }
  }
  for (const [name, list] of Object.entries(filters)) {
    if (!/^(hide|includeTags|excludeTags)$/.test(name))
      throw new TypeError(`transform: there is no option ${quote(name)}`);
    if (list !== undefined && !Array.isArray(list)) throw new TypeError(`transform: ${name} must be a list`);
  }
}
