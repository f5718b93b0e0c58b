import type { VNode } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';
import { isRecord, own } from '../../../src/protocol/json.js';
import { isText } from '../../model/exact-json.js';
import { blankValue, canShow, type Field, type Member, startingValue, yesOrNo } from '../../model/fields.js';
import { clip } from '../../model/format.js';
import type { Suggest } from '../../model/workbench.js';
import { Icon } from '../icon.js';
import { ChoiceInput, ChoicesInput, type Editing, JsonInput, NumberInput, TextInput } from './inputs.js';
import { Suggestions, type SuggestValue } from './suggestions.js';
import { Toggles } from './toggles.js';

interface MembersProps extends Editing {
  members: readonly Member[];
  suggest?: Suggest | undefined;
}

/** Every member of the value is drawn, whether or not the schema knows it. */
export function Members({ members, value, onChange, suggest }: MembersProps): VNode {
  const record = isRecord(value) ? value : {};
  const set = (name: string, next: unknown): void =>
    onChange(Object.fromEntries(Object.entries({ ...record, [name]: next }).filter(([, each]) => each !== undefined)));
  const strangers = Object.keys(record).filter((key) => !members.some(({ name }) => name === key));
  return (
    <>
      {members.map((member) => (
        <Labelled
          key={member.name}
          {...member}
          value={own(record, member.name)}
          onChange={(next) => set(member.name, next)}
          suggest={suggest && ((text, signal) => suggest(member.name, text, signal))}
        />
      ))}
      {strangers.map((name) => (
        <Stranger key={name} name={name} value={record[name]} onChange={(next) => set(name, next)} />
      ))}
    </>
  );
}

function Stranger({ name, value, onChange }: Editing & { name: string }): VNode {
  const id = useId();
  return (
    <div class="field">
      <div class="label">
        <label for={id}>{name}</label>
        <button type="button" class="toggle" aria-label={`Remove ${name}`} onClick={() => onChange(undefined)}>
          Remove
        </button>
      </div>
      <JsonInput id={id} value={value} onChange={onChange} />
      <p class="flag">The schema does not list this, but it is sent.</p>
    </div>
  );
}

type Suggesting = { suggest?: SuggestValue | undefined };

function Labelled({ name, label, field, isRequired, value, onChange, suggest }: Editing & Member & Suggesting): VNode {
  const id = useId();
  const hint = field.description && `${id}-hint`;
  const editing = { field, required: isRequired, value, onChange };
  const isCheckbox = field.kind === 'boolean' && isRequired && canShow(field, value);
  const traits = [field.typeName, ...field.constraints, !isRequired && 'optional'].filter(Boolean);
  return (
    <div class="field">
      <div class="label">
        {isCheckbox && (
          <input
            id={id}
            aria-describedby={hint}
            type="checkbox"
            checked={value === true}
            indeterminate={value === undefined}
            onChange={({ currentTarget }) => onChange(currentTarget.checked)}
          />
        )}
        <label id={`${id}-label`} for={id}>
          {clip(label)}
        </label>
        {label !== name && <code>{clip(name)}</code>}
        <span>{clip(traits.join(', '))}</span>
        <Toggles {...editing} aria-describedby={`${id}-label`} />
      </div>
      {hint && <p id={hint}>{clip(field.description)}</p>}
      {!isCheckbox && <Value {...editing} id={id} aria-describedby={hint} label={label} suggest={suggest} />}
      {isRequired && value === undefined && blankValue(field) !== undefined && (
        <p class="flag">This is required, but has no value and is left out.</p>
      )}
    </div>
  );
}

type ControlProps = Editing & Suggesting & { field: Field; label: string };

/**
 * A value that its control cannot show is edited as JSON. The JSON editor then stays until it is reset, so that it does
 * not vanish in the middle of typing when the value starts to fit.
 */
