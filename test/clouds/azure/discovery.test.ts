import { describe, expect, test } from 'vitest';
import { drive } from './driving.ts';
import { KINDS, signal, throttled, useAzure } from './stand-in/index.ts';

const azure = useAzure();
const HINT = 'k8s.io_cluster-autoscaler_node-template';
const MIB = 1024 ** 2;

describe('opting in', () => {
  const untagged = { optedIn: false, tags: { team: 'shop' } };
  test.each([
    [
      'tags in any case',
      { optedIn: false, tags: { 'Cluster-Autoscaler-Enabled': 'True', MAX: ' 4 ' } },
      {},
      [true, 0, 4],
    ],
    ['its name', untagged, { nodes: '1:5:WORKERS' }, [true, 1, 5]],
    ['its name twice', untagged, { nodes: '0:9:workers,1:5:workers' }, [true, 1, 5]],
    ['a rule', untagged, { 'node-group-auto-discovery': 'label:team=shop,min=1,max=3' }, [true, 1, 3]],
    ['a rule that it does not match', {}, { 'node-group-auto-discovery': 'label:team=lab' }, [false, 0, 10]],
    ['a mistyped minimum', { tags: { min: 'two' } }, {}, [true, 0, undefined]],
    ['bounds the wrong way round', { min: 5, max: 2 }, {}, [true, 5, undefined]],
    ['one placement group', { max: 500, properties: { singlePlacementGroup: true } }, {}, [true, 0, 100]],
  ])('a scale set with %s', async (_, spec, settings, expected) => {
    const { group } = await drive(azure, 'Uniform', spec, settings);
    expect([group.managed, group.minSize, group.maxSize]).toEqual(expected);
    expect(group.advice.map(({ reason }) => reason)).toEqual(group.maxSize ? [] : ['MalformedHint']);
  });

  test("another cluster's scale set is not listed", async () => {
    expect((await drive(azure, 'Uniform', { tags: { 'cluster-autoscaler-name': 'lab' } })).group).toBeUndefined();
  });

  test.each([
    { 'cluster-autoscaler-name': 'lab' },
    { 'cluster-autoscaler-name': '', KubernetesCluster: 'lab' },
    { 'cluster-autoscaler-name': '', 'sigs.k8s.io_cluster-api-provider-azure_cluster_lab': 'owned' },
  ])("another cluster's scale set is held, though opted in: %j", async (tags) => {
    const { group, fresh } = await drive(azure, 'Uniform', { tags }, { nodes: '0:5:workers' });
    const held = [{ blocks: 'all', message: expect.stringContaining('belongs to cluster lab') }];
    expect([group.holds, (await fresh()).holds]).toMatchObject([held, held]);
  });

  test('a name that matches nothing is an unreadable group', async () => {
    const { discover } = await drive(azure, 'AKS', {}, { nodes: '0:3:wrokers,0:3:WORKERS' });
    expect((await discover()).unreadableGroups).toEqual([
      { name: 'wrokers', message: '`nodes` names wrokers, which is no pool or scale set in resource group Shop-RG.' },
    ]);
  });

  test('a kops control plane is known by its tags', async () => {
    const tags = { KubernetesCluster: 'shop.k8s.local', 'k8s.io_role_control-plane': '1' };
    const { group } = await drive(azure, 'Uniform', { tags }, { cluster: 'shop.k8s.local' });
    expect(group).toMatchObject({ managed: false, controlPlane: true });
  });

  test('a system pool keeps one node, and may go by the name of its scale set', async () => {
    const spec = { optedIn: false, pool: { mode: 'System' } };
    const { group } = await drive(azure, 'AKS', spec, { nodes: '0:3:aks-workers-31415926-vmss' });
    expect(group).toMatchObject({ name: 'workers', managed: true, minSize: 1, maxSize: 3 });
  });
});

