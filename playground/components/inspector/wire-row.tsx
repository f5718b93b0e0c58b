import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { parseJson } from '../../model/exact-json.js';
import { clip, count, duration } from '../../model/format.js';
import type { Row } from '../../model/wire/wire-log.js';
import { Icon } from '../icon.js';
import { Json, LongText } from '../long-text.js';

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const mostFindings = 50;

interface Props {
  row: Row;
  /** The expanded rows. The list keeps this, as a row is unmounted when it scrolls out of view. */
  opened: WeakSet<Row>;
  isOutdated: boolean;
}

export function WireRow({ row, opened, isOutdated }: Props): VNode {
  const [isOpen, setOpen] = useState(opened.has(row));
  const { message, findings, label, at } = row;
  const others = findings.length > mostFindings ? [`And ${count(findings.length - mostFindings, 'other')}`] : [];
  const listed = [...findings.slice(0, mostFindings), ...others].map((finding) => (
    <p class={isOutdated ? 'finding outdated' : 'finding'}>
      {isOutdated && <span class="tag">before a restart</span>} {clip(finding)}
    </p>
  ));
  if (!message) return <div class="row">{label ? <p class="note">{clip(label)}</p> : listed}</div>;
  const { direction, kind, elapsedMs, text } = message;
  return (
    <div class="row">
      <details
        open={isOpen}
        onToggle={({ currentTarget: { open } }) => {
          opened[open ? 'add' : 'delete'](row);
          setOpen(open);
        }}
      >
        <summary>
          <span role="img" aria-label={direction} title={direction}>
            <Icon name={direction} />
          </span>
          <code>{clip(label, 200)}</code>
          <span class={kind === 'error' ? 'problem' : 'muted'}>{kind}</span>
          <time>{elapsedMs === undefined ? clock.format(at) : <b>{duration(elapsedMs)}</b>}</time>
        </summary>
        {isOpen && <Body text={text} />}
      </details>
      {listed}
    </div>
  );
}

function Body({ text }: { text: string }): VNode {
  const value = useMemo(() => parseJson(text), [text]);
  return value === undefined ? <LongText text={text} /> : <Json value={value} fileName="message.json" />;
}
