/** Each field of an entry, with what other hosts call it. Letter case, `_` and `-` do not count. */
const spellings = {
  type: /^type$/,
  disabled: /^disabled$/,
  enabled: /^enabled$/,
  command: /^(command|cmd)$/,
  args: /^(args|arguments)$/,
  env: /^(envs?|environment(variables)?)$/,
  envFile: /^envfile$/,
  cwd: /^(cwd|work(ing)?dir(ectory)?)$/,
  url: /^url$/,
  serverUrl: /^serverurl$/,
  httpUrl: /^httpurl$/,
  protocolVersion: /^protocolversion$/,
  headers: /^(http)?headers$/,
};

/** The field that a written name stands for, if any. */
export function fieldNamed(written: string): string | undefined {
  const plain = written.toLowerCase().replace(/[-_]/g, '');
  return Object.entries(spellings).find(([, spelling]) => spelling.test(plain))?.[0];
}
