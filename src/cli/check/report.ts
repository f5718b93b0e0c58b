import type { CheckedMessage, Finding } from '../../protocol/check-message.js';
import { quote } from '../../protocol/json.js';
import { clearStatus, count, paint } from '../../terminal/output.js';
import { oneLine, printableJson } from '../../terminal/printable.js';
import { advise } from './advice.js';

/** Findings past this many are counted, and not shown. */
const mostShown = 1_000;

interface Entry extends Finding {
  readonly line: number;
  readonly method: string | undefined;
}

/** What `tenon check` has found. */
export class Report {
  violations = 0;
  #warnings = 0;
  #messages = 0;
  #revision: string | undefined;
  readonly #entries: Entry[] = [];
  readonly #place: string;

  /** @param place What stands before a line's number. */
  constructor(place: string) {
    this.#place = place;
  }

  /** @param text The raw line. It is quoted if it is not a message, since there may be no file to look it up in. */
  add(line: number, checked: CheckedMessage, text: unknown): void {
    this.#messages++;
    this.#revision = checked.revision;
    const isNoise = checked.parsed.kind === 'invalid' && typeof text === 'string';
    for (const finding of [...checked.findings, ...advise(checked)]) {
      const message = isNoise && finding.path === '' ? `${finding.message}: ${quote(text)}` : finding.message;
      this.addFinding(line, checked.method, { ...finding, message });
    }
  }

  addFinding(line: number, method: string | undefined, finding: Finding): void {
    if (finding.severity === 'violation') this.violations++;
    else this.#warnings++;
    if (this.#entries.length < mostShown) this.#entries.push({ line, method, ...finding });
  }

  /** @param isWhole Whether the check came to its end. If not, only the findings so far are told. */
  print(asJson: boolean | undefined, isWhole: boolean): void {
    clearStatus();
    const { violations } = this;
    const totals = { revision: this.#revision, messages: this.#messages, violations, warnings: this.#warnings };
    if (asJson) {
      console.log(printableJson({ version: 1, complete: isWhole, ...totals, findings: this.#entries }));
      return;
    }
    for (const { line, severity, method, path, message } of this.#entries) {
      const label = paint(severity === 'violation' ? 'red' : 'yellow', `${severity}:`);
      const where = [method, path].filter(Boolean).join(' ');
      console.log(`${this.#place}${line}: ${label} ${oneLine(where ? `${where}: ${message}` : message)}`);
    }
    if (!isWhole) return;
    const cut = violations + totals.warnings > mostShown ? ` The first ${mostShown} are shown.` : '';
    const found = `${count(violations, 'violation')}, ${count(totals.warnings, 'warning')}`;
    console.log(`${count(totals.messages, 'message')} of ${totals.revision}: ${found}.${cut}`);
  }
}
