import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Entry, Kind } from '../model/catalog.js';
import type { Connection } from '../model/connection/connector.js';
import { clip } from '../model/format.js';

const headings: Record<Kind, string> = { tool: 'Tools', resource: 'Resources', prompt: 'Prompts' };
const mostShown = 300;

interface Props {
  connection: Connection;
  selected: string | undefined;
  onSelect(id: string): void;
}

export function Catalog({ connection: { entries, status }, selected, onSelect }: Props): VNode {
  const [query, setQuery] = useState('');
  const search = useRef<HTMLInputElement>(null);
  const words = query.toLowerCase().split(/\s+/);
  const found = entries.filter((entry) => words.every((word) => textOf(entry).includes(word)));

  const best = exactMatch(found, query.trim()) ?? found[0];

  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key !== '/' || (event.target as Element).matches('input, textarea, select')) return;
      event.preventDefault();
      search.current?.focus();
      search.current?.select();
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);

  const open = (id: string): void => {
    onSelect(id);
    requestAnimationFrame(() => document.querySelector('main')?.focus());
  };

  return (
    <nav aria-label="Catalog" onKeyDown={moveFocus}>
      <div class="search">
        <input
          ref={search}
          type="search"
          aria-label="Search"
          placeholder="Search"
          onInput={({ currentTarget }) => setQuery(currentTarget.value)}
          onKeyDown={({ key }) => key === 'Enter' && best && open(best.id)}
        />
        {!query && <kbd>/</kbd>}
      </div>
      {Object.entries(headings).map(([kind, heading]) => {
        const group = found.filter((entry) => entry.kind === kind);
        if (group.length === 0) return null;
        return (
          <section key={kind}>
            <h2>
              {heading} <span>{group.length}</span>
            </h2>
            {group.slice(0, mostShown).map(({ id, name, uri, definition }) => (
              <button key={id} type="button" aria-current={id === selected} onClick={() => open(id)}>
                <b>{clip(name, 200)}</b> <span>{clip(uri ?? definition.description, 200)}</span>
              </button>
            ))}
            {group.length > mostShown && <p class="empty">Search to find the other {group.length - mostShown}.</p>}
          </section>
        );
      })}
      {found.length === 0 && (
        <p class="empty">{query ? 'Nothing matches.' : status === 'connecting' ? 'Loading…' : 'Nothing to list.'}</p>
      )}
    </nav>
  );
}

function exactMatch(entries: readonly Entry[], query: string): Entry | undefined {
  const isNamed = ({ name, uri, definition }: Entry): boolean =>
    [name, uri, definition.title].some((each) => each?.toLowerCase() === query.toLowerCase());
  return entries.find(({ name }) => name === query) ?? entries.find(isNamed);
}

function textOf({ name, uri, definition }: Entry): string {
  return [name, uri, definition.title, definition.description].join(' ').toLowerCase();
}

function moveFocus(event: KeyboardEvent): void {
  const step = event.key === 'ArrowDown' ? 1 : event.key === 'ArrowUp' ? -1 : 0;
  if (step === 0) return;
  event.preventDefault();
  const stops = [...(event.currentTarget as Element).querySelectorAll<HTMLElement>('input, button')];
  stops[stops.indexOf(event.target as HTMLElement) + step]?.focus();
}
