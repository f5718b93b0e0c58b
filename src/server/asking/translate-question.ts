import { inputModel } from '../../../generated/inputs.js';
import type { InputRequest, InputResponses } from '../../../generated/types.js';
import { describeIssues, issuesOf } from '../../protocol/issues.js';
import { type JsonRecord, own, quote } from '../../protocol/json.js';
import { toModel, toRevision } from '../../protocol/revisions/translate.js';
import type { RequestRow, Rows } from '../../protocol/table.js';
import { cannotCarry, type Dialect } from '../pipeline/dialect.js';

/** A question in a revision's own terms, with that revision's row. */
export interface Question {
  readonly row: RequestRow;
  readonly params: JsonRecord;
}

/**
 * Throws, saying what the revision cannot express, unless the question fits it.
 * @param spellingsOf The ways to write the translated params, best first.
 */
export async function fitQuestion(
  { method, params: written = {} }: InputRequest,
  dialect: Dialect,
  spellingsOf = (params: JsonRecord): JsonRecord[] => [params],
): Promise<Question> {
  const row = own(await dialect.asks(), method);
  if (!row) throw cannotCarry(dialect, method);
  // Dropping a param that the revision lacks would change the question. `mode: 'form'` is the default, so it may go.
  const lacks = dialect.gaps.params[method]?.lacks ?? [];
  const dispensable = dialect.gaps.dispensable?.[method];
  const lost = Object.entries(written).find(
    ([name, value]) => lacks.includes(name) && !dispensable?.includes(name) && value !== undefined && value !== 'form',
  );
  if (lost) throw cannotCarry(dialect, `this ${method}: it has no ${quote(lost[0])}`);
  const translated = toRevision(dialect.gaps, 'params', method, written as JsonRecord);
  const params = spellingsOf(translated).find((spelling) => row.params(spelling));
  if (params) return { row, params };
  throw cannotCarry(dialect, `this ${method}: ${describeIssues(issuesOf(row.params))}`);
}

/** An answer in the model's terms. It has yet to be checked. */
export function inModel(answer: unknown, method: string, dialect: Dialect | undefined): unknown {
  return dialect ? toModel(dialect.gaps, 'answers', method, answer) : answer;
}

/** Keeps the answers that have the shape of their question's method, or of any method where that is unknown. */
export function wellFormedAnswers(answers: JsonRecord, methods: Rows<string>, dialect: Dialect): InputResponses {
  const kept = Object.entries(answers).flatMap(([key, given]) =>
    Object.values<RequestRow>(inputModel.rows)
      .filter(({ method }) => (own(methods, key) ?? method) === method)
      .flatMap(({ method, result }) => [inModel(given, method, dialect)].filter((answer) => result(answer)))
      .slice(0, 1)
      .map((answer) => [key, answer]),
  );
  return Object.fromEntries(kept);
}
