import {
  type Attributes,
  type Context,
  context,
  type Histogram,
  type Link,
  type MeterProvider,
  metrics,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  type TracerProvider,
  trace,
} from '@opentelemetry/api';
import type { MiddlewareRequest } from '../../protocol/middleware-request.js';
import { checkSpelling } from '../../protocol/support/spelling.js';
import { clipped, contentOf, subjectOf } from './attributes.js';

/** The options of `traceServer` and `traceClient`. */
export interface TracingOptions {
  /** Default: the global one. */
  readonly tracerProvider?: TracerProvider | undefined;
  /** Default: the global one. */
  readonly meterProvider?: MeterProvider | undefined;
  /** Puts a tool's arguments on its span. They may be sensitive, so the default is `false`. */
  readonly recordArguments?: boolean | undefined;
  /** Puts a tool's successful result on its span. Default: `false`. */
  readonly recordResults?: boolean | undefined;
}

/** How a request ended, if not well. */
export interface Ending {
  /** Its `error.type`. Absent where the conventions count no error. */
  readonly type?: string | undefined;
  /** The JSON-RPC error code, if there was one. */
  readonly code?: number | undefined;
  readonly message?: string | undefined;
  /** The tool or prompt name may be one that the peer made up, so it is left out of the span's name and the metric. */
  readonly isUnnamed?: boolean;
}

interface Operation {
  readonly request: MiddlewareRequest;
  readonly parent: Context;
  readonly links?: Link[];
  /** These go on both the span and the metric, so each must have few distinct values. */
  readonly attributes: Attributes;
  /** For the span alone. */
  readonly details?: Attributes;
  /** Says how the request ended, given its result or what it threw. */
  endingOf(ended: { readonly result: object } | { readonly error: unknown }): Ending | undefined;
}

const scope = 'tenon-mcp';
const bucketSeconds = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300];

/** Makes one side's spans and durations. */
export class Recorder {
  readonly #side: 'client' | 'server';
  readonly #options: TracingOptions;
  readonly #tracer: Tracer;
  #durations: { readonly provider: MeterProvider; readonly histogram: Histogram } | undefined;

  constructor(side: 'client' | 'server', options: TracingOptions) {
    checkSpelling('tracing', options, 'tracerProvider meterProvider recordArguments recordResults');
    this.#side = side;
    this.#options = options;
    this.#tracer = (options.tracerProvider ?? trace).getTracer(scope);
  }

  /** Calls `run` with the operation's span active. */
  async record<Result extends object>(
    { request, parent, links = [], attributes, details, endingOf }: Operation,
    run: (active: Context) => Promise<Result>,
  ): Promise<Result> {
    const { method, params } = request;
    const subject = subjectOf(request);
    const common = { 'mcp.method.name': method, ...attributes, ...subject.kind };
    const kind = this.#side === 'client' ? SpanKind.CLIENT : SpanKind.SERVER;
    const span = this.#tracer.startSpan(
      subject.name === undefined ? method : `${method} ${subject.name}`,
      { kind, links, attributes: { ...common, ...subject.naming, ...subject.details, ...details } },
      parent,
    );
    const active = trace.setSpan(parent, span);
    const recordsContent = method === 'tools/call' && span.isRecording();
    if (recordsContent && this.#options.recordArguments) {
      span.setAttributes({ 'gen_ai.tool.call.arguments': contentOf(params.arguments) });
    }
    const startedAt = performance.now();
    let ending: Ending | undefined;
    try {
      const result = await context.with(active, run, undefined, active);
      const { isError, structuredContent, content } = result as Record<string, unknown>;
      ending = endingOf({ result }) ?? (isError === true ? { type: 'tool_error' } : undefined);
      if (recordsContent && this.#options.recordResults && !ending) {
        span.setAttributes({ 'gen_ai.tool.call.result': contentOf(structuredContent ?? content) });
      }
      return result;
    } catch (error) {
      ending = endingOf({ error });
      throw error;
    } finally {
      const { type, code, message, isUnnamed } = ending ?? {};
      const outcome = {
        ...(type !== undefined && { 'error.type': type }),
        ...(code !== undefined && { 'rpc.response.status_code': String(code) }),
      };
      if (type) span.setStatus({ code: SpanStatusCode.ERROR, ...(message && { message: clipped(message) }) });
      if (isUnnamed) span.updateName(method);
      span.setAttributes(outcome).end();
      const seconds = (performance.now() - startedAt) / 1000;
      this.#histogram().record(seconds, { ...common, ...(!isUnnamed && subject.naming), ...outcome }, active);
    }
  }

  /** Unlike a tracer, a meter does not follow a global provider that is registered later. */
  #histogram(): Histogram {
    const provider = this.#options.meterProvider ?? metrics.getMeterProvider();
    if (this.#durations?.provider !== provider) {
      const histogram = provider.getMeter(scope).createHistogram(`mcp.${this.#side}.operation.duration`, {
        description: `How long an MCP request took, as the ${this.#side} saw it`,
        unit: 's',
        advice: { explicitBucketBoundaries: bucketSeconds },
      });
      this.#durations = { provider, histogram };
    }
    return this.#durations.histogram;
  }
}
