import { readFileSync } from 'node:fs';
import { load as parse } from 'js-yaml';
import { expect, test } from 'vitest';
import { providerFor } from '../../functions/cli/live.ts';
import { loadSettings } from '../../shared/input/settings.ts';
import { writeSettings } from '../../shared/model/settings/settings.ts';

const POOL = { name: 'general', 'launch-templates': { amd64: 'lt-0a' }, subnets: ['subnet-0a'] };
const load = (config) => loadSettings({ env: {}, config });
const requiring = (key, operator, values) => ({ requirements: [{ key, operator, values }] });
const CPU = 'karpenter.k8s.aws/instance-cpu';

test('a pool reads the same from a file, from a variable and from what Davit wrote', () => {
  const pool = {
    ...POOL,
    'launch-templates': { amd64: 'lt-0a:7', arm64: 'lt-0b:$Latest' },
    ...requiring(CPU, 'Gte', [4]),
    labels: { 'example.com/team': 'web', tier: 1, spare: '' },
    taints: [{ key: 'team', effect: 'NoSchedule' }],
    limits: { cpu: 100, nodes: 0, 'nvidia.com/gpu': 8 },
    'max-pods': 110,
  };
  const settings = load({ pools: [pool] });
  expect(settings.pools).toMatchObject([{ requirements: [{ values: ['4'] }], labels: { tier: '1' } }]);
  expect(loadSettings({ env: { DAVIT_POOLS: JSON.stringify(pool) } })).toEqual(settings);
  expect(load(writeSettings(settings))).toEqual(settings);
});

test.each([
  [{ name: 'my pool' }, 'name: expected a name of at most 63'],
  [{ name: 'p'.repeat(64) }, 'name: expected a name of at most 63'],
  [{ 'launch-templates': {} }, 'launch-templates: expected {amd64: ID}'],
  [{ 'launch-templates': undefined }, 'launch-templates: expected {amd64: ID}'],
  [{ 'launch-templates': { x86_64: 'lt-0a' } }, 'x86_64 is not known'],
  [{ 'launch-templates': { amd64: 'workers' } }, 'amd64: expected a launch template’s id'],
  [{ 'launch-templates': { amd64: 'lt-0a:latest' } }, 'got "lt-0a:latest"'],
  [{ subnets: [] }, 'subnets: expected at least one subnet'],
  [{ subnets: undefined }, 'subnets: expected at least one subnet'],
  [{ subnets: ['private-a'] }, 'subnets: expected a subnet’s id'],
  [requiring(CPU, 'Gt', ['four']), `${CPU} Gt: expected one whole number`],
  [requiring(CPU, 'Lte', [2, 4]), 'expected one whole number'],
  [requiring(CPU, 'Lt'), 'expected one whole number'],
  [requiring(CPU, 'In'), 'expected at least one value'],
  [requiring(CPU, 'Exists', [2]), 'expected no values'],
  [requiring('karpenter.sh/capacity-type', 'In', ['Spot']), 'among on-demand, spot, reserved, got "Spot"'],
  [requiring('kubernetes.io/arch', 'In', ['x86_64']), 'among amd64, arm64'],
  [requiring(`${CPU}s`, 'Gt', [2]), `general: requirements: no offering has the label ${CPU}s`],
  [{ labels: { 'a/b/c': 'x' } }, 'labels: expected a label key, such as example.com/team, got "a/b/c"'],
  [{ labels: { team: 'web shop' } }, 'labels: team: expected a label value'],
  [{ labels: ['team=web'] }, 'labels: expected lines of the form'],
  [{ labels: { 'kubernetes.io/arch': 'arm64' } }, 'kubernetes.io/arch is set for each node'],
  [{ taints: [{ key: 'davit/unregistered', effect: 'NoExecute' }] }, 'belongs in the launch template'],
  [{ taints: ['a', 'b'].map((value) => ({ key: 'k', value, effect: 'NoExecute' })) }, 'k:NoExecute is given twice'],
  [{ limits: { cpus: 10 } }, 'limits: cpus is not known'],
  [{ limits: { memory: '10 GB' } }, 'limits: memory: expected a quantity'],
  [{ 'max-pods': 0 }, 'max-pods: expected a whole number from 1'],
  [{ weight: 10 }, 'weight is not known'],
])('a pool with %j is refused', (change, message) => {
  expect(() => load({ pools: [{ ...POOL, ...change }] })).toThrow(message);
});

test('the examples in docs/pools.md are accepted', () => {
  const blocks = readFileSync('docs/pools.md', 'utf8').matchAll(/```yaml\n([^`]*)```/g);
  const { pools, prepaid } = load(Object.assign({}, ...blocks.map(([, text]) => parse(text))));
  expect([pools.length, prepaid.length]).toEqual([1, 4]);
});

test('two pools cannot share a name', () => {
  expect(() => load({ pools: [POOL, POOL] })).toThrow('pools: two pools are named general');
});

test.each([
  [{ cloud: 'aws' }, 'pools: need the setting cluster'],
  [{ cloud: 'gcp', cluster: 'shop' }, 'pools: work on AWS only'],
])('a live command refuses pools with %j', async (config, message) => {
  await expect(providerFor(load({ ...config, pools: [POOL] }), {})).rejects.toThrow(message);
});
