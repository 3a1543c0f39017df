import { describe, expect, test } from 'vitest';
import { writeNodeGroup } from '../../../shared/input/node-group.ts';
import { HOUR, MINUTE } from '../../../shared/model/time.ts';
import { pod } from '../../support/documents.ts';
import { inputOf, planOf } from '../../support/planning.ts';
import { ApiError } from './stand-in/replies.ts';
import { signal, useGoogle } from './support.ts';

const google = await useGoogle();
const [MIB, GIB] = [2 ** 20, 2 ** 30];
const SPOT = { scheduling: { provisioningModel: 'SPOT', preemptible: true } };
const T4 = {
  machineType: 'n1-standard-4',
  guestAccelerators: [{ acceleratorType: 'nvidia-tesla-t4', acceleratorCount: 2 }],
};

function pool(template, fields) {
  google.project.addPool('workers', { template, fields });
  return google.connect().only();
}

function mig(template, options) {
  google.project.addMig('workers', { template, ...options });
  return google.connect().only();
}

describe('a new member', () => {
  test('has the devices that its metadata declares, also in a snapshot', async () => {
    const group = await pool({
      ...T4,
      metadata: { items: [{ key: 'davit-devices', value: 'gpus gpu.nvidia.com v=1.2.3' }] },
    });
    const devices = [{ driver: 'gpu.nvidia.com', count: 2, attributes: { v: { version: '1.2.3' } }, capacity: {} }];
    expect([group.template.devices, group.template.allocatable['nvidia.com/gpu']]).toEqual([devices, undefined]);
    expect(inputOf([writeNodeGroup(group)]).snapshot.groups[0].template.devices).toEqual(devices);
  });

  test('of a GKE pool has GKE’s reservations, labels and taints', async () => {
    const config = { labels: { team: 'a' }, taints: [{ key: 'batch', effect: 'NO_EXECUTE' }] };
    const { template } = await pool(SPOT, { config, maxPodsConstraint: { maxPodsPerNode: '32' } });
    expect(template.allocatable).toMatchObject({ cpu: 3920, pods: 32 });
    expect(template.capacity.memory - template.allocatable.memory).toBeCloseTo(2.6 * GIB + 100 * MIB, -1);
    expect(template.allocatable['ephemeral-storage'] / GIB).toBeCloseTo(43.8, 0);
    expect(template.taints).toEqual([{ key: 'batch', value: '', effect: 'NoExecute' }]);
    expect(template.labels).toMatchObject({
      team: 'a',
      'cloud.google.com/gke-nodepool': 'workers',
      'cloud.google.com/gke-spot': 'true',
      'topology.kubernetes.io/zone': 'us-central1-a',
      'node.kubernetes.io/instance-type': 'e2-standard-4',
    });
  });

  test.each([
    [{ machineType: 'e2-medium' }, {}, { allocatable: { cpu: 940 } }],
    [{ machineType: 'n2-custom-6-12288' }, {}, { capacity: { cpu: 6000 } }],
    [{ advancedMachineFeatures: { threadsPerCore: 1 } }, {}, { capacity: { cpu: 2000 } }],
    [
      { machineType: 't2a-standard-4' },
      {},
      { labels: { 'kubernetes.io/arch': 'arm64' }, taints: [{ value: 'arm64' }] },
    ],
    [{}, { imageType: 'WINDOWS_LTSC_CONTAINERD' }, { labels: { 'kubernetes.io/os': 'windows' } }],
    [
      T4,
      {},
      { allocatable: { 'nvidia.com/gpu': 2 }, labels: { 'cloud.google.com/gke-accelerator': 'nvidia-tesla-t4' } },
    ],
    [{ machineType: 'g2-standard-4' }, {}, { allocatable: { 'nvidia.com/gpu': 1 } }],
    [
      T4,
      { accelerators: [{ gpuPartitionSize: '2g.10gb', gpuSharingConfig: { maxSharedClientsPerGpu: '4' } }] },
      { allocatable: { 'nvidia.com/gpu': 24 } },
    ],
  ])('from %j and %j', async (template, config, expected) => {
    expect((await pool(template, { config })).template).toMatchObject(expected);
  });

  test('has its huge pages, which come out of its allocatable memory', async () => {
    const { template: plain } = await pool({});
    const hugepages = { hugepageSize2m: 512, hugepageSize1g: 2 };
    google.project.cluster.nodePools[0].config = { linuxNodeConfig: { hugepages } };
    const { template } = await google.connect().only();
    const pages = { 'hugepages-2Mi': GIB, 'hugepages-1Gi': 2 * GIB };
    expect(template.capacity).toEqual({ ...plain.capacity, ...pages });
    expect(template.allocatable).toEqual({
      ...plain.allocatable,
      ...pages,
      memory: plain.allocatable.memory - 3 * GIB,
    });
  });

  test.each([
    [{}, {}, { cpu: 100, pods: 1 }],
    [{ datapathProvider: 'ADVANCED_DATAPATH' }, {}, undefined],
    [{}, { imageType: 'WINDOWS_LTSC_CONTAINERD' }, undefined],
  ])('in the network %j and with %j has the static pods %j', async (networkConfig, config, requests) => {
    google.project.addCluster({ networkConfig });
    expect((await pool({}, { config })).template.staticRequests).toEqual(requests);
  });

  test.each([
    ['3820m', 1],
    ['3821m', 0],
  ])('leaves kube-proxy its room in a snapshot too: a pod of %s grows %i empty pools', async (cpu, grown) => {
    expect(planOf([writeNodeGroup(await pool({})), pod('big', { cpu })]).grow).toHaveLength(grown);
  });

  test('follows kube-env, saved with a BOM and CRLF, of which no secret is noted', async () => {
    const variables = [
      'node_labels=a=1,empty=',
      'node_taints=gpu=yes:NoSchedule,bare:NoExecute',
      'kube_reserved=cpu=500m,memory=1Gi',
      'evictionHard=memory.available<500Mi',
      'extended_resources=acme.io/dongle=3',
      'autoscaling_options=scaleDownUnneededTime=5m',
    ];
    const lines = [`AUTOSCALER_ENV_VARS: ${variables.join(';')}`, 'NODE_LABELS: old=1', 'KUBELET_KEY: hush'];
    const kubeEnv = `\uFEFF${[...lines, 'KUBELET_TEST_ARGS: --v=2 --max-pods=64'].join('\r\n')}\r\n`;
    const { template, options, advice } = await mig({ kubeEnv });
    expect(template).toMatchObject({
      labels: { a: '1', empty: '' },
      taints: [
        { key: 'gpu', value: 'yes', effect: 'NoSchedule' },
        { key: 'bare', value: '', effect: 'NoExecute' },
      ],
      allocatable: { cpu: 3500, memory: template.capacity.memory - GIB - 500 * MIB, pods: 64, 'acme.io/dongle': 3 },
    });
    expect([template.labels.old, options, advice]).toEqual([undefined, { scaledownunneededtime: '5m' }, []]);
    expect(JSON.stringify(await google.connect().discover())).not.toContain('hush');
  });

  test.each([
    'AUTOSCALER_ENV_VARS: node_taints=a=b:Never',
    'AUTOSCALER_ENV_VARS: kube_reserved=cpu=lots',
    'AUTOSCALER_ENV_VARS: evictionHard=memory.available=120%',
    'KUBELET_KEY: "hush',
    '- hush',
  ])('with the kube-env %s is still known, and the fault is told', async (kubeEnv) => {
    const group = await mig({ kubeEnv });
    expect(group).toMatchObject({ template: { allocatable: { cpu: 4000 } }, advice: [{ reason: 'MalformedHint' }] });
    expect(JSON.stringify(group)).not.toContain('hush');
  });

  test('of several zones and types is planned in the first zone, with the least of each resource', async () => {
    const instanceSelections = { any: { machineTypes: ['n2-highcpu-8', 'n2-highmem-2'] } };
    const group = await mig(
      { kubeEnv: '' },
      { regional: true, fields: { instanceFlexibilityPolicy: { instanceSelections } } },
    );
    expect(group).toMatchObject({ template: { capacity: { cpu: 2000 } }, advice: [{ reason: 'MixedShapes' }] });
    expect(group.template.capacity.memory).toBeLessThan(8 * GIB);
    expect(group.template.labels['topology.kubernetes.io/zone']).toBe('us-central1-a');
  });
});

