import { readdirSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute, join, relative, sep } from 'node:path';
import { messageOf } from '../../protocol/errors.js';
import type { SkillLimits } from './format.js';

interface Place {
  readonly name: string;
  /** The path as the author knows it, for errors. */
  readonly shown: string;
  /** The path with no link in it. */
  readonly real: string;
}

export interface File extends Place {
  readonly size: number;
}

export interface Folder extends Place {
  readonly files: File[];
  readonly folders: Folder[];
}

/** Runs `step`, so that its failure names the file. */
export function about<Value>(path: string, step: () => Value): Value {
  try {
    return step();
  } catch (cause) {
    throw new TypeError(`skills: ${path}: ${messageOf(cause)}`, { cause });
  }
}

/** Whether a name starts with a dot. That includes `..`, so it also catches paths that leave the directory. */
const isHidden = (name: string): boolean => name.startsWith('.');

/** Kubernetes mounts a ConfigMap as links into a folder with a name like `..2027_01_31_09_30_00.123456789`. */
const isVolumeData = (name: string): boolean => /^\.\.\d{4}(_\d\d){5}\.\d+$/.test(name);

/** The tree under `directory`, sorted, without hidden entries. A link is followed only to something else in that tree. */
export function walk(directory: string, name: string, limits: SkillLimits): Folder {
  const root = about(directory, () => realpathSync(directory));
  let entries = 0;

  function locate(parent: Place, name: string): Place {
    if (++entries > limits.entries) throw new RangeError(`there are over ${limits.entries} entries (limits.entries)`);
    const real = realpathSync(join(parent.real, name));
    const inside = relative(root, real);
    if (isAbsolute(inside) || inside.split(sep).some((part) => isHidden(part) && !isVolumeData(part))) {
      throw new TypeError('it is a link out of the directory, or to something hidden. Copy its target here instead');
    }
    return { name, shown: join(parent.shown, name), real };
  }

  function read(place: Place, above: readonly string[]): Folder {
    const names = about(place.shown, () => {
      if (above.includes(place.real)) throw new TypeError('it is a link to a folder that holds it');
      if (above.length > limits.depth) throw new RangeError(`it is over ${limits.depth} folders deep (limits.depth)`);
      return readdirSync(place.real).filter((each) => !isHidden(each));
    });
    const folder: Folder = { ...place, files: [], folders: [] };
    for (const each of names.sort()) {
      const child = about(join(place.shown, each), () => locate(place, each));
      const stats = about(child.shown, () => statSync(child.real));
      if (stats.isDirectory()) folder.folders.push(read(child, [...above, place.real]));
      else if (stats.isFile()) folder.files.push({ ...child, size: stats.size });
      else throw new TypeError(`skills: ${child.shown}: it is neither a file nor a folder`);
    }
    return folder;
  }

  return read({ name, shown: directory, real: root }, []);
}
