import type { RefObject } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

/** A list that is scrolled to within this many pixels of its end keeps scrolling as items are added. */
const nearEnd = 40;

interface Following<Scroller> {
  readonly ref: RefObject<Scroller | null>;
  readonly isFollowing: boolean;
  onScroll(): void;
}

/** Keeps a scrolling element at its end after each drawing, unless the person has scrolled up. */
export function useFollowEnd<Scroller extends HTMLElement>(): Following<Scroller> {
  const ref = useRef<Scroller>(null);
  const { current: state } = useRef({ isFollowing: true, top: 0 });
  const onScroll = (): void => {
    const { scrollHeight = 0, scrollTop = 0, clientHeight = 0 } = ref.current ?? {};
    // The event for our own scrolling may arrive after the list has grown again, so only scrolling up stops following.
    state.isFollowing =
      scrollHeight - scrollTop - clientHeight < nearEnd || (state.isFollowing && scrollTop >= state.top);
  };
  useLayoutEffect(() => {
    if (!ref.current || !state.isFollowing) return;
    ref.current.scrollTop = ref.current.scrollHeight;
    state.top = ref.current.scrollTop;
  });
  return { ref, isFollowing: state.isFollowing, onScroll };
}
