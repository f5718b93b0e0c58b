import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Row } from '../../model/wire/wire-log.js';
import { useFollowEnd } from '../follow-end.js';
import { WireRow } from './wire-row.js';

/** The height, in pixels, assumed for a row that has not been measured yet. */
const usualHeight = 32;
/** Rows are drawn this many pixels beyond the view, so that scrolling shows no gap. */
const margin = 600;

interface Props {
  rows: readonly Row[];
  outdatedUpTo: number;
}

/** Draws only the rows in view. Empty space of the same height stands for the rest. */
export function RowList({ rows, outdatedUpTo }: Props): VNode {
  const { ref, isFollowing, onScroll } = useFollowEnd<HTMLDivElement>();
  const [scrollTop, setScrollTop] = useState(0);
  const [heights] = useState(() => new WeakMap<Row, number>());
  const [opened] = useState(() => new WeakSet<Row>());

  const tops = [0];
  for (const row of rows) tops.push((tops.at(-1) ?? 0) + (heights.get(row) ?? usualHeight));
  const total = tops.at(-1) ?? 0;
  const top = Math.min(isFollowing ? total : scrollTop, total - innerHeight);
  const first = Math.max(
    0,
    tops.findLastIndex((each) => each <= top - margin),
  );
  const end = Math.min(rows.length, tops.findLastIndex((each) => each < top + innerHeight + margin) + 1);
  const drawn = rows.slice(first, end);

  const measure = (): void => {
    for (const [at, element] of [...(ref.current?.querySelectorAll('.row') ?? [])].entries()) {
      const { height } = element.getBoundingClientRect();
      // On a phone the pane may be hidden, and its rows then have no height.
      if (height > 0 && drawn[at]) heights.set(drawn[at], height);
    }
  };
  useLayoutEffect(measure);

  return (
    <div
      ref={ref}
      class="scroller"
      onScroll={({ currentTarget }) => {
        measure();
        onScroll();
        setScrollTop(currentTarget.scrollTop);
      }}
    >
      <div key="above" class="gap" style={{ height: `${tops[first]}px` }} />
      {drawn.map((row) => (
        <WireRow key={row.id} row={row} opened={opened} isOutdated={row.id <= outdatedUpTo} />
      ))}
      <div key="below" class="gap" style={{ height: `${total - (tops[end] ?? total)}px` }} />
    </div>
  );
}
