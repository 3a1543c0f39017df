import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { offeringKey } from '../../../shared/model/offering.ts';
import { HOUR, MINUTE } from '../../../shared/model/time.ts';
import { asg, canned, POOL, signal, tagged, typeOf } from './canned.ts';
import { listedPrice, soldOut } from './market.ts';

const [A, B] = ['us-east-1a', 'us-east-1b'];
const PRICES = { 'c5.large': 0.085, 'm5.xlarge': 0.192, 'm6g.xlarge': 0.154, 'g5.2xlarge': 1.212 };
const TYPES = Object.keys(PRICES);
const PLACES = TYPES.flatMap((type) => (type === 'g5.2xlarge' ? [A] : [A, B]).map((zone) => [type, zone]));
const UserData = Buffer.from('davit/unregistered:NoExecute').toString('base64');
const CAPACITY = 'karpenter.sh/capacity-type';
const trait = (name) => `karpenter.k8s.aws/instance-${name}`;
const requiring = (...all) => ({ requirements: all.map(([key, operator, ...values]) => ({ key, operator, values })) });
const WITH_SPOT = requiring([CAPACITY, 'Exists']);

const denied = () => {
  throw Object.assign(new Error('Not allowed.'), { name: 'AccessDenied', $response: { statusCode: 403 } });
};

const vm = (more = {}, tags = {}) => ({
  InstanceId: 'i-1',
  InstanceType: 'm5.xlarge',
  State: { Name: 'running' },
  LaunchTime: new Date(),
  SubnetId: 'subnet-a',
  Placement: { AvailabilityZone: A },
  ...tagged({
    'davit/cluster': 'shop',
    'davit/pool': 'general',
    'aws:ec2launchtemplate:id': 'lt-1',
    'aws:ec2launchtemplate:version': '2',
    ...tags,
  }),
  ...more,
});

function region({ pool = {}, vms = [], answers = {}, groups = [], launch = { UserData }, ...more } = {}) {
  const subnets = [
    { SubnetId: 'subnet-a', AvailabilityZone: A },
    { SubnetId: 'subnet-b', AvailabilityZone: B },
  ];
  const aws = canned({
    groups,
    launch,
    config: { pools: [{ ...POOL, subnets: ['subnet-a', 'subnet-b'], ...pool }] },
    answers: {
      DescribeInstanceTypes: ({ InstanceTypes = TYPES }) => ({ InstanceTypes: InstanceTypes.map(typeOf) }),
      DescribeInstanceTypeOfferings: () => ({
        InstanceTypeOfferings: PLACES.map(([InstanceType, Location]) => ({ InstanceType, Location })),
      }),
      DescribeSubnets: ({ Filters }) => ({
        Subnets: subnets.filter(({ SubnetId }) => Filters[0].Values.includes(SubnetId)),
      }),
      GetProducts: () => ({ PriceList: TYPES.map((type) => listedPrice(type, PRICES[type])) }),
      DescribeSpotPriceHistory: () => ({
        SpotPriceHistory: [{ InstanceType: 'm5.xlarge', AvailabilityZone: B, SpotPrice: '0.07' }],
      }),
      DescribeInstances: () => ({ Reservations: [{ Instances: vms }] }),
      ...answers,
    },
    ...more,
  });
  return { ...aws, pool: async (now = Date.now()) => (await aws.discover({ now })).groups.at(-1) };
}
const poolWith = (given) => region(given).pool();
const reasonsOf = ({ advice }) => advice.map(({ reason }) => reason);

