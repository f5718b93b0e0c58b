import { checkMcpUiResourceMeta } from '../../../generated/apps/checks/rest.js';
import type { McpUiResourceMeta } from '../../../generated/apps/types.js';
import { messageOf } from '../../protocol/errors.js';
import { jsonCopy, quote } from '../../protocol/json.js';
import type { Awaitable } from '../../protocol/support/awaitable.js';
import { checkSpelling } from '../../protocol/support/spelling.js';
import type { Context } from '../../server/api/context.js';
import type { ResourceDefinition } from '../../server/api/definitions.js';
import type { Server } from '../../server/api/server.js';
import { assertValid } from '../../server/pipeline/outcome.js';
import { viewType } from './host.js';

/** The address of a view. */
export type ViewUri = `ui://${string}`;

/** A page that a host shows in a sandboxed frame. */
export interface View
  extends Pick<
    ResourceDefinition,
    'title' | 'description' | 'icons' | 'annotations' | '_meta' | 'cache' | 'scopes' | 'tags'
  > {
  /** Default: its URI. */
  name?: string;
  /** The whole document, or a function that gives it for each read. */
  html: string | ((ctx: Context) => Awaitable<string>);
  /** What it asks of the host, sent as `_meta.ui`. */
  ui?: McpUiResourceMeta;
  mimeType?: typeof viewType;
}

/** Checks a view now, and gives the function that defines it on a server. */
export function prepareView(uri: string, view: View): (server: Server) => void {
  checkSpelling('apps', view, 'html ui');
  try {
    const { html, ui, name = uri, mimeType = viewType, ...fields } = view;
    if (!/^ui:\/\/[^\s{}]+$/.test(uri))
      throw new TypeError('its URI starts with "ui://", and has no space or variable');
    if (mimeType !== viewType) throw new TypeError(`mimeType: it can only be ${viewType}`);
    if (typeof html !== 'function') assertDocument(html);
    const astray = ['csp', 'permissions', 'domain', 'prefersBorder'].find((field) => field in fields);
    if (astray) throw new TypeError(`"${astray}" belongs in "ui"`);
    if (fields._meta && 'ui' in fields._meta) throw new TypeError('give _meta.ui as "ui"');
    if (ui !== undefined) assertValid(checkMcpUiResourceMeta, ui, 'ui');

    // Hosts read `_meta.ui` from the resource's contents, and some from `resources/list` first, so both have it.
    const meta = (ui || fields._meta) && { _meta: jsonCopy({ ...fields._meta, ui }) };
    return (server) => {
      server.resource(uri, { ...fields, name, mimeType, ...meta }, async (_, ctx) => {
        const text = typeof html === 'function' ? await html(ctx) : html;
        assertDocument(text);
        return [{ uri, mimeType, text: text.replace(/^\uFEFF/, ''), ...meta }];
      });
    };
  } catch (cause) {
    throw new TypeError(`View ${quote(uri)}: ${messageOf(cause)}`, { cause });
  }
}

function assertDocument(html: unknown): void {
  if (typeof html === 'string' && /<!doctype\s+html|<html[\s>]/i.test(html)) return;
  throw new TypeError('html: expected the text of a whole document, from <!doctype html> on');
}