describe('quotas', () => {
  const base = { INSTANCES: 1, SSD_TOTAL_GB: 100 };

  test.each([
    [{ machineType: 'n2-standard-4' }, 0, { N2_CPUS: 4, CPUS_ALL_REGIONS: 4 }],
    [SPOT, 0, { CPUS: 4, CPUS_ALL_REGIONS: 4 }],
    [SPOT, 64, { PREEMPTIBLE_CPUS: 4, CPUS_ALL_REGIONS: 4 }],
    [T4, 64, { CPUS: 4, CPUS_ALL_REGIONS: 4, NVIDIA_T4_GPUS: 2, GPUS_ALL_REGIONS: 2 }],
    [
      { machineType: 'g2-standard-4', networkInterfaces: [{ accessConfigs: [{}] }] },
      0,
      { NVIDIA_L4_GPUS: 1, GPUS_ALL_REGIONS: 1, IN_USE_ADDRESSES: 1 },
    ],
  ])('%j with %i preemptible CPUs granted', async (template, granted, use) => {
    google.project.quotas = { PREEMPTIBLE_CPUS: [0, granted] };
    expect((await pool(template)).quotaUse).toEqual({ ...base, ...use });
  });

  test('unlimited, unused and unreadable ones are left out', async () => {
    const group = await pool({});
    google.project.quotas = { CPUS: [4, 8], INSTANCES: [1, -1], N2_CPUS: [0, 0] };
    google.project.projectQuotas = { CPUS_ALL_REGIONS: [4, 32] };
    const read = async () => (await google.connect().cloud.readQuotas([group], signal)).map(({ name }) => name);
    expect(await read()).toEqual(['CPUS', 'CPUS_ALL_REGIONS']);
    google.project.quotas = undefined;
    expect(await read()).toEqual(['CPUS_ALL_REGIONS']);
  });
});

