import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Cron } from 'croner';
import { dump, loadAll } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { configText, importText } from '../../../shared/input/import/import.ts';
import { loadSettings } from '../../../shared/input/settings.ts';
import { HOUR, MINUTE, parseDuration } from '../../../shared/model/time.ts';
import { openUntil } from '../../../shared/model/window.ts';
import { runDavit } from '../../cli/run-davit.ts';

const SAMPLE = join(import.meta.dirname, 'karpenter.yaml');
const sample = readFileSync(SAMPLE, 'utf8');
const imported = (text, variables = {}) => importText(text, 'in', new Map(Object.entries(variables)));
const from = (...objects) => imported(JSON.stringify({ kind: 'List', items: objects }));
const load = (text) => loadSettings({ env: { DAVIT_SETTINGS: text } });
const filledIn = (text) => load(text.replace(/(64: )FILL-IN/g, '$1lt-0a1').replaceAll('- FILL-IN', '- subnet-0a1'));
const dropped = ({ noEffect }) => noEffect.map(({ flag }) => flag);

const nodePool = ({ name = 'general', version = 'v1', node = {}, labels = undefined, ...spec } = {}) => ({
  apiVersion: `karpenter.sh/${version}`,
  kind: 'NodePool',
  metadata: { name },
  spec: { ...spec, template: { metadata: { labels }, spec: { nodeClassRef: { name: 'default' }, ...node } } },
});
const nodeClass = (spec, status = undefined) => ({ kind: 'EC2NodeClass', metadata: { name: 'default' }, spec, status });
const requiring = (key, operator, ...values) => nodePool({ node: { requirements: [{ key, operator, values }] } });
const budgeted = (...budgets) => nodePool({ disruption: { budgets } });
const settingsOf = (...objects) => filledIn(configText(from(...objects)));

