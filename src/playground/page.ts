import { lazy } from '../loading/lazy.js';
import type { Exchange } from '../transports/http/exchange.js';
import { loadAssets } from './assets.js';

/** What the page talks to: the MCP endpoint at its own address, or the relay of `tenon dev`. */
type PageMode = 'mounted' | 'relayed';

const assets = lazy(loadAssets);

/** The page is one document, so it needs no route but the one that it is served on. */
export async function servePage(exchange: Exchange, mode: PageMode): Promise<void> {
  const { script, style } = await assets();
  const policy = [
    "default-src 'none'",
    `script-src '${script.hash}'`,
    `style-src '${style.hash}'`,
    'img-src data:',
    'media-src data:',
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ];
  const headers = {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': policy.join('; '),
    'cross-origin-opener-policy': 'same-origin',
    'referrer-policy': 'same-origin',
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
  };
  const html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Tenon playground</title>
<link rel="icon" href="data:,">
<style>${style.text}</style>
</head>
<body data-mode="${mode}">
<noscript>The playground needs JavaScript.</noscript>
<script type="module">${script.text}</script>
</body>
</html>`;
  exchange.respond(200, headers, html);
}
