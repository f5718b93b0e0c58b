import type { Lazy } from '../../loading/lazy.js';
import { invalidParams, type McpError, serverFault } from '../../protocol/errors.js';
import type { MessageGaps } from '../../protocol/gaps.js';
import { describeIssues, issuesOf } from '../../protocol/issues.js';
import type { JsonRecord } from '../../protocol/json.js';
import type { MessageRow, RequestRow, Rows, ServerTable } from '../../protocol/table.js';
import { encodeNotification } from '../../protocol/wire/encode-message.js';
import type { Outcome } from './outcome.js';

/** One revision as a server speaks it. Any whose messages are not the model's own needs a `TranslatingDialect`. */
export class Dialect<Gaps extends MessageGaps = MessageGaps> {
  readonly revision: string;
  readonly table: ServerTable;
  readonly gaps: Gaps;
  readonly translatesResults: boolean;
  /** The rows of what a server may ask under it. */
  readonly asks: Lazy<Rows<RequestRow>>;

  constructor(table: ServerTable, gaps: Gaps, asks: Lazy<Rows<RequestRow>>) {
    this.revision = table.revision;
    this.table = table;
    this.gaps = gaps;
    this.translatesResults = Object.keys(gaps.results).length > 0;
    this.asks = asks;
  }

  /** Whether the model has this request, ask or notification, and this revision does not. */
  lacks(method: string): boolean {
    return this.gaps.lacksMethods?.includes(method) ?? false;
  }

  /** A client's params in the model's terms. They have yet to be checked. @param row This revision's. */
  params(_row: MessageRow, params: JsonRecord): JsonRecord {
    return params;
  }

  /** An outcome that the model's row has checked, as this revision must be sent it. */
  result(_model: RequestRow, outcome: Outcome): Outcome {
    return outcome;
  }

  /** An error as this revision must be sent it. */
  error(error: McpError): McpError {
    return error;
  }

  /** The text of a notification; `undefined` if this revision has no such one. Throws if it is over the revision's bounds. */
  notification(method: string, params: object): string | undefined {
    return encodeNotification(method, params);
  }
}

export function cannotCarry({ revision }: Dialect, what: string): McpError {
  return serverFault(`Protocol revision ${revision} cannot carry ${what}`);
}

export function requireParams({ params: check }: MessageRow, params: unknown): void {
  if (!check(params)) throw invalidParams(`Invalid params: ${describeIssues(issuesOf(check))}`);
}
