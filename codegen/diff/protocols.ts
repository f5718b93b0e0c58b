import { overlay } from '../../schema/overlay.js';
import { withNamedParams, withoutProse } from '../prepare/correct.js';
import { reachableFrom, simplified } from '../prepare/simplify.js';
import { type Definitions, refTo, type Schema } from '../schema.js';
import { buildExtension, isRevision, unlistedIn } from '../tables/extension.js';
import type { Method } from '../tables/methods.js';
import { compareSchemas, type SchemaChange } from './compare.js';
import type { ProtocolChange } from './summary.js';

type Side = 'client' | 'server';
type Breaks = Pick<ProtocolChange, 'breaksServers' | 'breaksClients'>;
type Message = Method & { readonly sender: Side };

interface Protocol {
  readonly $defs: Definitions;
  /** By sender and method, since some go both ways. */
  readonly messages: ReadonlyMap<string, Message>;
  /** The methods that a whole revision defines but puts in no union, so that their sender is a guess. */
  readonly strays: ReadonlySet<unknown>;
  /** The definitions of which each side writes values. */
  readonly written: Readonly<Record<Side, ReadonlySet<string>>>;
}

const harmless: Breaks = { breaksServers: false, breaksClients: false };
const other = (side: Side): Side => (side === 'client' ? 'server' : 'client');
/** These only list messages, each of which is compared by itself. */
const isListOfMessages = (name: string): boolean =>
  /^(Client|Server)(Request|Notification|Result)$|^InputRequest$/.test(name);

/** What changed from one protocol schema to another: methods first, then types by name. */
export function diffDefinitions(older: Definitions, newer: Definitions): ProtocolChange[] {
  const [before, after] = [protocolOf(older), protocolOf(newer)];
  const compare = (previous: unknown, next: unknown): SchemaChange[] =>
    compareSchemas(previous, next, { roots: [before, after], shallow: true });

  function methodChanges(key: string): ProtocolChange[] {
    const [was, now] = [sentIn(before, key, after), sentIn(after, key, before)];
    if (!was && !now) return [];
    const { method: name, sender, result } = (now ?? was) as Message;
    const about = { subject: 'method', name, path: '' } as const;
    const what = `a ${result ? 'request' : 'notification'} from the ${sender}`;
    if (!was) return [{ ...about, kind: 'added', message: `was added: ${what}`, ...harmless }];
    if (!now) {
      // Whoever waits for a notification that no longer comes is broken too.
      const breaks = breaksOf({ breaksWriters: true, breaksReaders: !result }, [sender]);
      return [{ ...about, kind: 'removed', message: `was removed: ${what}`, ...breaks }];
    }
    const member = (key: 'params' | 'result', row: Message): unknown => ({
      properties: { [key]: row[key] === undefined ? false : refTo(row[key]) },
      required: key === 'params' && !row.paramsOptional ? [key] : [],
    });
    const sentBy = (writer: Side, changes: SchemaChange[]): ProtocolChange[] =>
      changes.map((change) => changeIn(name, 'method', change, [writer]));
    return [
      ...sentBy(sender, compare(...envelopesOf(name, before.$defs, after.$defs))),
      ...sentBy(sender, compare(member('params', was), member('params', now))),
      ...sentBy(other(sender), compare(member('result', was), member('result', now))),
    ];
  }

  function typeChanges(name: string): ProtocolChange[] {
    const [was, now] = [before.$defs[name], after.$defs[name]];
    if (isListOfMessages(name) || (now ?? was)?.properties?.method?.const !== undefined) return [];
    // A name is not on the wire: whatever used the type has a change of its own.
    const kind = was ? 'removed' : 'added';
    if (!was || !now) return [{ subject: 'type', name, path: '', kind, message: `was ${kind}`, ...harmless }];
    const writers = (['client', 'server'] as const).filter((side) =>
      [before, after].some(({ written }) => written[side].has(name)),
    );
    return compare(was, now).map((change) =>
      changeIn(name, change.path ? 'field' : 'type', change, writers.length > 0 ? writers : ['client', 'server']),
    );
  }

  const both = (keys: (side: Protocol) => Iterable<string>): string[] =>
    [...new Set([...keys(before), ...keys(after)])].sort();
  return [
    ...both(({ messages }) => messages.keys()).flatMap(methodChanges),
    ...both(({ $defs }) => Object.keys($defs)).flatMap(typeChanges),
  ];
}

