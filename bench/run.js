import { writeFile } from 'node:fs/promises';
import { availableParallelism, cpus, loadavg } from 'node:os';
import { parseArgs } from 'node:util';
import { deployed, http, stdio } from './measures/calls.js';
import { checker } from './measures/checker.js';
import { httpClients, stdioClients } from './measures/clients.js';
import { composition, searchQuality } from './measures/composition.js';
import { openapi } from './measures/openapi.js';
import { size } from './measures/size.js';
import { startup } from './measures/startup.js';
import { types } from './measures/types.js';
import { chart } from './report/chart.js';
import { targetRows } from './report/targets.js';

/**
 * A measure is `{ title, run(effort, record) }`. `run` resolves to a table's rows, as objects keyed by column heading,
 * and may `record(name, figures)` for the targets and the chart. It lists the scripts of servers/ that it runs.
 */
const measures = {
  http,
  deployed,
  stdio,
  startup,
  'http-client': httpClients,
  'stdio-client': stdioClients,
  composition,
  search: searchQuality,
  checker,
  openapi,
  size,
  types,
};

const efforts = {
  full: { warmUpMs: 4000, rounds: 21, roundMs: 1000, spawns: 41 },
  quick: { warmUpMs: 1000, rounds: 3, roundMs: 300, spawns: 5 },
};

const usage = `Usage: npm run bench -- [--quick] [--chart FILE] [${Object.keys(measures).join('] [')}]`;

function readArguments() {
  try {
    const options = { quick: { type: 'boolean' }, chart: { type: 'string' } };
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    const unknown = positionals.find((name) => !Object.hasOwn(measures, name));
    if (unknown !== undefined) throw new Error(`There is no measure "${unknown}"`);
    const names = positionals.length ? positionals : Object.keys(measures);
    if (values.chart && !(names.includes('http') && names.includes('stdio'))) {
      throw new Error('The chart needs the measures http and stdio');
    }
    return { names, mode: values.quick ? 'quick' : 'full', chartFile: values.chart };
  } catch (error) {
    console.error(`${error.message}\n${usage}`);
    process.exit(2);
  }
}

function markdownTable(rows) {
  const headings = Object.keys(rows[0]);
  const lines = [headings, headings.map(() => '---'), ...rows.map(Object.values)];
  const widths = headings.map((_, column) => Math.max(...lines.map((cells) => cells[column].length)));
  return lines.map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`).join('\n');
}

const { names, mode, chartFile } = readArguments();
const machine = `${availableParallelism()} × ${cpus()[0]?.model}, load average ${loadavg()[0].toFixed(1)}`;
console.log(`Node ${process.versions.node}, ${machine}, ${mode} run`);
const results = {};
for (const name of names) {
  results[name] = {};
  const record = (contender, figures) => Object.assign(results[name], { [contender]: figures });
  console.log(`\n${measures[name].title}\n`);
  console.log(markdownTable(await measures[name].run(efforts[mode], record)));
}
const targets = targetRows(results);
if (targets.length > 0) console.log(`\nTargets\n\n${markdownTable(targets)}`);
if (chartFile) await writeFile(chartFile, chart(results));