describe('prices', () => {
  const sku = (what, dollars, region = 'us-central1') => ({
    description: `${what} running in Americas`,
    serviceRegions: [region],
    pricingInfo: [
      {
        pricingExpression: {
          tieredRates: [{ unitPrice: { units: String(Math.floor(dollars)), nanos: Math.round((dollars % 1) * 1e9) } }],
        },
      },
    ],
  });
  const SKUS = [
    sku('E2 Instance Core', 0.02),
    sku('E2 Instance Ram', 0.003),
    sku('E2 Instance Core', 9, 'us-east4'),
    sku('Sole Tenancy E2 Instance Core', 9),
    sku('Spot Preemptible E2 Instance Core', 0.01),
    sku('Spot Preemptible E2 Instance Ram', 0.001),
    sku('N1 Predefined Instance Core', 0.03),
    sku('N1 Predefined Instance Ram', 0.004),
    sku('Custom Instance Core', 0.05),
    sku('Custom Instance Ram', 0.005),
    sku('Custom Extended Instance Ram', 9),
    sku('N2 Instance Core', 0.03),
    sku('Nvidia Tesla T4 GPU', 1.35),
  ];

  test.each([
    [{}, 0.128],
    [SPOT, 0.056],
    [T4, 2.88],
    [{ machineType: 'custom-2-4096' }, 0.12],
    [{ machineType: 'n2-standard-4' }, undefined],
    [{ machineType: 'e2-medium' }, undefined],
    [{ ...T4, ...SPOT }, undefined],
    [{ labels: { 'davit-hourly-price': '0_25' } }, 0.25],
  ])('%j costs %s', async (template, price) => {
    google.project.skus = SKUS;
    expect((await pool(template)).hourlyPrice).toBe(price);
  });

  test('a setting may name the pool', async () => {
    google.project.addPool('workers');
    expect((await google.connect({ 'hourly-price': 'workers=0.5' }).only()).hourlyPrice).toBe(0.5);
  });

  test('a catalogue that fails leaves the old price or none, and is left in peace for a while', async () => {
    google.project.skus = SKUS;
    google.project.addPool('workers');
    const { notes } = await google.connect().discover({ now: 0 });
    google.fail(/skus/, new ApiError(403, 'accessNotConfigured', 'Disabled.'));
    google.calls.length = 0;
    const { only } = google.connect();
    expect((await only({ now: 25 * HOUR, notes })).hourlyPrice).toBe(0.128);
    expect((await only({ now: 25 * HOUR + MINUTE })).hourlyPrice).toBeUndefined();
    expect(google.callsTo(/skus/)).toHaveLength(1);
    google.before = undefined;
    expect((await only({ now: 26 * HOUR })).hourlyPrice).toBe(0.128);
  });
});
