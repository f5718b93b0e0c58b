import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { ContentBlock } from '../../../src/protocol.js';
import { readBlob } from '../../model/blob.js';
import { clip, size } from '../../model/format.js';
import { LongText } from '../long-text.js';
import { SaveButton } from '../save-button.js';

/** One piece of content. Links and markup are shown, never followed or rendered. */
export function Block({ block, role }: { block: ContentBlock; role?: string }): VNode {
  const [labels, body] = partsOf(block);
  return (
    <figure>
      <figcaption>{clip([role, ...labels].filter(Boolean).join(' · '))}</figcaption>
      {body}
    </figure>
  );
}

function partsOf(block: ContentBlock): [labels: (string | undefined)[], body: VNode] {
  if (block.type === 'text') return [['text'], <LongText text={block.text} />];
  if (block.type === 'resource_link') return [['link', block.name, block.mimeType], <LongText text={block.uri} />];
  if (block.type !== 'resource') return otherParts(block);
  const { resource } = block;
  const { uri, mimeType } = resource;
  const body =
    'text' in resource ? (
      <LongText text={resource.text} />
    ) : (
      <Binary data={resource.blob} mimeType={mimeType} uri={uri} />
    );
  return [[uri, mimeType], body];
}

/** Draws an image or audio. A content type from a newer protocol schema is drawn as media or as JSON. */
function otherParts(block: { type: string; data?: unknown; mimeType?: unknown }): [labels: string[], body: VNode] {
  const { type, data, mimeType } = block;
  if (typeof data === 'string' && typeof mimeType === 'string')
    return [[mimeType], <Binary data={data} mimeType={mimeType} />];
  return [[type], <LongText text={JSON.stringify(block, null, 2)} />];
}

function Binary({ data, mimeType = '', uri }: { data: string; mimeType: string | undefined; uri?: string }): VNode {
  const blob = useMemo(() => readBlob(data, mimeType, uri), [data, mimeType, uri]);
  if (!blob) return <p class="problem">The data is not Base64.</p>;
  const { bytes, text, fileName } = blob;
  const [type, kind] = /^(image|audio)\/[\w.+-]+/.exec(mimeType.toLowerCase()) ?? [];
  const source = `data:${type};base64,${data}`;
  return (
    <>
      {kind === 'image' && <img src={source} alt={`The server's ${type}`} />}
      {/* biome-ignore lint/a11y/useMediaCaption: the protocol carries no captions */}
      {kind === 'audio' && <audio controls src={source} />}
      {!kind && text !== undefined && <LongText text={text} fileName={fileName} />}
      <div class="actions">
        <SaveButton label="Save" fileName={fileName} content={() => bytes} />
        <span class="muted">
          {size(bytes.length)} {!kind && text === undefined && 'of binary data'}
        </span>
      </div>
    </>
  );
}
