import type { ComponentChildren, VNode } from 'preact';
import { useReducer, useRef } from 'preact/hooks';
import { isRecord, type JsonRecord } from '../../../src/protocol/json.js';
import { canShow } from '../../model/fields.js';
import type { Draft } from '../../model/form/draft.js';
import type { Suggest } from '../../model/workbench.js';
import { Switch } from '../switch.js';
import { Members } from './fields.js';
import { JsonInput } from './inputs.js';

const views = ['Form', 'JSON'] as const;

interface Props {
  schema: unknown;
  draft: Draft;
  suggest?: Suggest | undefined;
  /** What stands between the fields and the buttons. */
  remarks?(value: JsonRecord): ComponentChildren;
  onChange?(): void;
  onSubmit(value: JsonRecord): void;
  /** The buttons. */
  children: ComponentChildren;
}

/** Edits one object, as fields or as JSON. Both views show all of it, and it is sent as they show it. */
export function SchemaForm({ schema, draft, suggest, remarks, onChange, onSubmit, children }: Props): VNode {
  const field = draft.fieldFor(schema);
  const [, redraw] = useReducer((count: number, _: null) => count + 1, 0);
  const form = useRef<HTMLFormElement>(null);
  const { value, view, dropped } = draft;
  const members = field.kind === 'group' && canShow(field, value) ? field.members : undefined;

  const update = (changes: Partial<Pick<Draft, 'value' | 'view'>>): void => {
    Object.assign(draft, changes);
    redraw(null);
    onChange?.();
  };
  const change = (next: unknown): void => update({ value: isRecord(next) ? next : {} });
  const switchTo = (next: typeof view): void => {
    // Switching views would lose text that does not parse yet, so its error is shown instead.
    const inputs = [...(form.current?.querySelectorAll<HTMLInputElement>('textarea, input') ?? [])];
    const unfinished = inputs.find(({ validity }) => validity.customError || validity.badInput);
    if (unfinished) unfinished.reportValidity();
    else update({ view: next });
  };

  return (
    <form
      ref={form}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(draft.value);
      }}
      onKeyDown={({ key, ctrlKey, metaKey }) =>
        key === 'Enter' && (ctrlKey || metaKey) && form.current?.requestSubmit()
      }
    >
      {dropped.length > 0 && <p class="flag">No longer in the schema, and so not sent: {dropped.join(', ')}</p>}
      {members && view === 'Form' ? (
        <Members members={members} value={value} onChange={change} suggest={suggest} />
      ) : (
        <JsonInput aria-label="Input as JSON" needsObject keeper={draft} value={value} onChange={change} />
      )}
      {remarks?.(value)}
      <div class="actions">
        {children}
        {members && (members.length > 0 || view === 'JSON' || isOpenEnded(schema)) && (
          <Switch label="Edit as" options={views} value={view} onChange={switchTo} />
        )}
      </div>
    </form>
  );
}

function isOpenEnded(schema: unknown): boolean {
  return isRecord(schema) && schema.type === 'object' && schema.additionalProperties !== false;
}
