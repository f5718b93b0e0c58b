import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Connection } from '../model/connection/connector.js';
import type { Workbench } from '../model/workbench.js';
import { LongText } from './long-text.js';

interface Props {
  failure: NonNullable<Connection['failure']>;
  workbench: Workbench;
}

const tokenAdvice = {
  page: 'The server needs a valid bearer token. Enter one in the marked field at the top of the page.',
  command: 'The server refuses the credentials. Start tenon dev again with --sign-in, or with another --header.',
};

/** Why there is no connection. */
export function FailureCard({ failure, workbench: { link, connector } }: Props): VNode {
  const card = useRef<HTMLElement>(null);
  useEffect(() => {
    card.current?.closest('main')?.scrollTo({ top: 0 });
    // Scrolls to the end of the server's output, which usually says why it exited.
    const output = card.current?.querySelector('pre');
    output?.scrollTo({ top: output.scrollHeight });
  }, [failure]);
  return (
    <section ref={card} class="card fault" role="alert">
      <h3>{failure.wasConnected ? 'The connection has ended' : 'Could not connect'}</h3>
      {failure.isUnauthorized && <p class="prose">{tokenAdvice[link.takesToken ? 'page' : 'command']}</p>}
      <LongText prose="prose" text={failure.message} />
      {failure.output && <LongText text={failure.output} />}
      <div class="actions">
        <button type="button" onClick={() => connector.connect()}>
          Try again
        </button>
      </div>
    </section>
  );
}