describe('a NodePool', () => {
  it('becomes a config that loads once its launch templates are filled in, and shows no secret', async () => {
    const { status, stdout, stderr } = await runDavit(`import ${SAMPLE}`);
    expect(status).toBe(0);
    expect(() => load(stdout)).toThrow(/launch-templates: amd64: expected a launch template’s id.*"FILL-IN"/);
    expect(filledIn(stdout)).toMatchObject({
      cloud: 'aws',
      cluster: 'prod',
      pools: [
        {
          name: 'general',
          'launch-templates': { amd64: 'lt-0a1', arm64: 'lt-0a1' },
          subnets: ['subnet-0a1', 'subnet-0b2'],
          requirements: [
            { key: 'karpenter.sh/capacity-type', operator: 'In', values: ['spot', 'on-demand'] },
            { key: 'karpenter.k8s.aws/instance-category', operator: 'In', values: ['c', 'm', 'r'] },
            { key: 'karpenter.k8s.aws/instance-generation', operator: 'Gt', values: ['5'] },
          ],
          labels: { team: 'shop' },
          taints: [{ key: 'example.com/team', value: 'shop', effect: 'NoSchedule' }],
          limits: { cpu: '1000', memory: '4000Gi' },
          'max-pods': 110,
        },
      ],
      'startup-taint': ['node.cilium.io/agent-not-ready'],
      consolidate: true,
      'consolidate-after': 15 * MINUTE,
      'scale-down-unneeded-time': 15 * MINUTE,
      'max-node-age': 336 * HOUR,
      'disruption-budget': '20%',
      'max-scale-down-parallelism': 5,
      'quiet-hours': [{ start: '0 9 * * 1,2,3,4,5', end: '0 17 * * 1,2,3,4,5', timezone: 'UTC' }],
      'drain-on-interruption': false,
    });
    for (const text of [stdout, stderr]) {
      expect(text).toMatch(/Replace each FILL-IN.*What does not carry over.*spec\.userData/s);
      expect(text).not.toContain('hunter2');
    }
  });

  it('has every field that does not carry over listed, also one that is new', () => {
    expect(dropped(imported(sample.replace('  weight:', '  novelty: 1\n  weight:'))).toSorted()).toEqual([
      ...['amiSelectorTerms', 'kubelet.kubeReserved', 'role', 'securityGroupSelectorTerms', 'userData'].map(
        (field) => `EC2NodeClass default: spec.${field}`,
      ),
      'NodePool general: requirement karpenter.k8s.aws/instance-category: minValues',
      ...['novelty', 'template.metadata.annotations', 'template.spec.terminationGracePeriod', 'weight'].map(
        (field) => `NodePool general: spec.${field}`,
      ),
    ]);
  });

  it('is read alike from kubectl’s List, from JSON, and among other objects', () => {
    const metadata = { uid: '0a1', annotations: { 'kubectl.kubernetes.io/last-applied-configuration': 'hunter2' } };
    const items = loadAll(sample).map((each) => ({ ...each, metadata: { ...each.metadata, ...metadata } }));
    const foreign = dump({ apiVersion: 'hypershift.openshift.io/v1beta1', kind: 'NodePool', metadata: { name: 'x' } });
    const forms = [dump({ kind: 'List', items }), JSON.stringify(items.toReversed()), `---\n${foreign}---\n${sample}`];
    for (const text of forms) expect(imported(text)).toEqual(imported(sample));
  });

  it('is left out, with a note, beside Cluster Autoscaler’s Deployment', () => {
    const deployment = readFileSync(join(import.meta.dirname, 'deployment.yaml'), 'utf8');
    const { config, notes } = imported(`${deployment}---\n${sample}`);
    expect([config, notes.at(-1)]).toEqual([imported(deployment).config, expect.stringContaining('left out')]);
  });

  it('of v1beta1 has its expiry, policy and kubelet elsewhere', () => {
    const disruption = { consolidationPolicy: 'WhenUnderutilized', expireAfter: '24h' };
    expect(settingsOf(nodePool({ version: 'v1beta1', disruption, node: { kubelet: { maxPods: 20 } } }))).toMatchObject({
      consolidate: true,
      'max-node-age': 24 * HOUR,
      pools: [{ 'max-pods': 20 }],
    });
  });

  it.each([
    ['a fixed number of nodes', { replicas: 0 }],
    ['Windows', { labels: { 'kubernetes.io/os': 'windows' } }],
  ])('with %s is listed, and becomes no pool', (_, spec) => {
    const result = from(nodePool(), nodePool({ name: 'other', ...spec }));
    expect(result.config.pools.map(({ name }) => name)).toEqual(['general']);
    expect(dropped(result)).toEqual(['NodePool other']);
  });

  it('whose kind is misspelt is listed, as is any other object of Karpenter’s but a NodeClaim', () => {
    const others = ['Nodepool', 'NodeOverlay', 'NodeClaim'].map((kind) => ({ ...nodePool({ name: 'other' }), kind }));
    expect(dropped(from(nodePool(), ...others))).toEqual(['kind Nodepool', 'kind NodeOverlay']);
  });

  it('cannot write a setting through a comment', () => {
    const text = configText(from(nodePool({ 'x\ndry-run: true\n#': 1 })));
    expect(filledIn(text)['dry-run']).toBe(false);
  });

  it.each([
    [[nodePool({ version: 'v2' })], 'NodePool general: apiVersion: expected one of'],
    [[nodePool(), nodePool()], 'NodePool general: is given twice'],
    [[nodePool({ disruption: { consolidateAfter: 30 } })], 'spec.disruption.consolidateAfter: expected a duration'],
    [[nodePool({ disruption: { consolidatonPolicy: 'WhenEmpty' } })], 'did you mean consolidationPolicy?'],
    [[nodePool({ node: { nodeClassRef: { kind: 'AKSNodeClass' } } })], 'work on AWS only'],
    [[nodePool({ replicas: 3 })], 'Use a node group'],
    [[budgeted({ nodes: '0', schedule: '@daily' })], 'give both schedule and duration'],
    [[budgeted({ nodes: '0', schedule: 'at nine', duration: '1h' })], 'budgets[0].schedule: expected five cron fields'],
    [[requiring('kubernetes.io/arch', 'In', 'x86_64')], 'allows neither amd64 nor arm64'],
    [[requiring('karpenter.k8s.aws/instance-cpu', 'Gt', 'four')], 'NodePool general: pools: requirements'],
    [[nodeClass({})], 'no object has the kind NodePool, only EC2NodeClass'],
    [[{ ...nodePool(), kind: 'nodepool' }], 'only nodepool'],
    [[{ apiVersion: 'karpenter.sh/v1alpha5', kind: 'Provisioner' }], 'convert it to a NodePool'],
  ])('is refused with its cause: %#', (objects, message) => {
    expect(() => from(...objects)).toThrow(message);
  });
});

