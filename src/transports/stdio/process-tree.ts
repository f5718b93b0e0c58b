import { type ChildProcess, spawnSync } from 'node:child_process';
import { pause, within } from '../../protocol/support/timers.js';

/** How long a child has after the end of its input, and again after SIGTERM. */
const patienceMs = 1_000;
const pollMs = 10;

const living = new Set<ProcessTree>();

function killAll(): void {
  for (const tree of living) tree.signal('SIGKILL');
}

/** Sends SIGTERM to every tree at once, and waits until they have ended, or for `mostMs`. */
export async function terminateAll(mostMs: number): Promise<void> {
  const signalled = [...living].filter((tree) => tree.signal('SIGTERM'));
  await until(() => !signalled.some((tree) => tree.signal(0)), mostMs);
}

/** A child and all that it has started, as `npx` does. None of them outlives this process's exit. */
export class ProcessTree {
  /** Where there are process groups, the child must lead one, so that a signal reaches the whole tree. */
  static readonly needsOwnGroup = process.platform !== 'win32';

  readonly #child: ChildProcess;

  constructor(child: ChildProcess) {
    this.#child = child;
    if (living.size === 0) process.on('exit', killAll);
    living.add(this);
  }

  /** Call it after closing the child's input: waits, terminates, waits, kills. */
  async end(): Promise<void> {
    await this.#exit();
    if (this.signal('SIGTERM')) await until(() => !this.signal(0));
    if (this.signal('SIGKILL')) await this.#exit();
    living.delete(this);
    if (living.size === 0) process.off('exit', killAll);
  }

  /** Sends a signal to the whole tree, and says whether any process received it. `0` only tests for one. */
  signal(signal: NodeJS.Signals | 0): boolean {
    const { pid } = this.#child;
    if (pid === undefined) return false;
    if (!ProcessTree.needsOwnGroup) {
      if (signal !== 0 && !this.#hasExited()) this.#killOnWindows();
      return !this.#hasExited();
    }
    try {
      return process.kill(-pid, signal);
    } catch {
      return false;
    }
  }

  /** `taskkill` is named by its path, as Windows looks in the current folder first. A policy may forbid it. */
  #killOnWindows(): void {
    const taskkill = `${process.env.SystemRoot}\\System32\\taskkill.exe`;
    const { status } = spawnSync(taskkill, ['/pid', String(this.#child.pid), '/t', '/f'], { windowsHide: true });
    if (status !== 0) this.#child.kill();
  }

  async #exit(): Promise<void> {
    if (!this.#hasExited()) await within(patienceMs, new Promise((resolve) => this.#child.once('exit', resolve)));
  }

  #hasExited(): boolean {
    const { pid, exitCode, signalCode } = this.#child;
    return pid === undefined || exitCode !== null || signalCode !== null;
  }
}

async function until(isDone: () => boolean, mostMs = patienceMs): Promise<void> {
  const deadline = performance.now() + mostMs;
  while (!isDone() && performance.now() < deadline) await pause(pollMs);
}
