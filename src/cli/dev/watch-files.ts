import { existsSync } from 'node:fs';
import { relative, resolve, sep } from 'node:path';
import { watch } from 'chokidar';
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
  const watcher = watch(roots, {
    ignoreInitial: true,
    ignored: (path, stats) =>
      (!paths && stats?.isFile() === true && !source.test(path)) ||
      // A root's parent folders are watched too, to notice when a deleted root is created again.
      !roots.some((root) => isWithin(root, path) || root.startsWith(path + sep)),
  });

  let settling: ReturnType<typeof setTimeout> | undefined;
  watcher.on('all', (event, path) => {
    if (event === 'addDir' || event === 'unlinkDir') return;
    clearTimeout(settling);
    settling = setTimeout(onChange, quietMs, relative('.', path));
  });
  watcher.on('error', (error) => warn(`A file cannot be watched: ${messageOf(error)}`));
  await new Promise<void>((ready) => watcher.once('ready', ready));
  return {
    close() {
      clearTimeout(settling);
      return watcher.close();
    },
  };
}