describe('requirements', () => {
  it.each([
    [nodePool(), [true, false]],
    [requiring('karpenter.sh/capacity-type', 'In', 'on-demand'), [false, false]],
    [requiring('karpenter.sh/capacity-type', 'NotIn', 'on-demand'), [false, true]],
  ])('on the capacity type say what to do about spot: %#', (given, said) => {
    const notes = from(given).notes.join();
    expect([notes.includes('Davit buys on-demand'), notes.includes('set drain-on-interruption')]).toEqual(said);
  });

  it.each([
    [requiring('kubernetes.io/arch', 'In', 'arm64'), ['arm64']],
    [requiring('beta.kubernetes.io/arch', 'NotIn', 'arm64'), ['amd64']],
    [requiring('kubernetes.io/arch', 'Exists'), ['amd64', 'arm64']],
    [nodePool({ labels: { 'kubernetes.io/arch': 'arm64' } }), ['arm64']],
  ])('say which launch templates are asked for: %#', (given, architectures) => {
    expect(Object.keys(settingsOf(given).pools[0]['launch-templates'])).toEqual(architectures);
  });

  it.each([
    ['topology.ebs.csi.aws.com/zone', 'topology.kubernetes.io/zone'],
    ['eks.amazonaws.com/instance-family', 'karpenter.k8s.aws/instance-family'],
  ])('on %s become ones on %s', (given, key) => {
    expect(settingsOf(requiring(given, 'In', 'x')).pools[0].requirements).toMatchObject([{ key, values: ['x'] }]);
  });

  it.each([
    [['example.com/team', 'In', 'shop'], { 'example.com/team': 'shop' }, 0],
    [['example.com/team', 'In', 'shop', 'lab'], {}, 1],
    [['example.com/team', 'Exists'], {}, 1],
    [['karpenter.k8s.aws/instance-tenancy', 'In', 'dedicated'], {}, 1],
  ])('%j, which no offering has, give the labels %j', (requirement, labels, listed) => {
    const given = requiring(...requirement);
    expect(settingsOf(given).pools).toMatchObject([{ requirements: [] }]);
    expect([settingsOf(given).pools[0].labels, dropped(from(given)).length]).toEqual([labels, listed]);
  });
});

describe('an EC2NodeClass', () => {
  const byTag = { tags: { 'karpenter.sh/discovery': `\${CLUSTER_NAME}` } };

  it.each([
    [[], ['FILL-IN']],
    [[nodeClass({ subnetSelectorTerms: [{ id: 'subnet-0a' }] })], ['subnet-0a']],
    [[nodeClass({ subnetSelectorTerms: [byTag] })], ['FILL-IN']],
    [[nodeClass({ subnetSelectorTerms: [{ id: 'subnet-0a' }, byTag] })], ['subnet-0a', 'FILL-IN']],
    [[nodeClass({ subnetSelectorTerms: [byTag] }, { subnets: [{ id: 'subnet-0b' }] })], ['subnet-0b']],
  ])('gives the subnets that it tells: %#', (classes, subnets) => {
    const { config, notes } = from(nodePool(), ...classes);
    expect(config.pools[0].subnets).toEqual(subnets);
    expect(notes.some((note) => note.startsWith('Fill in the subnets'))).toBe(subnets.includes('FILL-IN'));
  });

  it('names the cluster, unless that is a variable without a value', () => {
    const text = JSON.stringify([nodePool(), nodeClass({ subnetSelectorTerms: [byTag] })]);
    expect(imported(text, { CLUSTER_NAME: 'shop' }).config.cluster).toBe('shop');
    expect(imported(text).config).not.toHaveProperty('cluster');
    expect(imported(text).notes).toContain('Set cluster to the cluster’s name.');
  });
});

