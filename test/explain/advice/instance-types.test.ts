import { execFileSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { group, pod, pods, repeat, taint } from '../../support/documents.ts';
import { adviceOf, offering, PINNED, reportOn, savingsOf, workers } from './support.ts';

/** Four nodes, each with its cores used and its memory idle. */
const cluster = (ofGroup = {}, ofPods = {}) => [
  workers(4, ofGroup),
  repeat(4, (index) => pod(`app-${index}`, { on: `workers-${index}`, cpu: '3500m', memory: '2Gi', ...ofPods })),
];
const LEAN = offering('c5.xlarge', 4, 4, 0.75);
const savings = (documents, offerings) => savingsOf('InstanceType', documents, {}, offerings);

describe('an instance type', () => {
  it('is the cheapest that holds the pods, and no runner-up', () => {
    const others = [offering('tiny', 2, 4, 0.1), offering('fair', 4, 8, 0.8), offering('dear', 8, 64, 3)];
    expect(savings(cluster(), [...others, LEAN])).toEqual([['c5.xlarge', 730]]);
  });

  it('is given for each kind of pod, with what it adds to the others', () => {
    const fat = pods(2, 'cache', { cpu: '500m', memory: '15Gi' }).map((each, index) => ({
      ...each,
      spec: { ...each.spec, nodeName: `big-${index}` },
      status: { phase: 'Running' },
    }));
    const documents = [cluster(), group('big', { nodes: 2, hourlyPrice: 1, cpu: '1' }), fat];
    const advice = adviceOf('InstanceType', documents, {}, [LEAN, offering('r5.medium', 1, 16, 0.3)]);
    expect(advice).toMatchObject([
      { subject: 'r5.medium', monthlySaving: 1022 },
      { subject: 'c5.xlarge', monthlySaving: 730, message: expect.stringContaining('beside the new r5.medium') },
    ]);
  });

  it('is at most one of six', () => {
    const sizes = repeat(9, (index) => index + 1);
    const apart = (cores) => ({ cpu: `${cores}`, ports: [{ containerPort: 80, hostPort: 80 }] });
    const documents = [
      workers(9, { cpu: '10' }),
      sizes.map((cores) => pod(`app${cores}`, { on: `workers-${cores - 1}`, ...apart(cores) })),
    ];
    expect(
      savings(
        documents,
        sizes.map((cores) => offering(`x${cores}`, cores, 4, cores / 10)),
      ),
    ).toHaveLength(6);
  });

  it('gets no credit for what today’s groups could save', () => {
    const documents = [cluster(), group('spare', { hourlyPrice: 0.8 })];
    expect(savings(documents, [LEAN])).toEqual([['c5.xlarge', 146]]);
  });

  it.each([
    ['another processor', { labels: { 'kubernetes.io/arch': 'arm64' } }],
    ['spot, beside on-demand', { capacityType: 'spot' }],
    ['another zone', { zone: 'zone-b' }],
    ['no price', { hourlyPrice: undefined }],
    ['GPUs, beside none', { allocatable: { ...LEAN.allocatable, 'nvidia.com/gpu': 1 } }],
  ])('is none of %s', (_, difference) => {
    const { advice, notes } = reportOn(cluster(), {}, [{ ...LEAN, ...difference }]);
    expect([advice, notes]).toEqual([[], [expect.stringContaining('No instance type was tried')]]);
  });

  it('saves nothing on nodes that may not go', () => {
    expect(savings(cluster({}, { annotations: PINNED }), [LEAN])).toEqual([]);
    expect(savings(cluster({ min: 3 }), [LEAN])).toEqual([['c5.xlarge', 182.5]]);
  });

  it('has the labels that the group was given, and not those that name it', () => {
    const labels = { team: 'shop', 'eks.amazonaws.com/nodegroup': 'workers' };
    const selecting = (key) => cluster({ labels }, { spec: { nodeSelector: { [key]: labels[key] } } });
    expect(savings(selecting('team'), [LEAN])).toHaveLength(1);
    expect(savings(selecting('eks.amazonaws.com/nodegroup'), [LEAN])).toEqual([]);
  });
});

describe('the command', () => {
  const HOSTILE = `it's $(exit 9) \`exit 9\`; "x" !`;

  /** What a shell hands to the tool: its arguments, and then its input. */
  function received(cloud, type, settings, labels = {}, more = {}) {
    const ofGroup = {
      cloud,
      zone: 'west-1',
      taints: [taint('batch', '')],
      labels: { team: 'shop', '--bad': 'a,b', ...labels },
    };
    const documents = cluster(ofGroup, { spec: { tolerations: [{ operator: 'Exists' }] } });
    const [{ command, fix }] = adviceOf('InstanceType', documents, settings, [
      { ...LEAN, type, zone: 'west-1', ...more },
    ]);
    expect(fix).toContain(command);
    const tools = ['eksctl', 'az', 'gcloud'].map((tool) => `${tool}() { printf '%s\\n' "$@"; cat; }`);
    return execFileSync('sh', ['-c', [...tools, command].join('\n')], { input: '', encoding: 'utf8' })
      .trim()
      .split('\n');
  }

  it('for EKS gives eksctl a config file', () => {
    const words = received('aws', 'c5.xlarge', { cluster: HOSTILE }, { 'topology.kubernetes.io/region': 'west' });
    expect(words.slice(0, -1)).toEqual(['create', 'nodegroup', '-f', '-']);
    expect(JSON.parse(words.at(-1))).toEqual({
      apiVersion: 'eksctl.io/v1alpha5',
      kind: 'ClusterConfig',
      metadata: { name: HOSTILE, region: 'west' },
      managedNodeGroups: [
        {
          ...{ name: 'c5-xlarge', instanceType: 'c5.xlarge', minSize: 0, desiredCapacity: 0, maxSize: 10 },
          ...{ availabilityZones: ['west-1'], labels: { team: 'shop' }, taints: [taint('batch', '')] },
        },
      ],
    });
  });

  it('for AKS has a short name, and the tags that opt the pool in', () => {
    const spot = { 'kubernetes.azure.com/scalesetpriority': 'spot' };
    const words = received('azure', 'Standard_F4s_v2', { 'azure-resource-group': HOSTILE }, spot, {
      capacityType: 'spot',
    });
    expect(words.join(' ')).toBe(
      `aks nodepool add --resource-group=${HOSTILE} --cluster-name=CLUSTER --name=f4sv2 --node-vm-size=Standard_F4s_v2 --node-count=0 --max-pods=110 --priority=Spot --eviction-policy=Delete --zones 1 --labels team=shop --node-taints=batch=:NoSchedule --tags cluster-autoscaler-enabled=true min=0 max=10`,
    );
    expect(words).toContain(`--resource-group=${HOSTILE}`);
  });

  it('for GKE names the pool’s zones', () => {
    const words = received('gcp', 'n2-highcpu-4', { cluster: 'prod', 'gcp-location': 'west', 'gcp-project': 'shop' });
    expect(words.join(' ')).toBe(
      'container node-pools create n2-highcpu-4 --cluster=prod --location=west --project=shop --machine-type=n2-highcpu-4 --num-nodes=0 --node-locations=west-1 --max-pods-per-node=110 --node-labels=team=shop --node-taints=batch=:NoSchedule',
    );
  });
});
