import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { daemonSet, davit, group, priorities } from '../support/documents.ts';
import { runDavit } from './run-davit.ts';

const folder = mkdtempSync(join(tmpdir(), 'davit-simulate-'));
afterAll(() => rmSync(folder, { recursive: true }));

const CPU = group('cpu', { hourlyPrice: 1 });
const GPU = group('gpu', {
  hourlyPrice: 10,
  resources: { 'nvidia.com/gpu': 2 },
  taints: [{ key: 'nvidia.com/gpu', effect: 'NoSchedule' }],
});

function play(rows, documents, flags = '') {
  const path = join(folder, 'snapshot.json');
  writeFileSync(path, JSON.stringify(documents.flat()));
  const input = ['\ufeffname,kind,start,duration,cpu,memory,gpu', ...rows].join('\r\n');
  return runDavit(`simulate - ${path} ${flags}`, { input });
}
const resultOf = async (rows, documents, flags = '') =>
  JSON.parse((await play(rows, documents, `--json ${flags}`)).stdout);
const between = (least, most) => expect.toSatisfy((value) => value >= least && value <= most);

test('a node is paid for from its launch until it has been unneeded for long enough', async () => {
  expect(await resultOf(['web,Service,600,3600,2,1Gi,0'], [CPU], '--for 3h')).toEqual({
    hours: 3,
    pods: 1,
    cost: between(70 / 60, 74 / 60),
    bound: 0.5,
    launches: 1,
    pendingPodMinutes: between(1.5, 2.5),
    evictions: 0,
    mostEvictionsOfOnePod: 0,
    jobHoursLost: 0,
  });
});

test('without --for, a Job that starts late is waited for, and one that never can is not', async () => {
  expect(await resultOf(['build,Job,0,60,1,1Gi,0', 'huge,Job,0,60,99,1Gi,0'], [CPU])).toMatchObject({
    hours: between(2.5 / 60, 4 / 60),
  });
});

test('an evicted Job starts from nothing, and a Service ends at its time', async () => {
  // The first pod leaves the second alone on its node, and the third leaves room for it.
  const around = (kind) => ['a,Service,0,3600,3,1Gi,0', `b,${kind},0,7200,1,1Gi,0`, 'c,Service,600,5400,2500m,1Gi,0'];
  const [job, service] = [await resultOf(around('Job'), [CPU]), await resultOf(around('Service'), [CPU])];
  expect(job).toMatchObject({ evictions: 1, jobHoursLost: between(1.1, 1.2), hours: between(3.15, 3.25) });
  expect(service).toMatchObject({ evictions: 1, jobHoursLost: 0, hours: between(2, 2.01) });
});

test('evictions of a pod’s successors count as its own, and settings come from files and flags', async () => {
  const documents = [CPU, davit('Config', { 'dry-run': true, 'max-node-age': '1h' })];
  const rows = ['web,Service,0,9000,3,1Gi,0', 'web,Service,0,5400,3,1Gi,0'];
  expect(await resultOf(rows, documents)).toMatchObject({ evictions: 3, mostEvictionsOfOnePod: 2 });
  expect(await resultOf(rows, documents, '--max-node-age 9h')).toMatchObject({ evictions: 0, launches: 2 });
});

test('the bound covers GPUs, and leaves out a pod that no node could hold', async () => {
  const rows = ['train,Service,0,3600,1,1Gi,1', 'web,Service,0,3600,3,1Gi,0', 'huge,Service,0,3600,1,1Gi,3'];
  const { stdout, stderr } = await play(rows, [CPU, GPU], '--json');
  // Half a GPU node, and three quarters of another kind, as the taint keeps the second pod off it.
  expect(JSON.parse(stdout)).toMatchObject({
    bound: expect.closeTo(5.75),
    launches: 2,
    pendingPodMinutes: between(63, 65),
  });
  expect(stderr).toBe('warning: no group has a node for 1 pod: huge\n');
});

test('DaemonSets take room only where they land, and the priority list holds', async () => {
  const onlyOn = { matchExpressions: [{ key: 'role', operator: 'In', values: ['logged'] }] };
  const affinity = {
    nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [onlyOn] } },
  };
  const agent = daemonSet('agent', { name: 'main', resources: { requests: { cpu: '1' } } }, { affinity });
  const documents = [CPU, group('logged', { hourlyPrice: 2, labels: { role: 'logged' } }), agent];
  const rows = ['a,Service,0,600,2,1Gi,0', 'b,Service,0,600,2,1Gi,0'];
  expect(await resultOf(rows, documents)).toMatchObject({ launches: 1 });
  expect(await resultOf(rows, [...documents, priorities('20: ["logged"]')])).toMatchObject({ launches: 2 });
});