describe('a new member', () => {
  test('of an AKS spot pool has its labels, taints, GPU and reservations', async () => {
    const pool = { scaleSetPriority: 'Spot', maxPods: 30, nodeLabels: { team: 'ml' }, nodeTaints: ['gpu:NoSchedule'] };
    const { group } = await drive(azure, 'AKS', { size: 0, vmSize: 'Standard_NC4as_T4_v3', zones: ['2'], pool });
    const { labels, taints, allocatable, capacity } = group.template;
    expect(labels).toMatchObject({
      team: 'ml',
      agentpool: 'workers',
      'kubernetes.azure.com/scalesetpriority': 'spot',
      'topology.kubernetes.io/zone': 'westeurope-2',
    });
    expect(taints.map(({ key, value }) => `${key}=${value}`)).toEqual([
      'kubernetes.azure.com/scalesetpriority=spot',
      'gpu=',
    ]);
    expect(allocatable).toMatchObject({
      cpu: 3860,
      pods: 30,
      'nvidia.com/gpu': 1,
      memory: capacity.memory - 750 * MIB,
    });
    expect(group.quotaUse).toEqual({ 'westeurope/lowPriorityCores': 4, 'westeurope/virtualMachines': 1 });
  });

  test('of an empty pool has the labels that AKS gives its nodes', async () => {
    const { group } = await drive(azure, 'AKS', { size: 0 });
    const own = Object.entries(group.template.labels).filter(([key]) => key.startsWith('kubernetes.azure.com/'));
    expect(Object.fromEntries(own.map(([key, value]) => [key.split('/')[1], value]))).toEqual({
      agentpool: 'workers',
      cluster: 'MC_Shop-RG_shop_westeurope',
      mode: 'user',
      role: 'agent',
      priority: 'regular',
      'node-image-version': 'AKSUbuntu-2404gen2containerd-202605.14.0',
      'nodepool-type': 'VirtualMachineScaleSets',
      'os-sku': 'Ubuntu',
      'os-sku-requested': 'Ubuntu',
      'os-sku-effective': 'Ubuntu2404',
      'sku-cpu': '4',
      'sku-memory': '16384',
      storageprofile: 'managed',
      storagetier: 'Premium_LRS',
    });
  });

  test.each([
    [{ pool: { scaleSetPriority: 'Spot' } }, 'priority', 'spot'],
    [{ pool: { enableFIPS: true } }, 'fips_enabled', 'true'],
    [{ pool: { osDiskType: 'Ephemeral' } }, 'storageprofile', 'ephemeral'],
    [{ pool: { nodeImageVersion: 'AKSAzureLinux-V3gen2-202609.15.0' } }, 'os-sku-effective', 'AzureLinux3'],
    [{ pool: { workloadRuntime: 'KataVmIsolation' } }, 'kata-vm-isolation', 'true'],
    [{ pool: { proximityPlacementGroupID: '/subscriptions/0/proximityPlacementGroups/near' } }, 'ppg', 'near'],
    [{ profile: { securityProfile: { securityType: 'ConfidentialVM' } } }, 'security-type', 'ConfidentialVM'],
  ])('of a pool with %j has the label %s=%s', async (spec, key, value) => {
    expect((await drive(azure, 'AKS', spec)).group.template.labels[`kubernetes.azure.com/${key}`]).toBe(value);
  });

  test('of an NP size has no GPU, though Azure lists its FPGA as one', async () => {
    const { template } = (await drive(azure, 'AKS', { size: 0, vmSize: 'Standard_NP10s' })).group;
    expect(Object.keys(template.capacity)).toEqual(['cpu', 'memory', 'pods']);
    expect(template.labels).not.toHaveProperty('accelerator');
  });

  test.each(KINDS)('%s: may land in any of the zones, and each VM names its own', async (kind) => {
    const { group } = await drive(azure, kind, { zones: ['3', '1'] });
    expect(group.zones).toEqual(['westeurope-1', 'westeurope-3']);
    expect(group.instances.map(({ zone }) => zone)).toEqual(['westeurope-3', 'westeurope-1']);
    const regional = (await drive(azure, kind)).group;
    expect([regional.zones, regional.instances[0].zone]).toEqual([undefined, undefined]);
  });

  test.each([
    ['Standard_D16s_v5', 15740, 16, 'amd64'],
    ['standard_d2ps_v5', 1900, 2, 'arm64'],
    ['Standard_E8-2s_v5', 1900, 8, 'amd64'],
  ])('of size %s offers %i millicores for %i cores of quota, on %s', async (vmSize, cpu, cores, arch) => {
    const { group } = await drive(azure, 'AKS', { size: 0, vmSize });
    expect(group.template).toMatchObject({ allocatable: { cpu }, labels: { 'kubernetes.io/arch': arch } });
    expect(group.quotaUse['westeurope/cores']).toBe(cores);
  });

  test('follows the hints, and a malformed one is named', async () => {
    const tags = {
      [`${HINT}_label_example.com_disk~2type`]: 'ssd',
      [`${HINT}_taint_dedicated`]: 'shop:NoExecute',
      [`${HINT}_resources_cpu`]: '3',
      [`${HINT}_resources_memory`]: 'lots',
      [`${HINT}_autoscaling-options_scaledownunneededtime`]: '5m',
    };
    expect((await drive(azure, 'Flexible', { tags })).group).toMatchObject({
      template: {
        labels: { 'example.com/disk_type': 'ssd' },
        taints: [{ key: 'dedicated', value: 'shop' }],
        allocatable: { cpu: 3000 },
      },
      options: { scaledownunneededtime: '5m' },
      advice: [{ reason: 'MalformedHint', message: expect.stringContaining('resources_memory') }],
    });
  });

  test('of mixed sizes is the smallest, and of an unknown size is unknown', async () => {
    const skuProfile = { vmSizes: [{ name: 'Standard_D16s_v5' }, { name: 'Standard_D4s_v5' }] };
    const mixed = await drive(azure, 'Flexible', { vmSize: 'Mix', properties: { skuProfile } });
    expect(mixed.group).toMatchObject({ template: { capacity: { cpu: 4000 } }, advice: [{ reason: 'MixedShapes' }] });
    const unknown = await drive(azure, 'Flexible', { vmSize: 'Standard_Z1' });
    expect(unknown.group).toMatchObject({ template: undefined, advice: [{ reason: 'TemplateUnknown' }] });
  });

  test('changes with the size of the VMs, and not with their number', async () => {
    const { world, set, group, look, grow } = await drive(azure, 'AKS');
    await grow(3);
    world.settle();
    expect((await look()).launchConfig).toBe(group.launchConfig);
    set.vms[0].vmSize = set.vmSize;
    set.vmSize = 'Standard_D16s_v5';
    const changed = await look();
    expect(changed.launchConfig).not.toBe(group.launchConfig);
    expect(changed.instances.map((vm) => vm.launchConfig)).toEqual(['outdated', undefined, undefined]);
  });
});

