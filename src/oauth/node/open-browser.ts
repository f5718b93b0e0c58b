import { spawn } from 'node:child_process';

function opener(): [string, ...string[]] {
  if (process.platform !== 'win32') return [process.platform === 'darwin' ? 'open' : 'xdg-open'];
  // For a bare name, Windows looks in the current folder first.
  return [`${process.env.SystemRoot}\\System32\\rundll32.exe`, 'url.dll,FileProtocolHandler'];
}

/** The URL may come from a server, so it is passed as one argument to a program, and never through a shell. */
export function openBrowser(url: string): void {
  const [program, ...args] = opener();
  // A failure to open a browser is ignored, since the user can still follow the printed URL.
  spawn(program, [...args, url], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}
