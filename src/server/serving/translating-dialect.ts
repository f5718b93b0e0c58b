import { errorCodes } from '../../../generated/constants.js';
import { notificationTables } from '../../../generated/notifications.js';
import type { CallToolResult } from '../../../generated/types.js';
import { McpError } from '../../protocol/errors.js';
import type { Gaps, MessageGaps } from '../../protocol/gaps.js';
import { type JsonRecord, own } from '../../protocol/json.js';
import { toModel, toRevision, translate } from '../../protocol/revisions/translate.js';
import type { MessageRow, RequestRow } from '../../protocol/table.js';
import { wellFormed } from '../../protocol/wire/encode-message.js';
import { ResourceNotFound } from '../define/read-resources.js';
import { Dialect } from '../pipeline/dialect.js';
import { assertValid, type Outcome } from '../pipeline/outcome.js';

/** A revision whose messages differ from the model's, and are translated through its gaps. */
export class TranslatingDialect<Own extends MessageGaps = MessageGaps> extends Dialect<Own> {
  override params(row: MessageRow, params: JsonRecord): JsonRecord {
    const part = 'result' in row ? 'requests' : 'clientNotifications';
    return toModel(this.gaps, part, row.method, params);
  }

  override result(model: RequestRow, outcome: Outcome): Outcome {
    const { method } = model;
    const result = toRevision(this.gaps, 'results', method, keepingStructure(outcome, this.gaps.results[method]));
    const row = own(this.table.requests, method) ?? model;
    if (row !== model && outcome.resultType === 'complete') {
      assertValid(row.result, result, `Invalid result for ${method} under ${this.revision}`);
    }
    return result;
  }

  override error(error: McpError): McpError {
    const code = this.gaps.errorCodes?.ResourceNotFound;
    // A proxy's `ResourceNotFound` may carry its upstream's own error code, which is left unchanged.
    const isMiss = error instanceof ResourceNotFound && error.code === errorCodes.InvalidParams;
    return code && isMiss ? new McpError(code, error.message, error.data) : error;
  }

  override notification(method: string, params: object): string | undefined {
    if (this.lacks(method)) return undefined;
    const sent = toRevision(this.gaps, 'params', method, params);
    const row = notificationTables[this.revision]?.[method];
    if (row) assertValid(row.params, sent, `Invalid params for ${method} under ${this.revision}`);
    return super.notification(method, sent);
  }
}

/** Where the revision has no place for a tool's structured value, its JSON text must be among the content. */
function keepingStructure(outcome: Outcome, gaps: Gaps | undefined): Outcome {
  const { structuredContent, content = [] } = outcome as Partial<CallToolResult>;
  const isKept =
    !gaps?.lacks?.includes('structuredContent') &&
    translate(structuredContent, gaps?.members?.structuredContent) !== undefined;
  if (structuredContent === undefined || isKept) return outcome;
  const text = wellFormed(JSON.stringify(structuredContent));
  if (content.some((block) => block.type === 'text' && wellFormed(block.text) === text)) return outcome;
  return { ...outcome, content: [...content, { type: 'text', text }] } as Outcome;
}
