import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { parseEnv } from 'node:util';
import type { Node } from 'jsonc-parser';
import { allRevisions, type Revision } from '../../generated/revisions.js';
import { quote } from '../protocol/json.js';
import { parseUrl } from '../protocol/support/url.js';
import { isHeaderName, isHeaderValue } from '../protocol/wire/header-syntax.js';
import { type ConfigDocument, type Member, membersOf } from './document.js';
import type { ConfigError } from './errors.js';
import { fieldNamed } from './fields.js';
import { readText, withoutMark } from './files.js';
import { expand, type Variables } from './variables.js';

/** What `spawnServer` takes. */
export interface LocalServer {
  readonly type: 'stdio';
  readonly command: string;
  readonly args: readonly string[];
  /** The entry's `env` over its `envFile`. `undefined` withholds a variable. */
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly cwd: string;
}

/** An HTTP server. The entry's transport type is not kept, since `connect` detects it. */
export interface RemoteServer {
  readonly type: 'http';
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
}

/** How an entry's server is reached, with its variables filled in. */
export type ServerDescription = LocalServer | RemoteServer;

const mostWarnings = 10;
const urlFields = ['url', 'serverUrl', 'httpUrl'];
const localFields = ['args', 'env', 'envFile', 'cwd'];
const localType = /^(stdio|local)$/i;
const remoteType = /^(http|sse|remote|streamable[-_]?http)$/i;

/**
 * Reads one server's entry.
 * @internal The package's declarations must not lead to the JSONC parser, which users do not install.
 */
export class EntryReader {
  /** What `describe` has not acted on. */
  readonly warnings: ConfigError[] = [];
  readonly #document: ConfigDocument;
  readonly #entry: Member;
  readonly #variables: Variables;
  readonly #fields = new Map<string, Node>();
  /** The entry's fields under the names that the file uses, where `#fields` has the canonical names. */
  readonly #written: Map<string, Node>;