describe('holds', () => {
  test.each([
    ['AKS', { pool: { enableAutoScaling: true } }, 'OtherAutoscaler'],
    ['AKS', { pool: { provisioningState: 'Scaling' } }, 'Busy'],
    ['AKS', { pool: { provisioningState: 'UpgradingNodeImageVersion' } }, 'Upgrading'],
    ['AKS', { pool: { powerState: { code: 'Stopped' } } }, 'Suspended'],
    ['AKS', { pool: { scaleDownMode: 'Deallocate' } }, 'Unsupported'],
    ['Uniform', { tags: { 'aks-managed-poolName': 'workers' } }, 'Unsupported'],
    ['Flexible', { properties: { virtualMachineProfile: undefined } }, 'Unsupported'],
  ])('%s with %j is %s', async (kind, spec, reason) => {
    const message = expect.stringContaining('workers');
    expect((await drive(azure, kind, spec)).group.holds).toMatchObject([{ reason, blocks: 'all', message }]);
  });

  test('an Azure Monitor autoscale setting counts only while it is on', async () => {
    const { world, set, look } = await drive(azure, 'Uniform', { properties: { overprovision: true } });
    const properties = { enabled: false, targetResourceUri: set.id.toLowerCase() };
    world.autoscaleSettings = [{ name: 'by-cpu', properties }];
    expect(await look()).toMatchObject({ holds: [], advice: [{ reason: 'Overprovisioning' }] });
    properties.enabled = true;
    expect((await look()).holds).toMatchObject([{ reason: 'OtherAutoscaler' }]);
  });

  test.each([true, false])('zone rebalancing is named only while it is on (%s)', async (enabled) => {
    const properties = { resiliencyPolicy: { automaticZoneRebalancingPolicy: { enabled } } };
    const { group } = await drive(azure, 'Uniform', { properties });
    expect(group.advice.map(({ reason }) => reason)).toEqual(enabled ? ['ZoneRebalancing'] : []);
  });
});

describe('choose-zones', () => {
  const choosing = { 'choose-zones': true };

  test.each([
    ['Uniform', /scale-out call/, /az vmss create --zones/],
    ['Flexible', /scale-out call/, /az vmss create --zones/],
    ['AKS', /only a count/, /az aks nodepool add --zones/],
  ])('%s: a group that spans zones says why Azure still picks, and grows as before', async (kind, why, fix) => {
    const { group, grow, set } = await drive(azure, kind, { zones: ['3', '1'] }, choosing);
    expect(group.choosesZone).toBeUndefined();
    expect(group.advice).toMatchObject([{ reason: 'ZoneNotChosen' }]);
    expect(group.advice[0].message).toMatch(why);
    expect(group.advice[0].fix).toMatch(fix);
    await grow(3);
    expect(set.capacity).toBe(3);
  });

  test.each([
    ['the setting is off', { zones: ['1', '2'] }, {}],
    ['the group has one zone', { zones: ['1'] }, choosing],
    ['the group has no zone', {}, choosing],
    ['the group is not opted in', { zones: ['1', '2'], optedIn: false }, choosing],
  ])('nothing is said when %s', async (_, spec, settings) => {
    expect((await drive(azure, 'AKS', spec, settings)).group.advice).toEqual([]);
  });
});

