import { type Attributes, context, propagation } from '@opentelemetry/api';
import { ClientError, RemoteError } from '../../client/errors.js';
import type { ClientMiddleware } from '../../client/middleware.js';
import { isError } from '../../protocol/errors.js';
import { transportOf } from './attributes.js';
import { type Ending, Recorder, type TracingOptions } from './recorder.js';

/**
 * Gives each request a span, sends its context in `_meta`, and records its duration. Add it first.
 *
 * @example
 * client.use(traceClient());
 */
export function traceClient(options: TracingOptions = {}): ClientMiddleware {
  const recorder = new Recorder('client', options);
  return (request, { protocolVersion, url }, next) =>
    recorder.record(
      {
        request,
        parent: context.active(),
        attributes: {
          'mcp.protocol.version': protocolVersion,
          ...transportOf(url !== undefined),
          ...(url && addressOf(new URL(url))),
        },
        endingOf: (ended) => ('error' in ended ? failureOf(ended.error) : undefined),
      },
      (active) => {
        const meta = {};
        propagation.inject(active, meta);
        return next({ meta });
      },
    );
}

function addressOf({ hostname, port, protocol }: URL): Attributes {
  return {
    'server.address': hostname.replace(/^\[|]$/g, ''),
    'server.port': Number(port || (protocol === 'https:' ? 443 : 80)),
  };
}

function failureOf(error: unknown): Ending {
  if (error instanceof RemoteError) return { type: String(error.code), code: error.code, message: error.message };
  // Its message may quote a result, so only the kind is kept.
  if (error instanceof ClientError) return { type: error.kind };
  return { type: isError(error) ? error.name : '_OTHER' };
}