/** The message for `key`. It counts as absent if this protocol defines it but only `compared` lists it in a union. */
function sentIn({ messages, strays }: Protocol, key: string, compared: Protocol): Message | undefined {
  const message = messages.get(key);
  if (!message || !strays.has(message.method) || compared.strays.has(message.method)) return message;
  return [...compared.messages.values()].some(({ method }) => method === message.method) ? undefined : message;
}

/**
 * A message's members other than `method` and `params`, before and after. `id` and `jsonrpc` are compared only if both
 * schemas declare them.
 */
function envelopesOf(method: string, older: Definitions, newer: Definitions): [Schema, Schema] {
  const [was = {}, now = {}] = [older, newer].map((definitions) =>
    Object.values(definitions).find(({ properties }) => properties?.method?.const === method),
  );
  const isUnsaid = (name: string): boolean => !was.properties?.[name] || !now.properties?.[name];
  const skipped = ['method', 'params', ...['id', 'jsonrpc'].filter(isUnsaid)];
  const envelopeOf = ({ properties = {}, required = [] }: Schema): Schema => ({
    properties: Object.fromEntries(Object.entries(properties).filter(([name]) => !skipped.includes(name))),
    required: required.filter((name) => !skipped.includes(name)),
  });
  return [envelopeOf(was), envelopeOf(now)];
}

function changeIn(
  name: string,
  subject: ProtocolChange['subject'],
  change: SchemaChange,
  writers: readonly Side[],
): ProtocolChange {
  return { subject, name, path: change.path, kind: change.kind, message: change.message, ...breaksOf(change, writers) };
}

function breaksOf(
  { breaksWriters, breaksReaders }: Pick<SchemaChange, 'breaksWriters' | 'breaksReaders'>,
  writers: readonly Side[],
): Breaks {
  const breaks = (side: Side): boolean =>
    (breaksWriters && writers.includes(side)) || (breaksReaders && writers.includes(other(side)));
  return { breaksServers: breaks('server'), breaksClients: breaks('client') };
}

function protocolOf(given: Definitions): Protocol {
  const $defs = withNamedParams(simplified(withoutProse(given)));
  const methods = isRevision($defs) ? overlay.methods : {};
  // A request that names no result can still be compared.
  const results = Object.keys($defs).map((name) => [`${name.replace(/Request$/, '')}Result`, {}]);
  const shared = Object.fromEntries(results);
  const model = buildExtension('The schema', $defs, { identifier: undefined, methods, shared, warn: () => undefined });
  const messages: Message[] = [
    ...[...model.clientRequests, ...model.clientNotifications].map((row) => ({ ...row, sender: 'client' as const })),
    ...[...model.inputRequests, ...model.serverNotifications].map((row) => ({ ...row, sender: 'server' as const })),
  ];
  const writtenBy = (side: Side): Set<string> => {
    const roots = messages.flatMap(({ sender, params, result }) => (sender === side ? params : (result ?? [])));
    return reachableFrom(side === 'server' ? [...roots, 'InputRequiredResult'] : roots, $defs);
  };
  return {
    $defs,
    messages: new Map(messages.map((message) => [`${message.method} ${message.sender}`, message])),
    strays: new Set(isRevision($defs) ? unlistedIn($defs).map(([, { properties }]) => properties?.method?.const) : []),
    written: { client: writtenBy('client'), server: writtenBy('server') },
  };
}
