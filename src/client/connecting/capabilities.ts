import { askCapabilities } from '../../../generated/constants.js';
import type { ClientCapabilities, Implementation } from '../../../generated/types.js';
import { isRecord, type JsonRecord, own, withValueAt } from '../../protocol/json.js';
import { declarationOf } from '../../protocol/revisions/declaration.js';
import type { Rows } from '../../protocol/table.js';
import type { Answerers, ClientOptions, SharedOptions } from '../options.js';

export const defaultClientInfo: Implementation = { name: 'tenon-client', version: '1' };

export function capabilitiesOf(call: SharedOptions, client: ClientOptions): ClientCapabilities {
  let declared = { ...client.capabilities, ...call.capabilities };
  const byMethod = (method: keyof typeof askCapabilities): unknown => call.onAsk?.[method] ?? client.onAsk?.[method];
  if (call.onAsk || client.onAsk) {
    for (const [method, row] of Object.entries(askCapabilities))
      if (byMethod(method as never))
        declared = unionOf(declared, withValueAt({}, row.capability, declarationOf(row)) as ClientCapabilities);
  }
  if (call.onElicit ?? client.onElicit ?? byMethod('elicitation/create'))
    declared.elicitation = { form: {}, ...declared.elicitation };
  if (call.onElicitUrl ?? client.onElicitUrl) declared.elicitation = { url: {}, ...declared.elicitation };
  if (call.onSample ?? client.onSample) declared.sampling ??= {};
  if (call.onListRoots ?? client.onListRoots) declared.roots ??= {};
  const extension = typeof client.auth === 'object' && client.auth.extension;
  if (extension) declared.extensions = { [extension]: {}, ...declared.extensions };
  for (const { id, settings = {} } of client.extensions ?? [])
    declared.extensions = { [id]: settings, ...declared.extensions };
  return declared;
}

/** The callback for each mode of elicitation. A mode that a later revision adds goes to `onAsk`. */
const elicitors: Rows<keyof Answerers> = { form: 'onElicit', url: 'onElicitUrl' };

/** The option that answers an ask, if it has one beside `onAsk`. */
export function callbackName(method: string, params: JsonRecord): keyof Answerers | undefined {
  if (method === 'elicitation/create') return own(elicitors, String(params.mode ?? 'form'));
  if (method === 'sampling/createMessage') return 'onSample';
  return method === 'roots/list' ? 'onListRoots' : undefined;
}

/** Merges two sets of capabilities deeply. Where they conflict, the first wins. */
export function unionOf<Declared>(first: Declared, second: Declared): Declared {
  if (!isRecord(first) || !isRecord(second)) return first ?? second;
  const names = Object.keys({ ...first, ...second });
  return Object.fromEntries(names.map((name) => [name, unionOf(own(first, name), own(second, name))])) as Declared;
}
