import type { DetailedTask } from '../../../../generated/tasks/types.js';
import type { CallToolResult } from '../../../../generated/types.js';
import { messageOf } from '../../../protocol/errors.js';
import { toRevision, translate } from '../../../protocol/revisions/translate.js';
import { cannotCarry, type Dialect } from '../../../server/pipeline/dialect.js';
import { modelRow } from '../../../server/pipeline/model-rows.js';
import type { Outcome } from '../../../server/pipeline/outcome.js';
import type { Stage } from '../../../server/pipeline/pipeline.js';
import { withQuestions } from '../task.js';

/** Translates the answer to `tasks/get`, once middleware has seen it and it has been checked against the model. */
export const spokenTasks: Stage = {
  name: 'spoken-tasks',
  place: 'prepare',
  wrap: ({ row, origin }, next) =>
    row.method === 'tasks/get' && origin === 'builtIn'
      ? async (params, round) =>
          taskUnder(round.dialect, (await next(params, round)) as Outcome & DetailedTask) as Outcome & DetailedTask
      : next,
};

/**
 * A task is stored in the model's terms, since it may be read under another revision than the one that started it.
 * To a reader whose revision cannot carry its result, it has failed.
 */
export function taskUnder(dialect: Dialect | undefined, task: DetailedTask): DetailedTask {
  if (!dialect) return task;
  if (task.status !== 'completed') return withQuestions(task, toRevision, dialect.gaps);
  const { result, ...rest } = task;
  const stored = { resultType: 'complete' as const, ...result };
  try {
    const spoken = dialect.result(modelRow('tools/call'), withKnownContent(stored));
    return spoken === stored ? task : { ...task, result: { ...spoken } };
  } catch (error) {
    const { code, message } = cannotCarry(dialect, `this task's result. ${messageOf(error)}`);
    return { ...rest, status: 'failed', error: { code, message } };
  }
}

/** A replica that was built for a later revision may have stored content of a type that this one lacks. */
function withKnownContent(result: Outcome): Outcome {
  const check: (result: unknown) => boolean = modelRow('tools/call').result;
  const { content } = result as Partial<CallToolResult>;
  if (!Array.isArray(content) || check(result)) return result;
  const known = content.map((block) =>
    check({ resultType: 'complete', content: [block] })
      ? block
      : translate(block, { variants: { [block.type]: false } }),
  );
  return { ...result, content: known } as Outcome;
}
