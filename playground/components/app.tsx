import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Ask } from '../model/asks.js';
import { clip } from '../model/format.js';
import { useStore } from '../model/store.js';
import type { Workbench } from '../model/workbench.js';
import { AskCard } from './ask-card.js';
import { Catalog } from './catalog.js';
import { EntryView } from './entry-view.js';
import { FailureCard } from './failure-card.js';
import { Header } from './header.js';
import { Inspector } from './inspector/inspector.js';
import { Overview } from './overview.js';
import { Switch } from './switch.js';

/** On a narrow screen, only one of these panes is shown at a time. */
const panes = ['Browse', 'Try', 'Inspect'] as const;

export function App({ workbench }: { workbench: Workbench }): VNode {
  const connection = useStore(workbench.connector.connection);
  const asks = useStore(workbench.asks.open);
  // The URL's fragment names the open entry, so that it survives a reload.
  const [selected, setSelected] = useState(() => new URLSearchParams(location.hash.slice(1)).get('open') ?? undefined);
  const [pane, setPane] = useState<(typeof panes)[number]>(selected ? 'Try' : 'Browse');
  const { status, entries, failure, peer, route } = connection;
  const entry = entries.find(({ id }) => id === selected);

  const needsAttention = asks.length > 0 || status === 'failed';
  useEffect(() => {
    if (needsAttention) setPane('Try');
  }, [needsAttention]);

  const select = (id: string): void => {
    history.replaceState(null, '', `#${new URLSearchParams({ open: id })}`);
    setSelected(id);
    setPane('Try');
  };
  const cardsOf = (some: readonly Ask[]): VNode[] => some.map((ask) => <AskCard key={ask.id} ask={ask} asks={asks} />);
  const asking = asks.length === 0 ? [] : entries.filter(({ id }) => asks.some(({ owner }) => owner === id));

  return (
    <div class="app" data-pane={pane}>
      <Header workbench={workbench} />
      <Catalog connection={connection} selected={selected} onSelect={select} />
      <main tabIndex={-1}>
        {failure && <FailureCard failure={failure} workbench={workbench} />}
        {asking
          .filter((each) => each !== entry)
          .map(({ id, name }) => (
            <p key={id} class="waiting">
              <span>
                <b>{clip(name, 200)}</b> is waiting for your answer.
              </span>
              <button type="button" class="small" onClick={() => select(id)}>
                Show
              </button>
            </p>
          ))}
        {cardsOf(asks.filter(({ owner }) => !asking.some(({ id }) => id === owner)))}
        {entry ? (
          <EntryView key={entry.id} entry={entry} workbench={workbench}>
            {cardsOf(asks.filter(({ owner }) => owner === entry.id))}
          </EntryView>
        ) : (
          !failure && <Overview client={status === 'connected' ? peer?.client : undefined} entries={entries} />
        )}
      </main>
      <Inspector workbench={workbench} hasStderr={typeof route?.target === 'object'} />
      <footer>
        <Switch label="Pane" options={panes} value={pane} onChange={setPane} />
      </footer>
    </div>
  );
}
