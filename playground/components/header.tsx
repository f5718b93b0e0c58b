import type { VNode } from 'preact';
import { allRevisions } from '../../generated/revisions.js';
import { clip } from '../model/format.js';
import { useStore } from '../model/store.js';
import { switchTheme } from '../model/theme.js';
import type { Workbench } from '../model/workbench.js';
import { Icon } from './icon.js';
import { TokenField } from './token-field.js';

const statusWords = { connecting: 'Connecting', connected: 'Connected', failed: 'Not connected' };

export function Header({ workbench }: { workbench: Workbench }): VNode {
  const { connector } = workbench;
  const { status, peer, route, failure } = useStore(connector.connection);
  const { revision } = useStore(connector.preferences);
  const client = peer?.client;
  const automatic = status === 'connected' && !revision ? `Auto: ${client?.protocolVersion}` : 'Auto';
  return (
    <header>
      <Icon name="logo" />
      <div class="identity">
        <h1>
          {clip(client?.serverInfo?.name ?? 'Tenon playground')} <small>{clip(client?.serverInfo?.version)}</small>
        </h1>
        <p>
          <output class={`status ${status}`} aria-label="Connection">
            {statusWords[status]}
          </output>
          <span>{route?.label}</span>
        </p>
      </div>
      <div class="settings">
        {workbench.link.takesToken && <TokenField connector={connector} isRefused={failure?.isUnauthorized === true} />}
        <select
          aria-label="Revision"
          value={revision ?? ''}
          onChange={({ currentTarget }) =>
            connector.connect({ revision: allRevisions.find((each) => each === currentTarget.value) })
          }
        >
          <option value="">{automatic}</option>
          {allRevisions.map((each) => (
            <option key={each}>{each}</option>
          ))}
        </select>
      </div>
      <button type="button" class="quiet" aria-label="Reconnect" title="Reconnect" onClick={() => connector.connect()}>
        <Icon name="reconnect" />
      </button>
      <button type="button" class="quiet" aria-label="Switch theme" title="Switch theme" onClick={switchTheme}>
        <Icon name="theme" />
      </button>
    </header>
  );
}
