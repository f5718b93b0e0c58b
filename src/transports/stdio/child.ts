import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import spawn from 'cross-spawn';
import type { ChildConnection, TransportListener } from '../../client/connecting/carrier.js';
import { ClientError, tooLarge } from '../../client/errors.js';
import { quote } from '../../protocol/json.js';
import { LineReader } from './line-reader.js';
import { LineWriter } from './line-writer.js';
import { ProcessTree } from './process-tree.js';
import type { SpawnServerOptions } from './spawn-server.js';

/** What a program needs to find its tools, its folders and the certificates that this machine trusts. No secrets. */
const inherited = new Set(
  [
    'PATH HOME USER LOGNAME SHELL TERM LANG LC_ALL TZ TMPDIR TEMP TMP',
    'NODE_EXTRA_CA_CERTS NODE_USE_SYSTEM_CA SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE',
    'DENO_CERT DENO_TLS_CA_STORE UV_NATIVE_TLS',
    'PATHEXT APPDATA LOCALAPPDATA HOMEDRIVE HOMEPATH USERNAME USERPROFILE SYSTEMDRIVE SYSTEMROOT WINDIR COMSPEC',
    'PROGRAMDATA ALLUSERSPROFILE PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 PROCESSOR_ARCHITECTURE',
    'COMMONPROGRAMFILES COMMONPROGRAMFILES(X86) COMMONPROGRAMW6432',
  ].flatMap((line) => line.split(' ')),
);

/** How much of the end of the child's output goes into an error. */
const outputKept = 2_000;
const openingBrace = 0x7b;
/** How long to wait for both the exit and the end of output, once one has come. A grandchild can keep pipes open. */
const settleMs = 200;

export async function startChild(
  { command, args = [], env, cwd, onStderr }: SpawnServerOptions,
  listener: TransportListener,
): Promise<ChildConnection> {
  const { messageBytes } = listener;
  const options = { cwd, env: environmentWith(env), detached: ProcessTree.needsOwnGroup, windowsHide: true };
  const unstarted = (cause: Error): ClientError => {
    const where = cwd ? ` in ${quote(cwd)}` : '';
    const reason = whyUnstarted(cause, command, cwd);
    return new ClientError('closed', `The server ${quote(command)} could not be started${where}: ${reason}`, { cause });
  };
  let child: ChildProcessWithoutNullStreams;
  try {
    child = spawn(command, args, options) as ChildProcessWithoutNullStreams;
  } catch (cause) {
    throw unstarted(cause as Error);
  }
  // With no file descriptor to spare, Node makes no pipes and gives the reason a moment later.
  if (!child.stdin) throw unstarted((await once(child, 'error'))[0]);
  const tree = new ProcessTree(child);
  const writer = new LineWriter(child.stdin);
  let stderr = '';
  /** Its stdout until its first message. Some programs say there why they cannot start. */
  let banner: string | undefined = '';
  const reader = new LineReader(messageBytes, {
    onLine(line) {
      if (line[0] === openingBrace) banner = undefined;
      listener.onMessage(line);
    },
    // Which request the line answered cannot be known, so all of them fail.
    onOversize: () => listener.onClose(tooLarge(messageBytes)),
  });

  const lastWords = (): string => stderr.trim() || (banner ?? '').trim();
  const describe = (event: string): string =>
    `The server ${quote(command)} ${event}${lastWords() && `: ${JSON.stringify(lastWords())}`}`;
  let settling: ReturnType<typeof setTimeout> | undefined;
  const died = (): void => {
    clearTimeout(settling);
    reader.endLine();
    const { exitCode, signalCode } = child;
    const how = signalCode
      ? `was ended by ${signalCode}`
      : exitCode === null
        ? 'closed its output'
        : `exited with code ${exitCode}`;
    listener.onClose(new ClientError('closed', describe(how)));
  };
  const dying = (): void => {
    settling ??= setTimeout(died, settleMs);
  };

  child.stdout
    .on('data', (chunk) => {
      if (banner !== undefined) banner = endOf(banner + chunk);
      reader.push(chunk);
    })
    .on('end', dying)
    .on('error', dying);
  child.stdin.on('error', dying);
  child.stderr.setEncoding('utf8').on('error', () => {});
  child.stderr.on('data', (text: string) => {
    stderr = endOf(stderr + text);
    // A callback that fails, now or later, must not take the program down from inside a stream's event.
    if (onStderr) (async () => onStderr(text))().catch(() => {});
  });
  child.on('exit', dying).on('close', died);
  child.on('error', (cause) => listener.onClose(unstarted(cause)));

  return {
    child: { lastWords: () => lastWords() && describe('last wrote') },
    send(text) {
      if (child.stdin.writableLength > 2 * messageBytes) throw new Error('the server has stopped reading its input');
      writer.write(text);
    },
    async close() {
      writer.flush();
      child.stdin.end();
      await tree.end();
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
    },
  };
}

/** The mark keeps a line that has lost its start from being read as a whole one. */
function endOf(output: string): string {
  return output.length > outputKept ? `…${output.slice(1 - outputKept)}` : output;
}

/** On Windows a variable replaces one whose name differs only in case, since Node would pass just one of them. */
function environmentWith(given: SpawnServerOptions['env']): NodeJS.ProcessEnv {
  const safe = Object.entries(process.env).filter(([name]) => inherited.has(name.toUpperCase()));
  const variables = [...safe, ...Object.entries(given ?? {})];
  if (process.platform !== 'win32') return Object.fromEntries(variables);
  return Object.fromEntries(new Map(variables.map((variable) => [variable[0].toUpperCase(), variable])).values());
}

/** The system reports a missing folder, or a script's missing interpreter, as a missing command. */
function whyUnstarted({ code, message }: NodeJS.ErrnoException, command: string, cwd: string | undefined): string {
  try {
    if (cwd && !statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) return 'there is no such folder';
    const isScript = code === 'ENOENT' && command.includes('/') && existsSync(resolve(cwd ?? '', command));
    return isScript ? 'the interpreter that it names was not found' : message;
  } catch {
    // A program may be allowed to start a child, but not to read its folder.
    return message;
  }
}
