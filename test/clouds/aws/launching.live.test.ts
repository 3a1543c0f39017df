// Orders, in pools and in groups that choose zones, through the real SDK.
import { randomUUID } from 'node:crypto';
import { beforeEach, describe, expect, test } from 'vitest';
import { RefusedError } from '../../../shared/model/errors.ts';
import { instanceKey, KEEP_TAG } from '../../../shared/model/node-group.ts';
import { MINUTE } from '../../../shared/model/time.ts';
import { signal, useAccount } from './account.ts';
import { openMarket, PRICES, SPOT_SHARE, soldOut, ZONES } from './market.ts';
import { failure } from './proxy.ts';

const account = useAccount();
const [A, B] = ZONES;
let market = {};
beforeEach(async () => {
  market = await openMarket(account);
});

const orderOf = (count, ...offerings) => ({ token: randomUUID(), count, offerings });
const at = (type, zone, capacityType = 'on-demand') => ({ type, zone, capacityType });
const idsOf = (vms) => vms.map(({ providerID }) => providerID).sort();

/** A new process, which has discovered once. */
async function started(config, notes = {}) {
  const { cloud } = account.provider(config);
  const look = (now = Date.now()) => cloud.discover({ now, operations: {}, notes }, signal);
  const discovery = await look();
  const [group] = discovery.groups;
  const fresh = () => cloud.reread(group.name, signal);
  return { cloud, look, discovery, group, fresh, launch: async (order) => cloud.launch(await fresh(), order, signal) };
}