test.each([
  ['2 rdma.example.com', [{ driver: 'rdma.example.com', count: 2 }], []],
  ['two cards', undefined, ['MalformedHint']],
])('the tag davit-devices=%s declares %j', async (value, devices, reasons) => {
  const { template, advice } = (await drive(azure, 'AKS', { tags: { 'Davit-Devices': value } })).group;
  expect([
    template.devices?.map(({ driver, count }) => ({ driver, count })),
    advice.map(({ reason }) => reason),
  ]).toEqual([devices, reasons]);
});

describe('prices', () => {
  test.each([
    [{}, 0.23],
    [{ pool: { scaleSetPriority: 'Spot' } }, 0.04],
    [{ pool: { osType: 'Windows' } }, 0.414],
    [{ tags: { 'davit-hourly-price': '0.1' } }, 0.1],
    [{ vmSize: 'Standard_D16s_v5' }, undefined],
  ])('a pool with %j costs %s', async (spec, price) => {
    expect((await drive(azure, 'AKS', spec)).group.hourlyPrice).toBe(price);
  });

  test('a price list that is down costs one request, and no group', async () => {
    const { set, look } = await drive(azure, 'AKS', { vmSize: 'Standard_D16s_v5' });
    set.vmSize = 'Standard_D4s_v5';
    Object.assign(azure, { pricesAreDown: true, calls: [] });
    await look();
    expect(await look()).toMatchObject({ name: 'workers', hourlyPrice: undefined });
    expect(azure.callsTo('prices')).toHaveLength(1);
  });
});

describe('reading', () => {
  test.each(KINDS)('%s: with notes, 300 VMs take the five or fewer calls that one takes', async (kind) => {
    const { world, set, discover } = await drive(azure, kind, { size: 1 });
    const { notes } = await discover();
    const callsNow = async () => {
      Object.assign(azure, { calls: [], pageSize: 1000 });
      await discover({ notes });
      return azure.calls.map(({ name }) => name).sort();
    };
    const few = await callsNow();
    world.resize(set, 300);
    world.settle();
    expect(await callsNow()).toEqual(few);
    expect(few.length).toBeLessThanOrEqual(5);
  });

  test('a warm function whose notes are never stored, as in a dry run, lists the VM sizes once a day', async () => {
    const { discover } = await drive(azure, 'AKS');
    Object.assign(azure, { calls: [], pageSize: 1000 });
    await discover();
    expect([azure.callsTo('resourceSkus.list'), azure.callsTo('prices')]).toEqual([[], []]);
    await discover({ now: Date.now() + 25 * 3_600_000 });
    expect(azure.callsTo('resourceSkus.list')).toHaveLength(1);
  });

  test('a failed second page makes that group unreadable, and never smaller', async () => {
    const { world, discover } = await drive(azure, 'Uniform', { size: 5 });
    world.addGroup({ name: 'small', size: 1 });
    azure.intercept = ({ name, url }, answer) =>
      /VMs/.test(name) && url.searchParams.has('$skiptoken') ? throttled() : answer();
    expect(await discover()).toMatchObject({ groups: [{ name: 'small' }], unreadableGroups: [{ name: 'workers' }] });
  });

  test('a short throttle is waited out, and a long one is not', async () => {
    const { look } = await drive(azure, 'Uniform');
    azure.calls = [];
    azure.intercept = (_, answer) => (azure.calls.length === 1 ? throttled() : answer());
    expect((await look()).targetSize).toBe(2);
    azure.calls = [];
    azure.intercept = () => throttled(60);
    await expect(look()).rejects.toThrow(/Too many/);
    expect(azure.calls).toHaveLength(1);
  });

  test('a next page on another host is not asked for', async () => {
    const { look } = await drive(azure, 'Uniform');
    const nextLink = azure.url.replace('127.0.0.1', 'localhost');
    azure.intercept = ({ name }, answer) =>
      name === 'virtualMachineScaleSets.list' ? { status: 200, body: { value: [], nextLink } } : answer();
    await expect(look()).rejects.toThrow(/leads to https:..localhost/);
  });

  test('a quota that cannot be read is left out', async () => {
    const { cloud, group } = await drive(azure, 'Uniform');
    azure.intercept = () => throttled();
    expect(await cloud.readQuotas([group], signal)).toEqual([]);
  });
});
