import type { Context, JsonSchema, SchemaValidator, ToolAnnotations, ToolReturn } from '../index.js';
import { messageOf } from '../protocol/errors.js';
import type { JsonRecord } from '../protocol/json.js';
import { type Api, callableOf } from './callable.js';
import { answerSchemas, type Details } from './document/details.js';
import { isSet } from './document/literals.js';
import { carriesBody, labelOf, type Method, type Operation } from './document/operations.js';
import type { Fences } from './fences.js';
import type { OpenApiAdjustment } from './options.js';
import { checkedResults, outputShape, toResult } from './output.js';
import type { Converter } from './schemas/converter.js';
import { type Published, publish } from './schemas/publish.js';
import { type NullsNoter, nullsNoter } from './unsent-nulls.js';

/** An operation, ready to be defined on a server. */
export interface ApiTool {
  readonly definition: { input: JsonSchema };
  readonly handler: (args: JsonRecord, ctx: Context) => Promise<ToolReturn>;
  /** The names of its arguments, fixed ones included. */
  readonly names: ReadonlySet<string>;
  readonly hasServer: boolean;
  /** Only an update has it. */
  readonly noteNulls: NullsNoter | undefined;
  /** About the length of its definition as JSON. */
  readonly size: number;
}

export interface ToolMaking extends Api {
  /** Converts the schemas of answers, if they are to be published. */
  readonly outputs: Converter | undefined;
  readonly validator: SchemaValidator | undefined;
  readonly serverOf: (details: Details) => URL | undefined;
  readonly fences: Fences;
  readonly warn: (message: string) => void;
}

const reads = { readOnlyHint: true, destructiveHint: false, idempotentHint: true };

/** What HTTP promises of each method. A `post` may do anything, which is also what the protocol assumes. */
export const hints: Readonly<Record<Method, ToolAnnotations>> = {
  get: reads,
  head: reads,
  options: reads,
  trace: reads,
  query: reads,
  post: { readOnlyHint: false, idempotentHint: false },
  patch: { readOnlyHint: false, destructiveHint: true, idempotentHint: false },
  put: { readOnlyHint: false, destructiveHint: true, idempotentHint: true },
  delete: { readOnlyHint: false, destructiveHint: true, idempotentHint: true },
};

/** Throws if the operation cannot be converted. */
export function toolOf(making: ToolMaking, operation: Operation, adjustment: OpenApiAdjustment): ApiTool {
  const { document, limits, warn } = making;
  const { method, summary, tags } = operation;
  const details = operation.details();
  const server = making.serverOf(details);
  const { input, names, bodyKind, call } = callableOf(making, operation, {
    details,
    server,
    fixed: adjustment.fixed ?? {},
    checkUrl: (url): void => making.fences.check(operation, { ...adjustment, names }, url),
  });
  if (!carriesBody(method) && isSet(document.record(details.requestBody).required)) {
    warn(`${labelOf(operation)} is served without its body, which that method cannot carry`);
  }
  const { schema, size } = publish(input, limits, 'inputSchemaBytes');
  const output = outputOf(making, operation, details);
  const description = adjustment.description ?? descriptionOf(operation);
  const resultOf = output ? checkedResults(output.schema, making.validator) : toResult;
  const definition = {
    ...(summary && { title: summary }),
    description,
    input: schema as JsonSchema,
    ...(output && { output: output.schema }),
    annotations: { ...hints[method], openWorldHint: true },
    tags,
    scopes: adjustment.scopes,
  };
  return {
    definition,
    handler: async (args, ctx) => resultOf(await call(args, ctx)),
    names,
    hasServer: server !== undefined,
    noteNulls: bodyKind && /^(patch|put)$/.test(method) ? nullsNoter(schema, bodyKind === 'json') : undefined,
    size: size + (output?.size ?? 0) + description.length,
  };
}

function descriptionOf(operation: Operation): string {
  const { summary = '', description = '', operationId = '' } = operation;
  const written = description.startsWith(summary) ? description : `${summary}\n\n${description}`.trim();
  // An id that is not ASCII has lost letters in the tool's name.
  return written || (/\P{ASCII}/u.test(operationId) ? operationId : labelOf(operation));
}

/** An operation is still worth calling though its answer is badly described. */
function outputOf(making: ToolMaking, operation: Operation, details: Details): Published | undefined {
  const { document, outputs, limits, warn } = making;
  if (!outputs || operation.method === 'head') return undefined;
  try {
    const schemas = answerSchemas(document, details);
    return schemas.length > 0 ? publish(outputShape(outputs, schemas), limits, 'outputSchemaBytes') : undefined;
  } catch (error) {
    warn(`${labelOf(operation)} has no output schema: ${messageOf(error)}`);
    return undefined;
  }
}
