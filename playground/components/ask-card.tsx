import type { VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { JsonRecord } from '../../src/protocol/json.js';
import type { Issue } from '../../src/protocol.js';
import type { Ask, Reply } from '../model/asks.js';
import { compact } from '../model/exact-json.js';
import { issuesIn } from '../model/form/answer-issues.js';
import { clip } from '../model/format.js';
import { SchemaForm } from './form/schema-form.js';
import { Json, LongText } from './long-text.js';

/** How long a card ignores its buttons after it appears or moves. This is the usual time limit of a double-click. */
const unseenMs = 500;

/** When a card goes and takes the focus with it, the next card gets it, or else the page's main part. */
function keepFocus(): void {
  if (document.activeElement !== document.body) return;
  (document.querySelector<HTMLElement>('.ask') ?? document.querySelector('main'))?.focus({ preventScroll: true });
}

/** @param asks All open questions. When they change, cards move, so a click may have been aimed at another card. */
export function AskCard({ ask, asks }: { ask: Ask; asks: readonly Ask[] }): VNode {
  const card = useRef<HTMLElement>(null);
  const [seenAmong, setSeenAmong] = useState<readonly Ask[]>();
  const [issues, setIssues] = useState<readonly Issue[]>([]);
  const isSeen = seenAmong === asks;
  useEffect(() => {
    const timer = setTimeout(setSeenAmong, unseenMs, asks);
    return () => clearTimeout(timer);
  }, [asks]);
  // The card takes the focus rather than a field, so that a key meant for something else cannot answer.
  useEffect(() => {
    const frame = requestAnimationFrame(() => card.current?.contains(document.activeElement) || card.current?.focus());
    return () => {
      cancelAnimationFrame(frame);
      requestAnimationFrame(keepFocus);
    };
  }, []);

  const { heading, message, url, request, schema, draft } = ask;
  const isOpenable = url === undefined || /^https?:\/\//i.test(url);
  const refuse = (action: Exclude<Reply['action'], 'accept'>) => () => isSeen && ask.reply({ action });
  const accept = (value: JsonRecord): void => {
    if (!isSeen || !isOpenable) return;
    const answer = ask.answerOf(value);
    // The JSON view skips the question's schema, so that a server's refusal can be tested. The answer must still be
    // valid in the protocol.
    const misses = draft.view === 'Form' ? issuesIn(value, schema) : [];
    const found = misses.length > 0 ? misses : ask.faultsOf(answer);
    setIssues(found);
    if (found.length > 0) return;
    if (url !== undefined) open(url, '_blank', 'noopener,noreferrer');
    ask.reply({ action: 'accept', answer });
  };
  const remarks = (value: JsonRecord): VNode => (
    <>
      {ask.showsAnswer && (
        <figure>
          <figcaption>The server gets</figcaption>
          <LongText text={compact(ask.answerOf(value))} />
        </figure>
      )}
      {issues.length > 0 && (
        <p class="prose problem" role="alert">
          {clip(issues.map(({ path, message }) => `${path} ${message}`.trim()).join('\n'))}
        </p>
      )}
    </>
  );

  return (
    <section
      ref={card}
      class="card ask"
      aria-label={heading}
      tabIndex={-1}
      // The second click of a double-click, however slow, was aimed at whatever was here before this card.
      onClickCapture={(event) => {
        if (event.detail < 2 || !(event.target as Element).matches('.actions > button')) return;
        event.preventDefault();
        event.stopPropagation();
      }}
    >
      <h3>{heading}</h3>
      {ask.owner === undefined && <p class="muted">It has not said which call this is for.</p>}
      <LongText prose="prose" text={message} />
      {url !== undefined && <LongText text={url} />}
      {!isOpenable && <p class="problem">Only http: and https: addresses are opened.</p>}
      {request && <Json value={request} />}
      <SchemaForm
        schema={schema}
        draft={draft}
        remarks={remarks}
        onSubmit={accept}
        onChange={() => {
          setSeenAmong(asks);
          setIssues([]);
        }}
      >
        <button type="submit" class="primary" aria-disabled={!isSeen || !isOpenable}>
          {url === undefined ? 'Accept' : 'Open'}
        </button>
        <button type="button" aria-disabled={!isSeen} onClick={refuse('decline')}>
          Decline
        </button>
        <button type="button" aria-disabled={!isSeen} onClick={refuse('cancel')}>
          Dismiss
        </button>
      </SchemaForm>
    </section>
  );
}
