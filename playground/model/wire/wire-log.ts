import { Store } from '../store.js';

export interface Message {
  readonly direction: 'sent' | 'received';
  readonly kind: string;
  readonly text: string;
  /** For an answer, the time since its request. */
  readonly elapsedMs: number | undefined;
}

/** One line of the log: a message, or a note from the page or the client if `message` is absent. */
export interface Row {
  readonly id: number;
  readonly at: number;
  readonly label: string;
  readonly findings: readonly string[];
  readonly message?: Message | undefined;
}

export interface Findings {
  /** Kept apart from the wire's rows, so that a flood of good messages does not push them out. */
  readonly rows: readonly Row[];
  /** Rows up to this id are about the server as it was before a restart or a change. */
  readonly outdatedUpTo: number;
  /** The number of findings after `outdatedUpTo`, including those whose rows have been dropped. */
  readonly total: number;
  /** How many of those the person has cleared. */
  readonly cleared: number;
}

const mostRows = 1_000;
const mostCharacters = 50_000_000;

export class WireLog {
  readonly rows = new Store<readonly Row[]>([]);
  readonly findings = new Store<Findings>({ rows: [], outdatedUpTo: 0, total: 0, cleared: 0 });
  #count = 0;

  add(label: string, findings: readonly string[], message?: Message): void {
    const row = { id: ++this.#count, at: Date.now(), label, findings, message };
    this.rows.stream(withRow(this.rows.value, row));
    if (findings.length === 0) return;
    const before = this.findings.value;
    this.findings.stream({ ...before, rows: withRow(before.rows, row), total: before.total + findings.length });
  }

  note(label: string): void {
    this.add(label, []);
  }

  warn(finding: string): void {
    this.add('', [finding]);
  }

  /** Marks all findings so far as outdated, because the server has restarted or changed. */
  outdate(): void {
    this.findings.patch({ outdatedUpTo: this.#count, total: 0, cleared: 0 });
  }

  clearFindings(): void {
    this.findings.patch({ rows: [], cleared: this.findings.value.total });
  }
}

/** Appends a row, and drops the oldest rows to stay within `mostRows` and `mostCharacters`. */
function withRow(rows: readonly Row[], row: Row): Row[] {
  const all = [...rows, row].slice(-mostRows);
  let room = mostCharacters;
  const firstDropped = all.findLastIndex(({ message }) => {
    room -= message?.text.length ?? 0;
    return room < 0;
  });
  return all.slice(firstDropped + 1);
}