describe('offerings', () => {
  test.each([
    [[], 'c5.large g5.2xlarge m5.xlarge'],
    [[[trait('category'), 'In', 'c', 'm']], 'c5.large m5.xlarge'],
    [[[trait('family'), 'NotIn', 'm5']], 'c5.large g5.2xlarge'],
    [[[trait('cpu'), 'Gt', 4]], 'g5.2xlarge'],
    [[[trait('cpu'), 'Gte', 4]], 'g5.2xlarge m5.xlarge'],
    [[[trait('memory'), 'Lt', 16384]], 'c5.large'],
    [
      [
        [trait('memory'), 'Lte', 16384],
        [trait('size'), 'NotIn', 'large'],
      ],
      'm5.xlarge',
    ],
    [[[trait('gpu-count'), 'Exists']], ''],
    [
      [
        [trait('gpu-count'), 'DoesNotExist'],
        ['kubernetes.io/os', 'In', 'linux'],
      ],
      'c5.large g5.2xlarge m5.xlarge',
    ],
    [[['topology.kubernetes.io/zone', 'In', B]], 'c5.large m5.xlarge'],
    [[['node.kubernetes.io/instance-type', 'In', 'm6g.xlarge', 'c5.large']], 'c5.large'],
  ])('the requirements %j leave "%s" to a pool with an amd64 template', async (requirements, types) => {
    const pool = await poolWith({ pool: requiring(...requirements) });
    expect([...new Set(pool.offerings.map(({ type }) => type))].join(' ')).toBe(types);
    expect(reasonsOf(pool)).toEqual(types ? [] : ['PoolCannotLaunch']);
  });

  test.each([
    [[], ['on-demand']],
    [[[CAPACITY, 'In', 'spot']], ['spot']],
    [[[CAPACITY, 'NotIn', 'spot']], ['on-demand']],
    [[[CAPACITY, 'In', 'reserved', 'spot', 'on-demand']], ['on-demand', 'spot']],
  ])('the requirements %j allow %j', async (requirements, expected) => {
    const aws = region({ pool: requiring(...requirements) });
    const { offerings } = await aws.pool();
    expect([...new Set(offerings.map(({ capacityType }) => capacityType))]).toEqual(expected);
    expect(aws.inputsOf('DescribeSpotPriceHistory').length > 0).toBe(expected.includes('spot'));
  });

  test('spot is offered only where it has a price, and at the on-demand price while none is known', async () => {
    const spotOf = ({ offerings }) => offerings.filter(({ capacityType }) => capacityType === 'spot');
    expect(spotOf(await poolWith({ pool: WITH_SPOT }))).toMatchObject([
      { type: 'm5.xlarge', zone: B, hourlyPrice: 0.07 },
    ]);
    const blind = await poolWith({ pool: WITH_SPOT, answers: { DescribeSpotPriceHistory: denied } });
    expect([spotOf(blind)[0].hourlyPrice, reasonsOf(blind)]).toEqual([PRICES['c5.large'], ['PoolUnpriced']]);
  });

  test('the pod limit is the pool’s, else the user data’s, else the type’s', async () => {
    const launch = { UserData: Buffer.from('maxPods: 40').toString('base64') };
    const podsOf = async (given) => (await poolWith(given)).offerings[0].allocatable.pods;
    const pool = { 'max-pods': 110 };
    expect([await podsOf({ launch, pool }), await podsOf({ launch }), await podsOf()]).toEqual([110, 40, 58]);
  });

  test('they have the devices that the pool declares', async () => {
    const { offerings } = await poolWith({ pool: { devices: '2 rdma.example.com' } });
    expect(offerings[0].devices).toMatchObject([{ driver: 'rdma.example.com', count: 2 }]);
  });

  test('they are built again only when the template or a list has changed', async () => {
    let maxPods = 20;
    const DescribeLaunchTemplateVersions = () => {
      const LaunchTemplateData = { UserData: Buffer.from(`maxPods: ${maxPods}`).toString('base64') };
      return { LaunchTemplateVersions: [{ LaunchTemplateId: 'lt-1', VersionNumber: maxPods, LaunchTemplateData }] };
    };
    const aws = region({ answers: { DescribeLaunchTemplateVersions } });
    const { offerings } = await aws.pool(0);
    expect((await aws.pool(HOUR)).offerings).toBe(offerings);
    maxPods = 30;
    expect((await aws.pool(HOUR)).offerings[0].allocatable.pods).toBe(30);
  });

  test('their quotas are read, and the pool’s own VMs are a floor on the use', async () => {
    const aws = region({ pool: WITH_SPOT, vms: [vm(), vm({ InstanceId: 'i-2', InstanceType: 'c5.large' })] });
    const quotas = await aws.cloud.readQuotas([await aws.pool()], signal);
    expect(quotas.map(({ name, used }) => [name.split(' ')[0], used])).toEqual([
      ['Standard/OnDemand', 6],
      ['Standard/Spot', 0],
      ['G/OnDemand', 0],
    ]);
  });
});

