import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Connector } from '../model/connection/connector.js';

export function TokenField({ connector, isRefused }: { connector: Connector; isRefused: boolean }): VNode {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    // The focus is not taken from another field, where the person may be typing.
    if (isRefused && !document.activeElement?.matches('input, textarea')) input.current?.focus();
  }, [isRefused]);

  // Connecting shifts the layout, so if a click took the focus away, it waits until that click has ended.
  const leave = (): void => {
    const apply = (): void => void setTimeout(() => connector.applyToken());
    if (document.querySelector(':active')) addEventListener('pointerup', apply, { once: true });
    else apply();
  };
  return (
    <input
      ref={input}
      type="password"
      aria-label="Bearer token"
      aria-invalid={isRefused}
      placeholder="Bearer token"
      autocomplete="off"
      onInput={({ currentTarget }) =>
        connector.preferences.patch({ token: currentTarget.value.trim().replace(/^Bearer\s+/i, '') || undefined })
      }
      onKeyDown={({ key }) => key === 'Enter' && connector.connect()}
      onBlur={leave}
    />
  );
}
