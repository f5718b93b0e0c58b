import { type Context, context, createContextKey, type Link, propagation, trace } from '@opentelemetry/api';
import type { Facts } from '../../../generated/facts.js';
import { type JsonRecord, own } from '../../protocol/json.js';

/** Holds the `traceparent` that the active server span came from. */
const servedKey = /* @__PURE__ */ createContextKey('tenon-mcp traceparent');

/** Propagators expect text, and `_meta` may hold anything. */
const textOnly = {
  keys: (carrier: Readonly<JsonRecord>): string[] => Object.keys(carrier),
  get(carrier: Readonly<JsonRecord>, key: string): string | undefined {
    const value = own(carrier, key);
    return typeof value === 'string' ? value : undefined;
  },
};

/** Where a request's span belongs: under `_meta`'s context if it has a `traceparent`, else under the transport's. */
export function parentOf({ meta, headers }: Pick<Facts, 'meta' | 'headers'>): { parent: Context; links?: Link[] } {
  const ambient = context.active();
  const around = trace.getSpanContext(ambient);
  const { traceparent } = meta;
  if (traceparent === undefined) {
    const sent = propagation.extract(ambient, headers, textOnly);
    // HTTP instrumentation has read the same header already, and its span is the nearer parent.
    const isContinued = around && trace.getSpanContext(sent)?.traceId === around.traceId;
    return { parent: propagation.extract(isContinued ? ambient : sent, meta, textOnly) };
  }
  // A mounted server, or a handler's `server.callTool`, sees the same `traceparent` again: nest under the active span.
  if (around && ambient.getValue(servedKey) === traceparent) return { parent: ambient };
  const detached = propagation.deleteBaggage(trace.deleteSpan(ambient));
  const parent = propagation.extract(detached, meta, textOnly).setValue(servedKey, traceparent);
  const isElsewhere = around && around.spanId !== trace.getSpanContext(parent)?.spanId;
  return { parent, links: isElsewhere ? [{ context: around }] : [] };
}