function Value(props: ControlProps): VNode {
  const { field, label, suggest: _, ...editing } = props;
  const [resets, setResets] = useState(0);
  const asJson = useRef<number | undefined>(undefined);
  const fits = canShow(field, editing.value);
  if (!fits) asJson.current = resets;
  if (asJson.current !== resets) return <Control {...props} />;
  const reset = (): void => {
    setResets(resets + 1);
    if (!fits) editing.onChange(startingValue(field, editing.required ?? false));
  };
  return (
    <div class="misfit">
      <JsonInput {...editing} />
      <p class={fits ? 'muted' : 'flag'}>
        {fits ? 'Edited as JSON.' : 'This does not fit the field, and is sent as it stands.'}{' '}
        <button type="button" class="toggle" onClick={reset}>
          {fits ? 'Use the field' : 'Reset'}
        </button>
      </p>
    </div>
  );
}

function Control({ field, label, suggest, ...editing }: ControlProps): VNode {
  // An emptied optional list is left out, unless it has a default, which the server would then apply.
  const keepsEmpty = editing.required || field.preset !== undefined;
  switch (field.kind) {
    case 'text': {
      const { value, onChange } = editing;
      const input = <TextInput {...editing} mayBeEmpty={field.mayBeEmpty} />;
      if (!suggest) return input;
      return (
        <Suggestions text={isText(value) ? value : ''} suggest={suggest} onChoose={onChange}>
          {input}
        </Suggestions>
      );
    }
    case 'number': {
      // The browser counts steps from `min`.
      const min = field.isInteger && field.min?.includes('.') ? `${Math.ceil(Number(field.min))}` : field.min;
      return <NumberInput {...editing} step={field.isInteger ? 1 : 'any'} min={min} max={field.max} />;
    }
    case 'boolean':
      return <ChoiceInput {...editing} choices={yesOrNo} />;
    case 'choice':
      return <ChoiceInput {...editing} choices={field.choices} />;
    case 'choices':
      return <ChoicesInput {...editing} required={keepsEmpty} aria-label={label} choices={field.choices} />;
    case 'list':
      return <List {...editing} required={keepsEmpty} field={field.item} label={label} suggest={suggest} />;
    case 'group':
      return <Group {...editing} field={field} label={label} members={field.members} />;
    case 'json':
      return <JsonInput {...editing} />;
  }
}

function Group({
  field,
  members,
  label,
  required,
  value,
  onChange,
}: ControlProps & { members: readonly Member[] }): VNode {
  if (!isRecord(value)) {
    const add = (): void => onChange(isRecord(field.preset) ? field.preset : blankValue(field));
    return (
      <button type="button" class="small" aria-label={`Add ${label}`} onClick={add}>
        Add
      </button>
    );
  }
  return (
    <fieldset class="nested" aria-label={label}>
      <Members members={members} value={value} onChange={onChange} />
      {!required && (
        <button type="button" class="small" aria-label={`Remove ${label}`} onClick={() => onChange(undefined)}>
          Remove
        </button>
      )}
    </fieldset>
  );
}

function List({ field, label, required, value, onChange, suggest }: ControlProps): VNode {
  const items: unknown[] = Array.isArray(value) ? value : [];
  // Inputs keep their own text, so they are made afresh when the items shift.
  const [removals, setRemovals] = useState(0);
  const remove = (at: number): void => {
    setRemovals(removals + 1);
    onChange(items.length > 1 || required ? items.toSpliced(at, 1) : undefined);
  };
  const rows = items.map((item, at) => {
    const editing = { field, required: true, value: item, onChange: (next: unknown) => onChange(items.with(at, next)) };
    return { editing, at, name: `${label} ${at + 1}` };
  });
  return (
    <fieldset class="list" aria-label={label}>
      {rows.map(({ editing, at, name }) => (
        <div key={`${removals} ${name}`} class="item">
          <Value {...editing} label={name} aria-label={name} suggest={suggest} />
          <Toggles {...editing} />
          <button type="button" class="quiet" aria-label={`Remove ${name}`} onClick={() => remove(at)}>
            <Icon name="remove" />
          </button>
        </div>
      ))}
      <button
        type="button"
        class="small"
        aria-label={`Add to ${label}`}
        onClick={() => onChange([...items, startingValue(field, true)])}
      >
        Add
      </button>
    </fieldset>
  );
}
