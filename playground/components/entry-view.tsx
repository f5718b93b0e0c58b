import type { ComponentChildren, VNode } from 'preact';
import type { Entry, Kind } from '../model/catalog.js';
import { clip } from '../model/format.js';
import { useStore } from '../model/store.js';
import type { Trial } from '../model/trial.js';
import type { Workbench } from '../model/workbench.js';
import { SchemaForm } from './form/schema-form.js';
import { Json, LongText } from './long-text.js';
import { RunView } from './result/run-view.js';

const verbs: Record<Kind, string> = { tool: 'Call', resource: 'Read', prompt: 'Get' };

interface Props {
  entry: Entry;
  workbench: Workbench;
  /** The cards for the open questions of this entry's call. */
  children: ComponentChildren;
}

export function EntryView({ entry, workbench, children }: Props): VNode {
  const trial = workbench.trialOf(entry);
  const { title, description } = entry.definition;
  return (
    <article>
      <div class="lead">
        <h2>{clip(title ?? entry.name)}</h2>
        <p class="tags">
          {[entry.kind, ...entry.tags].map((tag) => (
            <span key={tag} class="tag">
              {clip(tag)}
            </span>
          ))}
          <code>{clip(entry.uri ?? (title && entry.name))}</code>
        </p>
        {description && <LongText prose="prose" text={description} />}
      </div>
      <SchemaForm
        schema={entry.schema}
        draft={trial.draft}
        suggest={workbench.suggesterFor(entry)}
        onSubmit={(input) => workbench.run(entry, input)}
      >
        <Buttons verb={verbs[entry.kind]} trial={trial} />
      </SchemaForm>
      {children}
      <RunView trial={trial} shownOutput={workbench.connector.connection.value.failure?.output} />
      <details class="definition">
        <summary>Definition</summary>
        <Json value={entry.definition} />
      </details>
    </article>
  );
}

/** A separate component, so that the run's progress redraws only the buttons and not the form. */
function Buttons({ verb, trial }: { verb: string; trial: Trial }): VNode {
  const isRunning = useStore(trial.run).status === 'running';
  return (
    <>
      <button type="submit" class="primary" aria-disabled={isRunning}>
        {verb}
      </button>
      {isRunning && (
        <button type="button" onClick={() => trial.cancel()}>
          Cancel
        </button>
      )}
    </>
  );
}
