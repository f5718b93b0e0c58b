import type { VNode } from 'preact';

interface Props {
  label: string;
  fileName: string;
  content(): BlobPart;
}

/** How long the blob URL stays valid, so that the browser can finish the download. */
const keptMs = 60_000;

export function SaveButton({ label, fileName, content }: Props): VNode {
  const save = (): void => {
    // With its real MIME type, a server's HTML or SVG could be opened as a page of this origin.
    const href = URL.createObjectURL(new Blob([content()], { type: 'application/octet-stream' }));
    Object.assign(document.createElement('a'), { href, download: fileName }).click();
    setTimeout(() => URL.revokeObjectURL(href), keptMs);
  };
  return (
    <button type="button" class="small" onClick={save}>
      {label}
    </button>
  );
}