describe('a pool', () => {
  let pool = {};
  const SPOT = { key: 'karpenter.sh/capacity-type', operator: 'In', values: ['spot', 'on-demand'] };
  const withPool = (more = {}) => started({ pools: [{ ...pool, ...more }] });
  beforeEach(async () => {
    const templates = { amd64: await market.addTemplate('amd64'), arm64: await market.addTemplate('arm64') };
    pool = { name: 'general', 'launch-templates': templates, subnets: market.subnets, requirements: [SPOT] };
  });

  test.each(['on-demand', 'spot'])('launches all of an atomic %s order, or none', async (capacityType) => {
    const { launch } = await withPool();
    const withStock = (stock) => {
      market.refuse = (type, zone) => (stock-- > 0 ? undefined : soldOut(type, zone));
      return launch({ ...orderOf(3, at('m5.large', A, capacityType)), atomic: true });
    };
    expect([await withStock(2), await market.vms()]).toMatchObject([
      { instances: [], failures: [{ reason: 'Stockout' }] },
      [],
    ]);
    expect((await withStock(3)).instances).toHaveLength(3);
  });

  test('offers each type in each zone, with its price and Karpenter’s labels, and keeps them out of memory', async () => {
    const { group, discovery, look, cloud } = await withPool({ limits: { cpu: 100, memory: '1Gi', nodes: 5 } });
    expect(group).toMatchObject({ isPool: true, targetSize: 0, holds: [], advice: [] });
    expect(group.limits).toEqual({ cpu: 100_000, memory: 2 ** 30, nodes: 5 });
    expect(group.offerings).toHaveLength(Object.keys(PRICES).length * ZONES.length * 2);
    const gpu = group.offerings.find((each) => each.type === 'g4dn.xlarge' && each.capacityType === 'spot');
    expect(gpu).toMatchObject({
      zone: A,
      hourlyPrice: PRICES['g4dn.xlarge'] * SPOT_SHARE,
      allocatable: { cpu: 3920, pods: 29, 'nvidia.com/gpu': 1 },
      quotaUse: { 'G/Spot vCPUs (L-3819A6DF)': 4 },
    });
    const traits = Object.entries(gpu.labels).map(([key, value]) => [
      key.replace('karpenter.k8s.aws/instance-', ''),
      value,
    ]);
    expect(Object.fromEntries(traits)).toMatchObject({
      'kubernetes.io/arch': 'amd64',
      'topology.k8s.aws/zone-id': 'use1-az6',
      category: 'g',
      family: 'g4dn',
      generation: '4',
      size: 'xlarge',
      cpu: '4',
      memory: '16384',
      hypervisor: 'nitro',
      'local-nvme': '125',
      'gpu-name': 't4',
      'gpu-manufacturer': 'nvidia',
      'gpu-count': '1',
      'gpu-memory': '16384',
    });
    expect(JSON.stringify(discovery.notes)).not.toContain('xlarge');
    expect(await cloud.checkAccess(signal)).toEqual([]);

    account.proxy.calls.length = 0;
    await look();
    expect(new Set(account.proxy.calls.map(({ name }) => name))).toEqual(
      new Set(['DescribeAutoScalingGroups', 'DescribeLaunchTemplateVersions', 'DescribeInstances']),
    );
  });

  test('passes over what is sold out, and launches from the template of the type’s architecture', async () => {
    market.refuse = (type, zone) => (type === 'c5.xlarge' ? soldOut(type, zone) : undefined);
    const { launch, look } = await withPool();
    const order = orderOf(2, at('c5.xlarge', A), at('m6g.xlarge', B), at('m5.large', A));
    const { instances, failures } = await launch(order);
    const vms = await market.vms();
    const tags = {
      'davit/cluster': 'shop',
      'davit/pool': 'general',
      'kubernetes.io/cluster/shop': 'owned',
      'aws:ec2launchtemplate:id': pool['launch-templates'].arm64,
    };
    expect(vms).toMatchObject([0, 1].map(() => ({ ...at('m6g.xlarge', B), tags })));
    expect(idsOf(instances)).toEqual(idsOf(vms));
    expect(failures).toMatchObject([{ reason: 'Stockout', ...at('c5.xlarge', A) }]);
    const [{ targetSize, launchConfig, instances: listed }] = (await look()).groups;
    expect([targetSize, idsOf(listed)]).toEqual([2, idsOf(vms)]);
    expect(listed[0]).toMatchObject({ ...at('m6g.xlarge', B), token: order.token, launchConfig, kept: false });
  });

  test('buys spot by price and capacity, also from moto’s own fleet', async () => {
    account.proxy.on.CreateFleet = undefined;
    const { instances } = await (await withPool()).launch(orderOf(1, at('m5.large', B, 'spot')));
    const [{ tags: _tags, ...vm }] = await market.vms();
    expect([vm, instances]).toMatchObject([at('m5.large', B, 'spot'), [vm]]);
    const { input } = account.proxy.calls.find(({ name }) => name === 'CreateFleet');
    expect(input['SpotOptions.AllocationStrategy']).toBe('price-capacity-optimized');
  });

  test('buys nothing twice for a lost reply, though another process repeats it after the template has moved on', async () => {
    const { VpcId } = (await account.ec2.describeVpcs({})).Vpcs[0];
    const { Subnet } = await account.ec2.createSubnet({ VpcId, AvailabilityZone: A, CidrBlock: '172.31.200.0/24' });
    market = await openMarket(account);
    const { amd64 } = pool['launch-templates'];
    pool = { ...pool, subnets: [...pool.subnets, Subnet.SubnetId], 'launch-templates': { amd64: `${amd64}:$Latest` } };
    Object.assign(market, { losesReplies: 1, listsLate: true });
    const order = orderOf(2, at('m5.large', A), at('m5.xlarge', A));
    await expect((await withPool()).launch(order)).rejects.toThrow('may have taken effect');
    await account.ec2.createLaunchTemplateVersion({
      LaunchTemplateId: amd64,
      LaunchTemplateData: { ImageId: 'ami-1' },
    });

    const next = await withPool();
    expect(next.group.instances).toEqual([]);
    const { instances } = await next.launch(order);
    expect([instances.length, idsOf(instances)]).toEqual([2, idsOf(await market.vms())]);

    const changed = await next.launch({ ...order, count: 3 }).catch((error) => error);
    expect([changed.name, changed.cause.name]).toEqual(['Error', 'IdempotentParameterMismatch']);
  });

  test('is backed off when AWS refuses its fleet, but not when AWS is busy', async () => {
    const { launch } = await withPool();
    const codes = ['RequestLimitExceeded', 'UnauthorizedOperation'];
    account.proxy.on.CreateFleet = (call) => failure(call, 400, codes.shift(), 'You are not authorized.');
    const refusal = await launch(orderOf(1, at('m5.large', A))).catch((error) => error);
    expect([refusal instanceof RefusedError, refusal.launchFailure, codes]).toEqual([true, 'BadTemplate', []]);
  });

  test('ends only its own VMs', async () => {
    const { cloud, launch, fresh, look } = await withPool();
    const [doomed, kept] = (await launch(orderOf(2, at('m5.large', A)))).instances;
    const others = [
      { 'davit/cluster': 'other', 'davit/pool': 'general' },
      { 'davit/cluster': 'shop', 'davit/pool': 'batch' },
      { 'davit/cluster': 'shop' },
    ];
    for (const tags of others) {
      const Tags = Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
      const TagSpecifications = [{ ResourceType: 'instance', Tags }];
      await account.ec2.runInstances({ ImageId: 'ami-1', MinCount: 1, MaxCount: 1, TagSpecifications });
    }
    await account.ec2.createTags({ Resources: [instanceKey(kept.providerID)], Tags: [{ Key: KEEP_TAG, Value: '' }] });
    const all = idsOf(await market.vms());
    await cloud.remove(
      await fresh(),
      all.filter((id) => id !== kept.providerID),
      false,
      signal,
    );
    expect(idsOf(await market.vms())).toEqual(all.filter((id) => id !== doomed.providerID));
    expect(await cloud.confirmGone(all, signal)).toEqual([doomed.providerID]);
    expect(await cloud.inspect('general', kept.providerID, signal)).toMatchObject({ status: 'running' });

    const general = async (now) => (await look(now)).groups.find(({ name }) => name === 'general');
    expect(await general()).toMatchObject({
      targetSize: 1,
      failures: [],
      instances: [{ state: 'Stopping' }, { kept: true }],
    });
    expect((await general(Date.now() + 11 * MINUTE)).instances).toMatchObject([{ kept: true }]);
  });

  test('that was the last to leave the settings is listed until its VMs have gone', async () => {
    const before = await withPool();
    const { instances } = await before.launch(orderOf(1, at('m5.large', A)));
    const { group, cloud, fresh, look } = await started({}, before.discovery.notes);
    expect(group).toMatchObject({ name: 'general', managed: true, offerings: [], advice: [{ reason: 'PoolRemoved' }] });
    expect((await look(Date.now() + 600 * MINUTE)).groups).toHaveLength(1);
    expect(await account.provider().cloud.checkAccess(signal)).toMatchObject([{ reason: 'PoolRemoved' }]);
    await cloud.remove(await fresh(), idsOf(instances), false, signal);
    expect(await market.vms()).toEqual([]);
    expect(await look(Date.now() + 900 * MINUTE)).toMatchObject({
      groups: [],
      notes: expect.not.objectContaining({ pools: expect.anything() }),
    });
  });
});