describe('trouble', () => {
  test.each([
    ['DescribeInstanceTypeOfferings', 'list of instance types: Not allowed'],
    ['DescribeSubnets', 'launch templates or subnets: Not allowed'],
  ])('without %s a pool cannot launch, and keeps its VMs', async (call, message) => {
    const { groups } = await region({ groups: [asg()], vms: [vm()], answers: { [call]: denied } }).discover();
    expect(groups).toMatchObject([
      { name: 'w', holds: [] },
      { targetSize: 1, offerings: [], holds: [{ blocks: 'grow', message: expect.stringContaining(message) }] },
    ]);
    expect(groups[1].instances).toMatchObject([{ hourlyPrice: 0.192, launchConfig: groups[1].launchConfig }]);
  });

  test.each([
    [{ launch: { InstanceMarketOptions: { MarketType: 'spot' } } }, 'PoolCannotLaunch', 'asks for spot'],
    [{ image: { Architecture: 'arm64' } }, 'PoolCannotLaunch', 'is given for amd64, and its image is for arm64'],
    [{ image: { Platform: 'windows' } }, 'PoolCannotLaunch', 'Windows'],
    [{ launch: {} }, 'PoolMisconfigured', 'does not mention the taint davit/unregistered'],
    [{ pool: { subnets: ['subnet-a', 'subnet-z'] } }, 'PoolMisconfigured', 'subnet-z'],
    [{ answers: { GetProducts: denied } }, 'PoolUnpriced', 'Not allowed'],
    [{ vms: [vm({ State: { Name: 'stopped' } })] }, 'PoolVmStopped', 'i-1'],
  ])('case %# is reported as %j', async (given, reason, words) => {
    expect((await poolWith(given)).advice).toMatchObject([{ reason, message: expect.stringContaining(words) }]);
  });

  test('a pool whose VMs cannot be listed is unreadable, not empty', async () => {
    const found = await region({ groups: [asg()], answers: { DescribeInstances: denied } }).discover();
    expect(found).toMatchObject({ groups: [{ name: 'w' }], unreadableGroups: [{ name: 'general' }] });
  });

  test('a pool with a group’s name is the one in error, and the name stays the group’s', async () => {
    const aws = region({ groups: [asg({ AutoScalingGroupName: 'general' })] });
    expect(await aws.discover()).toMatchObject({
      groups: [{ maxSize: 10 }],
      unreadableGroups: [{ name: 'pool/general' }],
    });
    expect((await aws.cloud.reread('general', signal)).maxSize).toBe(10);
  });

  test('Auto Mode holds a pool as it does a group', async () => {
    const answers = { DescribeCluster: () => ({ cluster: { computeConfig: { enabled: true } } }) };
    expect((await poolWith({ answers })).holds).toMatchObject([{ reason: 'OtherAutoscaler' }]);
  });

  test('the catalogue outlives a failed refresh, which is not tried again at once', async () => {
    let isDown = false;
    const GetProducts = () => (isDown ? denied() : { PriceList: [listedPrice('c5.large', 0.085)] });
    const aws = region({ answers: { GetProducts } });
    const { offerings } = await aws.pool(0);
    isDown = true;
    const askedBy = async (now) => {
      expect((await aws.pool(now)).offerings).toEqual(offerings);
      return aws.inputsOf('GetProducts').length;
    };
    const counts = [];
    for (const now of [23 * HOUR, 24 * HOUR, 24 * HOUR + 1000, 24 * HOUR + MINUTE]) counts.push(await askedBy(now));
    expect([offerings.length, counts]).toEqual([2, [1, 2, 2, 3]]);
  });

  test('a slow price list leaves the pool unpriced for one run, and the next reads on from its page', async () => {
    const timers = [];
    const timeout = vi
      .spyOn(AbortSignal, 'timeout')
      .mockImplementation(() => timers[timers.push(new AbortController()) - 1].signal);
    onTestFinished(() => timeout.mockRestore());
    let isSlow = true;
    async function GetProducts({ NextToken }, abortSignal) {
      if (!NextToken) return { PriceList: [listedPrice('c5.large', 0.085)], NextToken: 'more' };
      if (isSlow) for (const timer of timers) timer.abort();
      abortSignal.throwIfAborted();
      return { PriceList: [listedPrice('m5.xlarge', 0.192)] };
    }
    const aws = region({ vms: [vm()], answers: { GetProducts } });
    const first = await aws.pool();
    expect([first.targetSize, first.offerings.length, reasonsOf(first)]).toEqual([1, 5, ['PoolUnpriced']]);
    isSlow = false;
    expect((await aws.pool()).offerings.map(({ hourlyPrice }) => hourlyPrice)).toEqual([0.085, 0.085, 0.192, 0.192]);
    expect(aws.inputsOf('GetProducts').map(({ NextToken }) => NextToken)).toEqual([undefined, 'more', 'more']);
  });
});

