import type { ComponentChildren, VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { pretty } from '../model/exact-json.js';
import { count } from '../model/format.js';
import { SaveButton } from './save-button.js';

/** Text is shown in parts of this many characters, as a browser takes about a second to lay out a megabyte. */
const firstPart = 20_000;
const laterPart = 100_000;

interface Props {
  text: string;
  /** Makes it a paragraph of this class, rather than a block of code. */
  prose?: string;
  fileName?: string;
  /** Draws the first part. */
  decorate?(part: string): ComponentChildren;
}

/** Shows the start of a text of any length, with buttons to show more and to download it all. */
export function LongText({ text, prose, fileName = 'text.txt', decorate }: Props): VNode {
  const [wanted, setWanted] = useState({ text, parts: 1 });
  const parts = wanted.text === text ? wanted.parts : 1;
  const [first = '', ...later] = useMemo(() => partsOf(text, parts), [text, parts]);
  const drawn = useMemo(() => decorate?.(first) ?? first, [first, decorate]);
  const shown = later.reduce((sum, part) => sum + part.length, first.length);
  const Tag = prose === undefined ? 'pre' : 'p';
  return (
    <>
      <Tag class={prose}>
        {drawn}
        {later.map((part) => (
          <span class="part">{part}</span>
        ))}
      </Tag>
      {shown < text.length && (
        <More shown={shown} of={count(text.length, 'character')} onMore={() => setWanted({ text, parts: parts + 1 })}>
          <SaveButton label="Download" fileName={fileName} content={() => text} />
        </More>
      )}
    </>
  );
}

/** Each part is drawn as its own block, so it ends at a line break if possible, and never inside a surrogate pair. */
function partsOf(text: string, wanted: number): string[] {
  const parts: string[] = [];
  for (let start = 0; start < text.length && parts.length < wanted; ) {
    let part = text.slice(start, start + (start === 0 ? firstPart : laterPart));
    const lineEnd = part.lastIndexOf('\n') + 1;
    if (start + part.length < text.length) {
      part = lineEnd > part.length / 2 ? part.slice(0, lineEnd) : part.replace(/[\uD800-\uDBFF]$/, '');
    }
    parts.push(part);
    start += part.length;
  }
  return parts;
}

interface MoreProps {
  shown: number;
  of: string;
  onMore(): void;
  children: ComponentChildren;
}

export function More({ shown, of, onMore, children }: MoreProps): VNode {
  return (
    <div class="actions more">
      <span class="muted">
        The first {shown.toLocaleString('en')} of {of}
      </span>
      <button type="button" class="small" onClick={onMore}>
        Show more
      </button>
      {children}
    </div>
  );
}

export function Json({ value, fileName = 'value.json' }: { value: unknown; fileName?: string }): VNode {
  const text = useMemo(() => pretty(value), [value]);
  return <LongText text={text} fileName={fileName} decorate={coloured} />;
}

/** Matches a JSON token. A string's closing quote is optional, as the text may be cut off inside a string. */
const token = /("[^"\\]*(?:\\.[^"\\]*)*(?:":?)?|-?\d[\d.eE+-]*|true|false|null)/;

function coloured(json: string): ComponentChildren {
  return json.split(token).map((part, at) => (at % 2 ? <span class={classOf(part)}>{part}</span> : part));
}

function classOf(part: string): string {
  if (part.endsWith('":')) return 'json-key';
  return part.startsWith('"') ? 'json-string' : 'json-literal';
}
