import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { valueAt } from '../../../src/protocol/json.js';
import { isText } from '../../model/exact-json.js';
import { clip, count, duration } from '../../model/format.js';
import { useStore } from '../../model/store.js';
import type { Run, Trial } from '../../model/trial.js';
import { useFollowEnd } from '../follow-end.js';
import { Json, LongText } from '../long-text.js';
import { Switch } from '../switch.js';
import { Content } from './content.js';

const views = ['Content', 'Raw'] as const;
const words = { running: 'Running', done: 'Done', failed: 'Failed', cancelled: 'Cancelled', declined: 'Declined' };

interface Props {
  trial: Trial;
  /** The output of a crashed server that the failure card already shows, so that it is not repeated here. */
  shownOutput: string | undefined;
}

export function RunView({ trial, shownOutput }: Props): VNode | null {
  const { status, progress, task, logs, raw, outcome, failure, elapsedMs } = useStore(trial.run);
  const [view, setView] = useState<(typeof views)[number]>('Content');
  const card = useRef<HTMLElement>(null);
  // A long form can push the result out of view, so a run scrolls to it. Reopening an old result does not.
  const isWatched = useRef(false);
  useLayoutEffect(() => {
    isWatched.current ||= status === 'running';
    if (isWatched.current) card.current?.scrollIntoView({ block: 'nearest' });
  }, [status]);
  if (status === 'idle') return null;
  const hasRaw = raw !== undefined && (status === 'done' || status === 'failed');
  const data = failure && valueAt(raw, task ? ['error', 'data'] : ['data']);
  return (
    <section ref={card} class="card" aria-label="Result">
      <div class="bar">
        <output class={`status ${outcome?.isError ? 'failed' : status}`}>
          {outcome?.isError ? 'Tool error' : words[status]}
        </output>
        {elapsedMs !== undefined && <span class="muted">{duration(elapsedMs)}</span>}
        {hasRaw && <Switch label="Show as" options={views} value={view} onChange={setView} />}
      </div>
      {task && (
        <p class="tags">
          Task <code>{clip(task.id, 200)}</code> <span class="tag">{clip(task.status, 200)}</span> {clip(task.message)}
        </p>
      )}
      {status === 'running' && <Progress progress={task ? undefined : progress} />}
      {failure && <LongText prose="prose problem" text={failure.message} />}
      {failure?.output && failure.output !== shownOutput && <LongText text={failure.output} />}
      {hasRaw && view === 'Raw' ? (
        <Json value={raw} fileName="result.json" />
      ) : outcome ? (
        <Content outcome={outcome} raw={raw} />
      ) : (
        data !== undefined && (isText(data) ? <LongText text={data} /> : <Json value={data} />)
      )}
      {logs.length > 0 && <Logs logs={logs} />}
    </section>
  );
}

function Progress({ progress }: { progress: Run['progress'] }): VNode {
  const { progress: done, total, message } = progress ?? {};
  return (
    <div class="progress">
      {total ? (
        <progress key="known" aria-label="Progress" max={total} value={done} />
      ) : (
        <progress aria-label="Progress" />
      )}
      {progress && (
        <p>
          <span>{clip(message)}</span> <span>{total ? `${done} of ${total}` : done}</span>
        </p>
      )}
    </div>
  );
}

function Logs({ logs }: { logs: Run['logs'] }): VNode {
  const { ref, onScroll } = useFollowEnd<HTMLOListElement>();
  const dropped = (logs[0]?.id ?? 1) - 1;
  return (
    <>
      <ol ref={ref} class="logs" aria-label="Logs" onScroll={onScroll}>
        {logs.map(({ id, level, text }) => (
          <li key={id}>
            <b data-level={level}>{level}</b>
            <span>{text}</span>
          </li>
        ))}
      </ol>
      {dropped > 0 && <p class="muted">{count(dropped, 'earlier line')} not kept</p>}
    </>
  );
}