const offering = (type, cpu, hourlyPrice, more = {}) => ({
  type,
  zone: 'zone-a',
  capacityType: 'on-demand',
  hourlyPrice,
  allocatable: { cpu, memory: '64Gi', pods: 50 },
  ...more,
});
const pool = (offerings, status = {}) => ({ ...davit('Pool', { offerings }), metadata: { name: 'p' }, status });
const OFFERINGS = [offering('small', 2, 1), offering('dear', 4, 3), offering('large', 8, 3.2)];

test('a pool buys the offering that suits each pod, and the bound takes fractions of the best that holds it', async () => {
  const rows = ['a,Service,0,3600,2,1Gi,0', 'b,Service,7200,3600,7,1Gi,0'];
  expect(await resultOf(rows, [pool(OFFERINGS)], '--for 4h')).toMatchObject({
    launches: 2,
    cost: between((4.2 * 68) / 60, (4.2 * 75) / 60),
    bound: expect.closeTo(9 * 0.4),
    pendingPodMinutes: between(3, 8),
  });
});

test('the bound keeps a dearer offering for the pods that only it holds', async () => {
  const offerings = [offering('small', 2, 0.5), offering('large', 8, 4)];
  const rows = ['a,Service,0,600,2,1Gi,0', 'b,Service,0,600,4,1Gi,0', 'huge,Service,0,600,9,1Gi,0'];
  expect((await resultOf(rows, [pool(offerings)])).bound).toBeCloseTo((0.5 + 2) / 6);
  expect((await resultOf(rows.slice(2), [pool(offerings)])).bound).toBe(0);
});

test('a pool starts with its VMs, and a DaemonSet takes room only on the offerings that it selects', async () => {
  const nodeSelector = { 'node.kubernetes.io/instance-type': 'small' };
  const agent = daemonSet('agent', { name: 'main', resources: { requests: { cpu: '1' } } }, { nodeSelector });
  const vm = { providerID: 'aws:///zone-a/i-1', state: 'Running', type: 'small', zone: 'zone-a' };
  const started = pool(OFFERINGS, { instances: [{ ...vm, capacityType: 'on-demand' }] });
  const rows = ['a,Service,0,600,2,1Gi,0'];
  expect(await resultOf(rows, [started])).toMatchObject({ launches: 0 });
  expect(await resultOf(rows, [started, agent])).toMatchObject({ launches: 1, pendingPodMinutes: between(1, 5) });
});

test('a person gets a table, and a warning where a price is missing', async () => {
  const { stdout, stderr } = await play(['web,Service,0,600,1,1Gi,0'], [group('w')], '--for 30m');
  expect(stdout).toMatch(/^Simulated 1 pod over 30m\n.*\n {2}Cost +0\.00\n.*\n {2}Launches +1\n/);
  expect(stderr).toContain('nodes of w count as free');
});

test.each([
  ['web,Pod,0,1,1,1Gi,0', [CPU], '', 'standard input: line 2: kind is "Pod"'],
  ['web,Job,0,1,1,1Gi,0', [CPU], '--for 7d', 'such as 168h'],
  ['web,Job,0,1e9,1,1Gi,0', [CPU], '', 'over a year'],
  ['web,Job,0,1,1,1Gi,0', [group('w', { managed: false })], '', 'no NodeGroup that Davit could grow'],
])('bad input %# is refused', async (row, documents, flags, message) => {
  expect(await play([row], documents, flags)).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});

test('--history records the runs without changing the result, and no other source of that setting is written to', async () => {
  const [rows, place, real] = [['web,Service,600,1800,2,1Gi,0'], join(folder, 'runs'), join(folder, 'real')];
  const config = join(folder, 'davit.yaml');
  writeFileSync(config, `history: ${real}`);
  const plain = await resultOf(rows, [CPU, davit('Config', { history: real })], `--for 1h --config ${config}`);
  expect(existsSync(real)).toBe(false);

  const { stdout } = await play(rows, [CPU], `--for 1h --history ${place}`);
  expect(stdout).toMatch(new RegExp(`Cost +${plain.cost.toFixed(2)}`));
  const { entries, spending } = JSON.parse((await runDavit(`${/davit (history .*)/.exec(stdout)[1]} --json`)).stdout);
  expect(entries.flatMap(({ action }) => action ?? [])).toEqual(['grow', 'remove']);
  expect(spending.spent).toBeCloseTo(plain.cost, 1);

  const again = await play(rows, [CPU], `--for 1h --history ${place}`);
  expect(again).toMatchObject({ status: 2, stderr: expect.stringContaining('already holds runs') });
});
