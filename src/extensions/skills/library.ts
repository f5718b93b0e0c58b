import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { lookup } from 'mrmime';
import type { Skill, SkillFrontmatter, SkillResource } from '../../../generated/skills/types.js';
import type { Resource } from '../../../generated/types.js';
import { readTextFileSync } from '../../files/text-file.js';
import { deepFreeze, quote } from '../../protocol/json.js';
import { isPlain, mainFile, type SkillLimits } from './format.js';
import { splitSkillFile } from './front-matter.js';
import { about, type File, type Folder, walk } from './walk.js';

interface ServedFile {
  readonly resource: Resource;
  readonly body: string | Uint8Array;
  readonly listed: SkillResource;
}

/** A folder in which every skill is valid. It has `main` if it is one itself. */
interface CheckedFolder extends Folder {
  readonly folders: CheckedFolder[];
  readonly main?: MainFile;
}

/** A directory's skills, read once. So a digest always fits what is served, and no request reaches the disk. */
export class Library {
  /** By the URI of their SKILL.md. */
  readonly skills = new Map<string, Skill>();
  /** The children of each folder, by its URI. */
  readonly folders = new Map<string, Resource[]>();
  readonly files: ServedFile[] = [];
  readonly #limits: SkillLimits;
  #bytes = 0;

  constructor(directory: string, limits: SkillLimits, onInvalid?: (error: Error) => void) {
    this.#limits = limits;
    const found = walk(directory, basename(resolve(directory)), limits);
    if (!holdsSkills(found))
      throw new TypeError(`skills: ${directory}: there is no ${mainFile} in it or under it, apart from hidden folders`);
    const root = this.#check(found, onInvalid);
    for (const folder of (isSkill(found) ? [root] : root.folders).filter(holdsSkills)) {
      this.#addFolder(folder, `skill://${about(folder.shown, () => encode(folder.name))}`, false);
    }
  }

  /** Reads each SKILL.md, innermost first, so that what a faulty skill loses does not count towards those around it. */
  #check(found: Folder, onInvalid: ((error: Error) => void) | undefined): CheckedFolder {
    const folder = { ...found, folders: found.folders.map((each) => this.#check(each, onInvalid)) };
    const file = folder.files.find(({ name }) => name === mainFile);
    if (!file) return folder;
    let main: MainFile;
    try {
      about(folder.shown, () => this.#assertFits(folder));
      main = about(file.shown, () => readMainFile(file, folder.name, this.#limits.skillBytes));
    } catch (error) {
      if (!onInvalid) throw error;
      onInvalid(error as Error);
      return onlySkillsIn(folder);
    }
    about(file.shown, () => this.#count(file));
    return { ...folder, main };
  }

  /** Gives every file that is served under it. Outside a skill, only the folders that lead to one are served. */
  #addFolder(folder: CheckedFolder, uri: string, inSkill: boolean): SkillResource[] {
    const read = folder.main;
    const isServed = inSkill || read !== undefined;

    const files = (isServed ? folder.files : []).map((file) =>
      about(file.shown, () =>
        this.#addFile(file, `${uri}/${encode(file.name)}`, file.name === mainFile ? read : undefined),
      ),
    );
    const children = files.map(({ resource }) => resource);
    const resources = files.map(({ listed }) => listed);
    for (const child of folder.folders.filter((each) => isServed || holdsSkills(each))) {
      const childUri = `${uri}/${about(child.shown, () => encode(child.name))}`;
      children.push({ uri: childUri, name: child.name, mimeType: 'inode/directory' });
      resources.push(...this.#addFolder(child, childUri, isServed));
    }
    this.folders.set(uri, deepFreeze(children));
    const mainUri = `${uri}/${mainFile}`;
    if (read) this.skills.set(mainUri, deepFreeze({ uri: mainUri, frontmatter: read.frontmatter, resources }));
    return resources;
  }

  #addFile(file: File, uri: string, main: MainFile | undefined): ServedFile {
    if (!main) this.#count(file);
    const bytes = main ? Buffer.from(main.text) : readFileSync(file.real);
    const isText = isUtf8(bytes) && !bytes.includes(0);
    const size = bytes.length;
    const label = main
      ? { name: main.frontmatter.name, description: main.frontmatter.description }
      : { name: file.name };
    const served = {
      resource: { uri, ...label, mimeType: mimeTypeOf(file.name, isText), size },
      body: isText ? bytes.toString() : bytes,
      listed: { uri, digest: `sha256:${createHash('sha256').update(bytes).digest('hex')}`, size },
    };
    this.files.push(served);
    return served;
  }

  #count({ size }: File): void {
    const { totalBytes } = this.#limits;
    this.#bytes += size;
    if (this.#bytes > totalBytes) throw new RangeError(`the skills are over ${totalBytes} bytes (limits.totalBytes)`);
  }

  #assertFits(skill: Folder): void {
    const { skillFiles, skillBytes } = this.#limits;
    const files = filesUnder(skill);
    const bytes = files.reduce((sum, { size }) => sum + size, 0);
    if (files.length > skillFiles) throw new RangeError(`it has over ${skillFiles} files (limits.skillFiles)`);
    if (bytes > skillBytes) throw new RangeError(`it is over ${skillBytes} bytes (limits.skillBytes)`);
  }
}

const isSkill = ({ files }: Folder): boolean => files.some(({ name }) => name === mainFile);
const holdsSkills = (folder: Folder): boolean => isSkill(folder) || folder.folders.some(holdsSkills);
const filesUnder = ({ files, folders }: Folder): File[] => [...files, ...folders.flatMap(filesUnder)];

/** The valid skills in a folder, and the folders that lead to them, with no other file. */
function onlySkillsIn(folder: CheckedFolder): CheckedFolder {
  return folder.main ? folder : { ...folder, files: [], folders: folder.folders.filter(holdsSkills).map(onlySkillsIn) };
}

function encode(name: string): string {
  if (!isPlain(name)) throw new TypeError(`${quote(name)} could be a path on Windows, so hosts refuse it. Rename it`);
  // A URI template may not hold an apostrophe, which `encodeURIComponent` leaves.
  return encodeURIComponent(name).replaceAll("'", '%27');
}

/** A file's MIME type. The lookup takes `.ts` for video and lacks most scripts, so such text is `text/plain`. */
function mimeTypeOf(name: string, isText: boolean): string {
  const known = lookup(name);
  if (!isText) return known ?? 'application/octet-stream';
  return known && !known.startsWith('video/') ? known : 'text/plain';
}

interface MainFile {
  readonly text: string;
  readonly frontmatter: SkillFrontmatter;
}

/**
 * Drops a byte order mark, CRs and blank lines at the start, so that any host can parse it and its digest is the same
 * from every checkout.
 */
function readMainFile({ real }: File, folderName: string, mostBytes: number): MainFile {
  const text = readTextFileSync(real, { mostBytes }).replaceAll('\r\n', '\n');
  const { frontmatter } = splitSkillFile(text);
  const { name, description } = frontmatter;
  if (name.length > 64 || !/^[a-z\d]+(-[a-z\d]+)*$/.test(name)) {
    throw new TypeError(
      `name: ${quote(name)} must be 1 to 64 lower-case letters and digits, with single hyphens between`,
    );
  }
  if (name !== folderName) throw new TypeError(`name: ${quote(name)} must be its folder's, ${quote(folderName)}`);
  if (description.trim() === '' || [...description].length > 1024) {
    throw new TypeError('description: it must be 1 to 1024 characters');
  }
  return { text: text.trimStart(), frontmatter };
}
