import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { get } from 'node:https';
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { childEnv } from '../support/servers/index.ts';

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export async function inTurn(count, measure) {
  const results = [];
  for (let turn = 0; turn < count; turn++) results.push(await measure(turn));
  return results;
}

/** The median of each figure over three runs. */
export async function medianOfThree(measure) {
  const runs = await inTurn(3, measure);
  return Object.fromEntries(Object.keys(runs[0]).map((key) => [key, median(runs.map((run) => run[key]))]));
}

/** The baseline: all pods once as JSON, unparsed. */
export async function downloadPods({ url, ca, token }, query = '', format = {}) {
  const startedAt = performance.now();
  const headers = { authorization: `Bearer ${token()}`, ...format };
  const [reply] = await once(get(`${url}/api/v1/pods${query}`, { ca, headers, agent: false }), 'response');
  if (reply.statusCode !== 200) throw new Error(`The API server answered ${reply.statusCode}.`);
  let bytes = 0;
  await finished(reply.on('data', (chunk) => (bytes += chunk.length)));
  return { elapsed: performance.now() - startedAt, bytes };
}

/** The loopback guard comes built, for the reason that host.js gives. */
export const benchEnv = (folder, env) => childEnv({ NODE_OPTIONS: `--import=${join(folder, 'guard.mjs')}`, ...env });

/** Lambda sizes the heap by the function's memory: a tenth is for new objects. */
function heapFlags(memory) {
  const young = Math.floor(memory / 10);
  return [`--max-semi-space-size=${Math.floor(young / 2)}`, `--max-old-space-size=${memory - young}`];
}

/** A built function with `memory` MB, in a process of its own. It stays warm from one `invoke` to the next. */
export async function startFunction(folder, bundle, env, memory) {
  const execArgv = heapFlags(memory);
  const options = { env: benchEnv(folder, env), execArgv, stdio: ['ignore', 'ignore', 'pipe', 'ipc'] };
  const child = fork(join(import.meta.dirname, 'host.js'), [join(folder, bundle)], options);
  const exited = once(child, 'exit');
  const died = text(child.stderr).then((said) => new Error(`${bundle} ended:\n${said}`));
  async function answer() {
    const heard = await Promise.race([once(child, 'message'), died]);
    if (heard instanceof Error) throw heard;
    return heard[0];
  }
  return {
    imported: await answer(),
    invoke(event, timeLimit = 120_000) {
      child.send({ event, timeLimit });
      return answer();
    },
    async stop() {
      child.disconnect();
      await exited;
    },
  };
}

/** The built `davit`, in a process of its own. */
export function startCommand(name, { folder, account }, plane) {
  const env = benchEnv(folder, { ...account.env, KUBECONFIG: plane.kubeconfig('davit') });
  const command = [join(folder, 'davit.js'), name, '--cloud', 'aws'];
  const child = spawn(process.execPath, command, { env, stdio: ['ignore', 'ignore', 'inherit'] });
  const exited = once(child, 'exit');
  function stop() {
    child.kill();
    return exited;
  }
  return { exited, stop };
}

/** So that the next run neither waits for this one's write nor profits from what it learned. */
export const forgetRuns = ({ admin }) =>
  Promise.all(['davit-memory', 'davit-status'].map((name) => admin.remove('ConfigMap', `kube-system/${name}`)));

/** One line of the report. Without `most` it is there for comparison. */
export const figure = (name, value, unit, most) => ({ name, value, unit, most });

const isMissed = ({ value, most }) => most !== undefined && !(value <= most);

function lineOf(figure) {
  const { name, value, unit, most } = figure;
  const target = most === undefined ? '' : `at most ${most}: ${isMissed(figure) ? 'MISSED' : 'met'}`;
  return `  ${name.padEnd(50)}${value.toFixed(['x', '%'].includes(unit) ? 2 : 0).padStart(7)} ${unit.padEnd(5)}${target}`.trimEnd();
}

/** A missed target makes the process end with status 1. */
export function report(title, figures) {
  console.log(`\n${title} (load average ${loadavg()[0].toFixed(1)})\n${figures.map(lineOf).join('\n')}`);
  if (figures.some(isMissed)) process.exitCode = 1;
}
