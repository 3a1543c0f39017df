// Usage: npm run bench [-- PART ...]    It ends with status 1 if a target is missed. docs/measurements.md has the method.
import { execFileSync } from 'node:child_process';
import { cpus } from 'node:os';
import { serverFile } from '../support/servers/processes.ts';
import { startBench } from './bench.ts';
import { cold } from './cold.ts';
import { addWorkload, fillAntiAffine, fillPending, fillRunning, PODS_PER_NODE, startPlane } from './fill.ts';
import { imports, watchBurst } from './functions.ts';
import { largest } from './largest.ts';
import { together } from './local.ts';
import { report } from './measure.ts';
import { planning } from './planning.ts';
import { reaction } from './reaction.ts';
import { recording } from './recording.ts';
import { warm } from './warm.ts';

const onPlane = (measure, options) => async (bench) => {
  const plane = await startPlane(options);
  return measure(bench, plane).finally(plane.stop);
};

async function running(bench, plane) {
  await fillRunning(plane, 1000);
  await addWorkload(plane, 'new', PODS_PER_NODE);
  const first = await cold(bench, plane, {
    from: 1000,
    to: 1001,
    times: 0.3,
    memory: 256,
    query: '?resourceVersion=0',
  });
  return [...first, ...(await warm(bench, plane, 1000))];
}

async function local(bench, plane) {
  await fillRunning(plane, 1000);
  await addWorkload(plane, 'new', PODS_PER_NODE);
  return together(bench, plane, { from: 1000, to: 1001 });
}

async function history(bench, plane) {
  await fillRunning(plane, 1000);
  await addWorkload(plane, 'new', PODS_PER_NODE);
  return recording(bench, plane, { from: 1000, to: 1001 });
}

async function pending(bench, plane) {
  const watched = await watchBurst(bench, plane, 30_000, () => fillPending(plane));
  return [...(await cold(bench, plane, { from: 1, to: 1001, times: 0.4, memory: 256 })), ...watched];
}

async function antiAffinity(bench, plane) {
  await fillAntiAffine(plane);
  return cold(bench, plane, { from: 1, to: 1001, times: 2, memory: 176 });
}

const PARTS = {
  imports: ['importing each bundle', imports],
  reaction: ['pod created to cloud call under davit local', onPlane(reaction, { scheduler: true })],
  running: ['1,000 nodes, 30,000 running pods, 30 pending', onPlane(running)],
  local: ['davit local against the scaler alone, at 1,000 nodes', onPlane(local)],
  history: ['recording a run at 1,000 nodes', onPlane(history)],
  pending: ['30,000 pending pods that need 1,000 nodes', onPlane(pending)],
  'anti-affinity': ['5,000 pending pods with host anti-affinity', onPlane(antiAffinity)],
  largest: ['5,000 nodes and 150,000 pods', onPlane(largest)],
  planning: ['planning alone', planning],
};

const asked = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = asked.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) {
  console.error(`There is no part "${unknown}". Choose from ${Object.keys(PARTS).join(', ')}.`);
  process.exit(2);
}

const bench = await startBench();
const [etcd] = execFileSync(serverFile('etcd'), ['--version'], { encoding: 'utf8' }).split('\n');
console.log(`${cpus().length} cores, ${cpus()[0].model}, Node ${process.versions.node}, ${etcd}`);
try {
  for (const name of asked) {
    const [title, measure] = PARTS[name];
    report(`${name}: ${title}`, await measure(bench));
  }
} finally {
  await bench.stop();
}
