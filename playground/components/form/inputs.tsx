import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { isRecord } from '../../../src/protocol/json.js';
import { digitsOf, exactNumber, isText, parseJson, pretty, repeatsKey } from '../../model/exact-json.js';
import { type Choice, indexOf } from '../../model/fields.js';
import { clip } from '../../model/format.js';

/** A value of `undefined` leaves its member out. */
export interface Editing {
  value: unknown;
  onChange(value: unknown): void;
  id?: string;
  required?: boolean;
  'aria-label'?: string;
  'aria-describedby'?: string | undefined;
}

/** The placeholder that says whether an empty input means no value, `null` or an empty string. */
function placeholderOf(value: unknown): string {
  if (value === undefined) return 'Not set';
  return value === null ? 'null' : value === '' ? 'Empty text' : '';
}

/** Looks and submits like a one-line input, and takes more lines by pasting or Shift+Enter. */
export function TextInput({
  value,
  onChange,
  required,
  mayBeEmpty,
  ...rest
}: Editing & { mayBeEmpty: boolean }): VNode {
  return (
    <textarea
      {...rest}
      required={Boolean(required) && !mayBeEmpty && value !== null}
      rows={1}
      dir="auto"
      spellcheck={false}
      placeholder={placeholderOf(value)}
      value={isText(value) ? value : ''}
      onInput={({ currentTarget }) => onChange(currentTarget.value || (required ? '' : undefined))}
      onKeyDown={(event) => {
        if (event.key !== 'Enter' || event.shiftKey) return;
        event.preventDefault();
        event.stopPropagation();
        event.currentTarget.form?.requestSubmit();
      }}
    />
  );
}

type Range = { step: number | 'any'; min: string | undefined; max: string | undefined };

export function NumberInput({ value, onChange, required, ...rest }: Editing & Range): VNode {
  const input = useRef<HTMLInputElement>(null);
  // Text that is half typed, such as "-" or "1.", is left alone.
  useLayoutEffect(() => {
    const isCurrent = value !== null && numberIn(input.current?.value ?? '') === value;
    if (input.current && !isCurrent) input.current.value = digitsOf(value) ?? '';
  }, [value]);
  return (
    <input
      {...rest}
      ref={input}
      type="number"
      required={Boolean(required) && value !== null}
      placeholder={placeholderOf(value)}
      onInput={({ currentTarget }) => onChange(numberIn(currentTarget.value))}
    />
  );
}

/** HTML also takes 007 and .5, which JSON does not. */
function numberIn(text: string): unknown {
  if (text === '') return undefined;
  return exactNumber(
    text
      .replace(/^(-?)0*(?=[\d.])/, '$1')
      .replace(/^(-?)\./, '$10.')
      .replace(/\.(?!\d)/, ''),
  );
}

export function ChoiceInput({ value, onChange, choices, ...rest }: Editing & { choices: readonly Choice[] }): VNode {
  const chosen = indexOf(choices, value);
  return (
    <select
      {...rest}
      value={chosen < 0 ? '' : chosen}
      onChange={({ currentTarget }) => onChange(choices[currentTarget.selectedIndex - 1]?.value)}
    >
      <option value="">{rest.required ? 'Choose…' : 'Not set'}</option>
      {choices.map(({ label }, at) => (
        <option key={label} value={at}>
          {clip(label)}
        </option>
      ))}
    </select>
  );
}

export function ChoicesInput({
  value,
  onChange,
  choices,
  required,
  ...rest
}: Editing & { choices: readonly Choice[] }): VNode {
  const chosen = (Array.isArray(value) ? value : []).map((item) => indexOf(choices, item));
  const toggle = (at: number): void => {
    const next = chosen.includes(at) ? chosen.filter((each) => each !== at) : [...chosen, at];
    onChange(next.length > 0 || required ? next.map((each) => choices[each]?.value) : undefined);
  };
  const isInOrder = chosen.every((at, place) => at > (chosen[place - 1] ?? -1));
  return (
    <fieldset {...rest} class="choices">
      {choices.map(({ label }, at) => (
        <label key={label}>
          <input type="checkbox" checked={chosen.includes(at)} onChange={() => toggle(at)} />
          {clip(label)}
          {!isInOrder && chosen.includes(at) && (
            <span class="tag" title="Its place in the list that is sent">
              {chosen.indexOf(at) + 1}
            </span>
          )}
        </label>
      ))}
    </fieldset>
  );
}

interface JsonProps extends Editing {
  needsObject?: boolean;
  /** Keeps text that is not yet valid JSON while the editor is unmounted. */
  keeper?: { unfinished: string | undefined };
}

export function JsonInput({ value, onChange, needsObject = false, keeper, ...rest }: JsonProps): VNode {
  const editor = useRef<HTMLTextAreaElement>(null);
  // The typed text is stored with its value. If the parent passes a different value, the text is made from that.
  const [typed, setTyped] = useState(() => ({ value, text: keeper?.unfinished ?? pretty(value) }));
  const text = typed.value === value ? typed.text : pretty(value);
  useLayoutEffect(() => editor.current?.setCustomValidity(read(text, needsObject).fault), [text, needsObject]);
  const edit = (next: string): void => {
    const { fault, parsed } = read(next, needsObject);
    if (keeper) keeper.unfinished = fault ? next : undefined;
    setTyped({ value: fault ? value : parsed, text: next });
    if (!fault) onChange(parsed);
  };
  return (
    <textarea
      {...rest}
      ref={editor}
      class="json"
      placeholder="JSON"
      rows={1}
      spellcheck={false}
      value={text}
      onInput={({ currentTarget }) => edit(currentTarget.value)}
    />
  );
}

function read(text: string, needsObject: boolean): { fault: string; parsed?: unknown } {
  if (text.trim() === '') return { fault: '', parsed: needsObject ? {} : undefined };
  const parsed = parseJson(text);
  if (needsObject && !isRecord(parsed)) return { fault: 'This is not a JSON object.' };
  if (parsed === undefined) return { fault: 'This is not JSON.' };
  return { fault: repeatsKey(text, parsed) ? 'An object has the same key twice.' : '', parsed };
}
