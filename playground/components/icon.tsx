import type { VNode } from 'preact';

const paths = {
  logo: 'M2 3h6v3h3v4H8v3H2zM11 3h3v10h-3',
  reconnect: 'M13.5 8a5.5 5.5 0 1 1-1.8-4.1M12.2 1.3v3h-3',
  theme: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2v12M8 5h3M8 8h4M8 11h3',
  sent: 'M3 8h10M9 4l4 4-4 4',
  received: 'M13 8H3M7 4L3 8l4 4',
  remove: 'M4 4l8 8M12 4l-8 8',
};

/** An icon that is hidden from screen readers. The element around it must have the label. */
export function Icon({ name }: { name: keyof typeof paths }): VNode {
  return (
    <svg class={`icon ${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={paths[name]} />
    </svg>
  );
}