describe('VMs', () => {
  const order = (...offerings) => ({ token: 'token', count: 1, offerings });
  const M5 = { type: 'm5.xlarge', zone: A, capacityType: 'on-demand' };
  const BEFORE = { labels: { a: '1', b: '2' } };

  test.each([
    [{ labels: { b: '2', a: '1' } }, false],
    [{ limits: { cpu: 8 } }, false],
    [requiring([trait('category'), 'In', 'm']), false],
    [{ subnets: ['subnet-a'] }, false],
    [{ labels: { a: '1' } }, true],
    [{ taints: [{ key: 'team', effect: 'NoSchedule' }] }, true],
    [{ 'launch-templates': { amd64: 'lt-9' } }, true],
    [{ subnets: ['subnet-b'] }, true],
    [requiring([trait('category'), 'In', 'c']), true],
    [requiring([CAPACITY, 'In', 'spot']), true],
  ])('after the change %j, that a VM is outdated is %s', async (change, isOutdated) => {
    const before = region({ pool: BEFORE });
    await before.cloud.launch(await before.pool(), order(M5), signal);
    const [{ Tags }] = before.inputsOf('CreateFleet')[0].TagSpecifications;
    const vms = [vm({}, Object.fromEntries(Tags.map(({ Key, Value }) => [Key, Value])))];
    const { launchConfig, instances } = await poolWith({ pool: { ...BEFORE, ...change }, vms });
    expect(instances[0].launchConfig !== launchConfig).toBe(isOutdated);
  });

  test('one from an earlier version of the template is outdated, and its failure is forgotten', async () => {
    const ended = { State: { Name: 'terminated' }, StateReason: { Code: 'Client.InternalError' } };
    const pool = await poolWith({ vms: [vm(ended, { 'aws:ec2launchtemplate:version': '1' })] });
    expect([pool.instances[0].launchConfig === pool.launchConfig, pool.failures]).toEqual([false, []]);
  });

  test('one that an Auto Scaling group owns is not the pool’s, whatever its tags', async () => {
    expect((await poolWith({ vms: [vm({}, { 'aws:autoscaling:groupName': 'w' })] })).instances).toEqual([]);
  });

  test.each([
    ['Client.InvalidKMSKey.InvalidState', ['BadTemplate */*/*']],
    ['Client.InternalError', ['BadTemplate */*/*']],
    ['Client.VolumeLimitExceeded', ['Quota */*/*']],
    ['Server.InternalError', [`Other ${offeringKey(M5)}`]],
    ['Server.InsufficientInstanceCapacity', [`Stockout ${offeringKey(M5)}`]],
    ['Server.SpotInstanceTermination', []],
    ['Client.UserInitiatedShutdown', []],
  ])('one that ended with %s gives the failures %j', async (Code, failures) => {
    const pool = await poolWith({ vms: [vm({ State: { Name: 'terminated' }, StateReason: { Code, Message: Code } })] });
    expect(pool).toMatchObject({ targetSize: 0, instances: [{ state: 'Stopping' }] });
    expect(pool.failures.map((failure) => `${failure.reason} ${offeringKey(failure)}`)).toEqual(failures);
  });

  test.each([
    [...soldOut('m5.xlarge', A), 'm5.xlarge', 'spot', `Stockout m5.xlarge/${A}/spot`],
    ['UnfulfillableCapacity', 'Unable to fulfill capacity.', 'm5.xlarge', 'spot', `Stockout m5.xlarge/${A}/spot`],
    [
      'VcpuLimitExceeded',
      'You have requested more vCPU capacity.',
      'g5.2xlarge',
      'on-demand',
      'Quota g5.2xlarge/*/on-demand',
    ],
    [
      'MaxSpotInstanceCountExceeded',
      'Max spot instance count exceeded',
      'g5.2xlarge',
      'spot',
      'Quota g5.2xlarge/*/spot',
    ],
    ['MaxSpotInstanceCountExceeded', 'Max spot instance count exceeded', 'm5.xlarge', 'spot', 'Quota */*/spot'],
    ['AuthFailure.ServiceLinkedRoleCreationNotPermitted', 'No role.', 'm5.xlarge', 'spot', 'Other */*/spot'],
    ['InsufficientFreeAddressesInSubnet', 'There are not enough.', 'm5.xlarge', 'spot', `NoAddresses */${A}/*`],
    ['InvalidSubnetID.NotFound', 'It does not exist.', 'm5.xlarge', 'spot', `BadTemplate */${A}/*`],
    ['InvalidParameterCombination', 'UEFI is not supported.', 'm5.xlarge', 'spot', `BadTemplate m5.xlarge/${A}/*`],
    ['InvalidAMIID.NotFound', 'The image id does not exist.', 'm5.xlarge', 'spot', 'BadTemplate */*/*'],
    [undefined, undefined, 'm5.xlarge', 'spot', `Other m5.xlarge/${A}/spot`],
  ])('a fleet’s error %s (%s) for %s %s is %s', async (ErrorCode, ErrorMessage, type, capacityType, expected) => {
    const CreateFleet = ({ LaunchTemplateConfigs: [{ Overrides }] }) => ({
      Errors: ErrorCode && [{ ErrorCode, ErrorMessage, LaunchTemplateAndOverrides: { Overrides: Overrides[0] } }],
    });
    const aws = region({ answers: { CreateFleet } });
    const { failures } = await aws.cloud.launch(await aws.pool(), order({ type, zone: A, capacityType }), signal);
    expect(failures.map((failure) => `${failure.reason} ${offeringKey(failure)}`)).toEqual([expected]);
  });

  test('orders spread over a zone’s subnets, and pass over a full one', async () => {
    const Subnets = Object.entries({ 'subnet-a': 3, 'subnet-b': 200, 'subnet-c': 900 }).map(
      ([SubnetId, AvailableIpAddressCount]) => ({ SubnetId, AvailableIpAddressCount, AvailabilityZone: A }),
    );
    const aws = region({ answers: { DescribeSubnets: () => ({ Subnets }) } });
    const pool = await aws.pool();
    for (const token of 'abcdefghij') await aws.cloud.launch(pool, { ...order(M5), token }, signal);
    const used = aws.inputsOf('CreateFleet').map((input) => input.LaunchTemplateConfigs[0].Overrides[0].SubnetId);
    expect(new Set(used)).toEqual(new Set(['subnet-b', 'subnet-c']));
  });
});

test('without pools, nothing is asked for them', async () => {
  const aws = canned();
  await aws.discover({ notes: (await aws.discover()).notes });
  expect(['DescribeInstances', 'DescribeSubnets', 'DescribeInstanceTypeOfferings'].flatMap(aws.inputsOf)).toEqual([]);
});