describe('a group that chooses zones', () => {
  const withGroup = async () => started({ 'choose-zones': true });
  beforeEach(() => account.addGroup('workers', { zones: ZONES }));

  test('grows in the zone that is named, by what came, and names the zone that ran out', async () => {
    let stock = 2;
    market.refuse = (type, zone) => (stock-- > 0 ? undefined : soldOut(type, zone));
    const { group, launch } = await withGroup();
    expect(group).toMatchObject({ choosesZone: true, zones: ZONES });
    const { instances, failures } = await launch(orderOf(3, { zone: B }));
    expect(await market.vms()).toMatchObject([{ zone: B }, { zone: B }]);
    expect(await account.group('workers')).toEqual({ target: 2, vms: instances.map(({ providerID }) => providerID) });
    expect(failures).toMatchObject([{ reason: 'Stockout', zone: B }]);
    expect(account.proxy.calls.at(-1).input.RetryStrategy).toBe('none');
  });

  test('buys nothing twice for a lost reply, and takes no answer about its token for a refusal', async () => {
    const { launch } = await withGroup();
    const order = orderOf(2, { zone: A });
    market.losesReplies = 1;
    await expect(launch(order)).rejects.toThrow('may have taken effect');
    expect(idsOf((await launch(order)).instances)).toEqual(idsOf(await market.vms()));
    expect((await account.group('workers')).target).toBe(2);
    await expect(launch({ ...order, count: 1 })).rejects.toThrow('may have taken effect');
    account.proxy.on.LaunchInstances = (call) => failure(call, 500, 'IdempotentCallInProgress');
    await expect(launch(order)).rejects.toThrow('may have taken effect');
  });
});