  constructor(document: ConfigDocument, entry: Member, variables: Variables) {
    this.#document = document;
    this.#entry = entry;
    this.#variables = variables;
    this.#written = new Map([...this.#members(entry.value, 'the entry')].filter(([, { type }]) => type !== 'null'));
    for (const [name, node] of this.#written) {
      const field = fieldNamed(name);
      if (field && (field === name || !this.#fields.has(field))) this.#fields.set(field, node);
    }
  }

  isDisabled(): boolean {
    return this.#flag('disabled') === true || this.#flag('enabled') === false;
  }

  protocolVersion(): Revision | undefined {
    const node = this.#fields.get('protocolVersion');
    const revision = allRevisions.find((each) => each === node?.value);
    if (node && !revision)
      this.#warn(node, `"protocolVersion" is not acted on, as it is none of ${allRevisions.join(', ')}`);
    return revision;
  }

  async describe(): Promise<ServerDescription> {
    const [field, rival] = this.#candidates();
    if (!field) return this.#fail(this.#entry.key, 'it needs a "command" or a "url"');
    if (rival) return this.#fail(this.#field(rival), `it has both "${field}" and "${rival}"; keep one`);
    const used = [
      field,
      'type',
      'disabled',
      'enabled',
      'protocolVersion',
      ...(field === 'command' ? localFields : ['headers']),
    ];
    const nodes = new Set(used.map((name) => this.#fields.get(name)));
    for (const [name, node] of this.#written) {
      const isEmpty = node.children?.length === 0;
      if (!nodes.has(node) && !isEmpty && name !== 'description') this.#warn(node, `${quote(name)} is not acted on`);
    }
    return field === 'command' ? this.#local() : this.#remote(field);
  }

  /** The fields that say where the server is, narrowed by its `type`. */
  #candidates(): string[] {
    const present = ['command', ...urlFields].filter((name) => this.#fields.has(name));
    const type = this.#fields.get('type');
    if (!type) return present;
    const isLocal = localType.test(type.value);
    if (!isLocal && !remoteType.test(type.value)) this.#fail(type, 'type must be "stdio", "http" or "sse"');
    const fitting = present.filter((name) => (name === 'command') === isLocal);
    return fitting.length > 0 ? fitting : this.#fail(type, `this type needs a "${isLocal ? 'command' : 'url'}"`);
  }

  async #local(): Promise<LocalServer> {
    const { workspaceFolder } = this.#variables;
    const written = [...this.#members(this.#fields.get('env'), 'env')].map(([name, node]) => {
      if (!/^[^=\0]+$/.test(name)) this.#fail(node, 'a name in env is empty or holds "="');
      return [name, node.type === 'null' ? undefined : this.#text(node, `env ${quote(name)}`)] as const;
    });
    const env = { ...(await this.#envFile()), ...Object.fromEntries(written) };

    const list = this.#fields.get('args');
    if (list && list.type !== 'array') this.#fail(list, 'args must be an array');
    const args = (list?.children ?? []).map((node, index) => this.#text(node, `args[${index}]`, env));
    const command = this.#path('command') || this.#fail(this.#field('command'), 'command is empty');
    return { type: 'stdio', command, args, env, cwd: resolve(workspaceFolder, this.#path('cwd')) };
  }

  async #envFile(): Promise<LocalServer['env']> {
    const path = this.#path('envFile');
    if (!path) return {};
    try {
      return parseEnv(
        withoutMark(await readText(resolve(this.#variables.workspaceFolder, path))),
      ) as LocalServer['env'];
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      return this.#fail(this.#field('envFile'), `envFile cannot be read: ${code ?? message}`);
    }
  }

  #remote(field: string): RemoteServer {
    const node = this.#field(field);
    const text = this.#text(node, field);
    const url = parseUrl(text);
    if (!url || !/^https?:$/.test(url.protocol)) return this.#fail(node, `${field} must be an http: or https: URL`);
    // `fetch` would also refuse credentials in a URL or a malformed header, but its error would quote the secret.
    if (url.username || url.password)
      this.#fail(node, `${field} holds credentials; put them in an Authorization header`);
    const headers = [...this.#members(this.#fields.get('headers'), 'headers')].map(([name, value]) => {
      if (!isHeaderName(name)) this.#fail(value, 'a name in headers is not a valid header name');
      const label = `header ${quote(name)}`;
      const line = this.#text(value, label).trim();
      if (!isHeaderValue(line)) this.#fail(value, `${label} holds a character that HTTP does not allow`);
      return [name, line] as const;
    });
    return { type: 'http', url: url.href, headers: Object.fromEntries(headers) };
  }

  #field(name: string): Node {
    return this.#fields.get(name) ?? this.#entry.key;
  }

  #flag(name: string): boolean | undefined {
    const node = this.#fields.get(name);
    return node && node.type !== 'boolean' ? this.#fail(node, `${name} must be true or false`) : node?.value;
  }

  /** Empty if the field is absent. */
  #path(name: string): string {
    const node = this.#fields.get(name);
    if (!node) return '';
    if (node.type !== 'string') this.#fail(node, `${name} must be a string`);
    return this.#text(node, name)
      .trim()
      .replace(/^~(?=$|[\\/])/, () => homedir());
  }

  /** A number or a boolean counts as the text that it is written with, so `1.10` keeps its zero. */
  #text(node: Node, label: string, leftToServer?: object): string {
    const { type, offset, length } = node;
    if (type === 'number' || type === 'boolean') return this.#document.text.slice(offset, offset + length);
    const fail = (problem: string): never => this.#fail(node, `${label} ${problem}`);
    if (type !== 'string') fail('must be a string');
    const warn = (problem: string): void => this.#warn(node, `${label} ${problem}`);
    const text = expand(node.value, this.#variables, { fail, warn }, leftToServer);
    return text.includes('\0') ? fail('holds a NUL character') : text;
  }

  #members(node: Node | undefined, label: string): Map<string, Node> {
    if (node && node.type !== 'object') this.#fail(node, `${label} must be an object`);
    const members = new Map<string, Node>();
    for (const { name, key, value } of membersOf(node)) {
      if (members.has(name)) this.#fail(key, `${label} has ${quote(name)} twice`);
      members.set(name, value);
    }
    return members;
  }

  #warn(node: Node, problem: string): void {
    if (this.warnings.length < mostWarnings)
      this.warnings.push(this.#document.errorAt(node.offset, problem, this.#entry.name));
  }

  #fail(node: Node, problem: string): never {
    throw this.#document.errorAt(node.offset, problem, this.#entry.name);
  }
}