describe('disruption', () => {
  /** What the config lets Davit do to a healthy node. */
  function movesOf(...pools) {
    const settings = settingsOf(...pools);
    if (!settings['scale-down-enabled']) return [];
    const thresholds = settings['scale-down-utilization-threshold'] + settings['scale-down-gpu-utilization-threshold'];
    const moves = {
      empty: true,
      drain: thresholds > 0,
      consolidate: settings.consolidate,
      rotate: settings['rotate-outdated-nodes'],
      expire: settings['max-node-age'] !== undefined,
    };
    return Object.keys(moves).filter((move) => moves[move]);
  }
  const whenEmpty = nodePool({
    name: 'calm',
    disruption: { consolidationPolicy: 'WhenEmpty', consolidateAfter: '1m' },
  });
  const lastDays = { nodes: '0', schedule: '0 0 30 * *', duration: '48h' };

  it.each([
    ['Karpenter’s defaults', [nodePool()], 'empty drain consolidate rotate expire'],
    ['WhenEmpty', [whenEmpty], 'empty rotate expire'],
    ['WhenEmpty in one of two', [nodePool(), whenEmpty], 'empty rotate expire'],
    ['no expiry', [nodePool({ node: { expireAfter: 'Never' } })], 'empty drain consolidate rotate'],
    ['no consolidation', [nodePool({ disruption: { consolidateAfter: 'Never' } })], ''],
    ['a budget of 0', [budgeted({ nodes: 0 })], ''],
    ['a budget of 0 all day', [budgeted({ nodes: '0%', schedule: '@daily', duration: '24h' })], ''],
    ['no drift', [budgeted({ nodes: '0', reasons: ['Drifted'] })], 'empty drain consolidate expire'],
    ['no underutilized', [budgeted({ nodes: '0', reasons: ['Underutilized'] })], 'empty rotate expire'],
    ['a freeze whose end cron cannot name', [budgeted(lastDays)], 'empty'],
  ])('under %s moves no more than Karpenter did', (_, pools, moves) => {
    expect(movesOf(...pools).join(' ')).toBe(moves);
  });

  it('has Karpenter’s default expiry and budget, and Davit’s waits in place of none', () => {
    expect(settingsOf(nodePool({ disruption: { consolidateAfter: '0s' } }))).toMatchObject({
      'max-node-age': 720 * HOUR,
      'disruption-budget': '10%',
      'consolidate-after': 30 * MINUTE,
      'scale-down-unneeded-time': 10 * MINUTE,
    });
  });

  it('takes the longest times and the least budget of several pools', () => {
    const pool = (name, consolidateAfter, expireAfter, nodes) =>
      nodePool({ name, disruption: { consolidateAfter, budgets: [{ nodes }] }, node: { expireAfter } });
    expect(settingsOf(pool('a', '1h', '24h', '12'), pool('b', '5m', '48h', '3'))).toMatchObject({
      'consolidate-after': HOUR,
      'max-node-age': 48 * HOUR,
      'disruption-budget': '3',
    });
  });

  it('holds to a budget at all times and for all reasons, and says so', () => {
    const result = from(
      budgeted({ nodes: '50%' }, { nodes: '5%', reasons: ['Drifted'], schedule: '@daily', duration: '1h' }),
    );
    expect(result.config['disruption-budget']).toBe('5%');
    expect(dropped(result).map((field) => field.split(']').at(-1))).toEqual(['.schedule', '.reasons']);
  });

  it.each([
    ['0 17 * * mon-fri', '16h'],
    ['0 0 * * sat,sun', '24h'],
    ['30 22 * * 5', '55h45m'],
    ['0 8-17 ? * 1-5', '1h'],
    ['0 */6 * * *', '90m'],
    ['0 0 24 12 *', '72h'],
    ['0 6 1,15 * *', '12h'],
  ])('is quiet exactly while a budget of 0 from %s for %s holds', (schedule, duration) => {
    const windows = settingsOf(budgeted({ nodes: '0', schedule, duration }))['quiet-hours'];
    const starts = new Cron(schedule.replace('?', '*'), { timezone: 'UTC' })
      .nextRuns(150, new Date('2026-12-18'))
      .map(Number);
    const times = Array.from({ length: 15 * 96 }, (_, index) => Date.UTC(2026, 11, 22) + index * 15 * MINUTE);
    const held = times.filter((at) => starts.some((start) => start <= at && at < start + parseDuration(duration)));
    expect(held.length).toBeGreaterThan(0);
    expect(times.filter((at) => windows.some((window) => openUntil(window, at)))).toEqual(held);
  });
});
