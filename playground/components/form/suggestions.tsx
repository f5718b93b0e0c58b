import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { clip } from '../../model/format.js';

/** Gives the server's completions of `text`. Never rejects. */
export type SuggestValue = (text: string, signal: AbortSignal) => Promise<readonly string[]>;

interface Props {
  text: string;
  suggest: SuggestValue;
  onChoose(text: string): void;
  /** The input. */
  children: ComponentChildren;
}

const typingPauseMs = 150;
const mostShown = 100;
const steps: Record<string, number> = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

/** The server's completions, in a row of their own under an input, so that they cover and move nothing. */
export function Suggestions({ text, suggest, onChoose, children }: Props): VNode {
  const box = useRef<HTMLFieldSetElement>(null);
  const [visits, setVisits] = useState(0);
  const [values, setValues] = useState<readonly string[]>([]);
  // Completions are fetched again each time the input gets the focus, as the other arguments may have changed.
  useEffect(() => {
    if (visits === 0) return;
    const stale = new AbortController();
    const timer = setTimeout(async () => {
      const found = await suggest(text, stale.signal);
      if (!stale.signal.aborted) setValues([...new Set(found)].slice(0, mostShown));
    }, typingPauseMs);
    return () => {
      clearTimeout(timer);
      stale.abort();
    };
  }, [text, visits]);

  const stops = (): HTMLElement[] => [...(box.current?.querySelectorAll<HTMLElement>('textarea, button') ?? [])];
  const move = (event: KeyboardEvent): void => {
    const at = stops().indexOf(event.target as HTMLElement);
    const isLeaving = at > 0 || (event.key === 'ArrowDown' && !text.includes('\n'));
    const next = isLeaving && steps[event.key] && stops()[at + (steps[event.key] ?? 0)];
    if (!next) return;
    event.preventDefault();
    next.focus();
  };
  return (
    <fieldset ref={box} onFocusIn={({ target }) => target === stops()[0] && setVisits(visits + 1)} onKeyDown={move}>
      {children}
      <div class="suggestions" role="listbox" aria-label="Suggestions">
        {values.map((value) => (
          <button
            key={value}
            type="button"
            role="option"
            class="small"
            tabIndex={-1}
            aria-selected={value === text}
            onClick={() => {
              onChoose(value);
              stops()[0]?.focus();
            }}
          >
            {clip(value, 200)}
          </button>
        ))}
      </div>
    </fieldset>
  );
}
