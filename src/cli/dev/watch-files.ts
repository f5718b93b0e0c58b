import { existsSync, type Stats } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import { messageOf } from '../../protocol/errors.js';
import { warn } from '../../terminal/output.js';
import { UsageError } from '../usage-error.js';

/** A server that writes its data or its log beside its code must not restart itself. */
const source = /\.([cm]?[jt]sx?|py|go|rs|rb|php|java|kt|cs|swift)$/;
const skipped = /^(\..+|node_modules|__pycache__|venv|target)$/;
/** An editor or a compiler writes several times for one change. */
const quietMs = 150;

/** @param paths What to watch, whole. By default, the source files in the working folder. */
export async function watchFiles(
  paths: readonly string[] | undefined,
  onChange: (file: string) => void,
): Promise<{ close(): Promise<void> }> {
  const missing = paths?.find((path) => !existsSync(path));
  if (missing !== undefined) throw new UsageError(`--watch-path ${missing} does not exist.`);
  const roots = (paths ?? ['.']).map((path) => resolve(path));
  const isWithin = (root: string, path: string): boolean =>
    relative(root, path)
      .split(sep)
      .every((part) => !skipped.test(part));
  const ignored = (path: string, stats?: Stats): boolean =>
    (!paths && stats?.isFile() === true && !source.test(path)) ||
    !roots.some((root) => isWithin(root, path) || root.startsWith(join(path, sep)));

  let settling: ReturnType<typeof setTimeout> | undefined;
  let isClosed = false;
  /** Whether a folder has come or gone. Watching afresh reads the whole tree, so a plain save is spared that. */
  let isStale = false;
  let watching = start();

  async function start(): Promise<FSWatcher> {
    isStale = false;
    // A root other than the working folder is watched from its parent, to notice when it is created again.
    const places = roots.map((root) => (root === process.cwd() ? root : dirname(root)));
    const watcher = watch(places, { ignoreInitial: true, ignored });
    watcher.on('all', (event, path) => {
      const isFolder = event === 'addDir' || event === 'unlinkDir';
      isStale ||= isFolder;
      if (isFolder) return;
      clearTimeout(settling);
      settling = setTimeout(settled, quietMs, relative('.', path));
    });
    watcher.on('error', (error) => warn(`A file cannot be watched: ${messageOf(error)}`));
    await new Promise<void>((ready) => watcher.once('ready', ready));
    onReplacedFolder(watcher, () => {
      isStale = true;
    });
    return watcher;
  }

  /** Watches afresh, since a build may have replaced a folder, which a watcher does not follow. */
  async function settled(file: string): Promise<void> {
    if (isClosed) return;
    if (isStale) watching = watching.then((watcher) => watcher.close()).then(start);
    await watching;
    if (!isClosed) onChange(file);
  }

  await watching;
  return {
    async close() {
      isClosed = true;
      clearTimeout(settling);
      await (await watching).close();
    },
  };
}

/** A folder that is deleted and made again at once shows only in the system's events, for it or for its parent. */
function onReplacedFolder(watcher: FSWatcher, callback: () => void): void {
  const folders = watcher.getWatched();
  watcher.on('raw', (event, name, details) => {
    if (event !== 'rename') return;
    const { watchedPath } = details as { watchedPath: string };
    const isItself = name === basename(watchedPath) && watchedPath in folders;
    if (isItself || join(watchedPath, name ?? '') in folders) callback();
  });
}
