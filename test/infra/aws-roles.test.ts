// Real runs show which of the cloud port's methods each function uses, and the driver which calls each of those makes.

import { expect, test } from 'vitest';
import { resolvedJson } from '../../infra/aws/cloudformation.ts';
import { readParams } from '../../infra/aws/params.ts';
import { policyOf, statementsOf } from '../../infra/aws/roles.ts';
import { createAwsWake } from '../../shared/clouds/aws/wake.ts';
import { HOUR, MINUTE } from '../../shared/model/time.ts';
import { asg, canned, ENV, member, POOL, signal, tagged } from '../clouds/aws/canned.ts';
import { simulate } from '../support/simulation.ts';
import { instantFleet, NODE_ROLE, onVm, PLACE } from './aws-launches.ts';
import { configFile } from './config-file.ts';
import { denied } from './iam.ts';

/** A node is spare, a VM never joins, and a launch never comes. */
async function methodsByFunction() {
  const { world, scale, reap } = await simulate({
    cloud: 'aws',
    groups: [
      { name: 'spare', size: 2, minSize: 1, maxSize: 2 },
      { name: 'broken', size: 0, maxSize: 1 },
      { name: 'sold-out', size: 1, minSize: 1, maxSize: 3 },
    ],
  });
  world.cloud.group('broken').fate = 'NeverJoins';
  world.cloud.group('sold-out').obstruction = { reason: 'Stockout', message: 'None left.' };
  const used = { scaler: new Set(), reaper: new Set() };
  const noting = (name, settings) => ({ settings, intercept: ({ method }, send) => used[name].add(method) && send() });
  const growing = { 'enforce-node-group-min-size': true };
  world.cloud.group('broken').minSize = 1;
  world.cloud.group('sold-out').minSize = 3;
  await scale(noting('scaler', growing));
  world.cloud.group('sold-out').minSize = 1;
  for (let round = 0; round < 8; round++) {
    await world.advance(5 * MINUTE);
    await scale(noting('scaler'));
    await reap(noting('reaper'));
  }
  return used;
}

const VM = 'aws:///us-east-1a/i-1';
const InstanceRequirements = { VCpuCount: { Min: 4 } };

/** Between them, these groups call for every read that a discovery can make. */
const GROUPS = [
  asg({ Instances: [member('i-1', { ProtectedFromScaleIn: true })], DesiredCapacity: 2 }),
  asg({ AutoScalingGroupName: 'old', LaunchConfigurationName: 'old' }),
  asg({ AutoScalingGroupName: 'eks', ...tagged({ 'eks:cluster-name': 'shop', 'eks:nodegroup-name': 'pool' }) }),
  asg({
    AutoScalingGroupName: 'mixed',
    MixedInstancesPolicy: {
      LaunchTemplate: { Overrides: [{ InstanceType: 'm5.large' }, { InstanceRequirements }] },
      InstancesDistribution: { OnDemandPercentageAboveBaseCapacity: 50 },
    },
  }),
];

async function actionsOf(methods, secret) {
  const config = { nodes: '0:5:pool', 'kubeconfig-secret': secret };
  const { cloud, calls, discover, signIn, readSecret } = canned({ groups: GROUPS, config });
  const [fresh, { groups }] = [await cloud.reread('w', signal), await discover()];
  calls.length = 0;
  const uses = {
    // Late enough for every note of the first discovery to have expired.
    discover: () => discover({ now: Date.now() + 48 * HOUR }),
    readQuotas: () => cloud.readQuotas(groups, signal),
    reread: () => cloud.reread('eks', signal),
    confirmGone: () => cloud.confirmGone([VM], signal),
    inspect: () => cloud.inspect('w', VM, signal),
    checkAccess: () => cloud.checkAccess(signal),
    listOfferings: () => cloud.listOfferings(signal),
    grow: () => cloud.grow(fresh, 3, 'token', signal),
    launch: () => cloud.launch(fresh, { token: 'token', count: 1, offerings: [{ zone: 'us-east-1a' }] }, signal),
    remove: () => cloud.remove(fresh, [VM], false, signal),
    withdraw: () => cloud.withdraw(fresh, 1, signal),
    protect: () => cloud.protect(fresh, [VM], true, signal),
  };
  expect(Object.keys(uses).sort()).toEqual(Object.keys(cloud).sort());
  await (secret ? readSecret(secret, signal) : signIn(signal));
  for (const method of methods) await uses[method]?.();
  if (methods.includes('wake')) await createAwsWake({ cluster: 'shop' }, ENV).wakeScaler(signal);
  // Anyone may ask who they are.
  return new Set(calls.map(({ action }) => action).filter((action) => action !== 'sts:GetCallerIdentity'));
}

const used = await methodsByFunction();
const DOCTOR = ['checkAccess', 'discover', 'readQuotas'];
const METHODS = { scaler: [...used.scaler, ...DOCTOR], reaper: [...used.reaper, ...DOCTOR], watcher: ['wake'] };

test.each(
  Object.keys(METHODS).flatMap((name) => [
    [name, undefined],
    [name, 'kube'],
  ]),
)('the %s’s role has no action missing, and none spare (secret: %s)', async (name, secret) => {
  const params = readParams(['cluster=shop', ...(secret ? [`kubeconfig-secret=${secret}`] : [])]);
  const allowed = new Set(statementsOf(name, params).flatMap(({ Action }) => Action));
  expect(await actionsOf(METHODS[name], secret)).toEqual(allowed);
});

/** What AWS asks of the caller of a launch, and the driver never calls. */
const IMPLIED = [
  'ec2:CreateTags',
  'ec2:RunInstances',
  'iam:CreateServiceLinkedRole',
  'iam:PassRole',
  'ssm:GetParameters',
];

test.each(['scaler', 'reaper'])(
  'with pools and chosen zones, the %s’s role gains what the driver uses',
  async (name) => {
    const config = { pools: [POOL], 'choose-zones': true };
    let Instances = [];
    const answers = { DescribeInstances: () => ({ Reservations: [{ Instances }] }) };
    const { cloud, calls, discover, inputsOf } = canned({
      groups: [asg({ AvailabilityZones: ['us-east-1a', 'us-east-1b'] })],
      config,
      answers,
    });
    const offering = { type: 'm5.xlarge', zone: 'us-east-1a', capacityType: 'on-demand' };
    const launch = async (group) =>
      cloud.launch(await cloud.reread(group, signal), { token: 'a', count: 1, offerings: [offering] }, signal);
    await discover();
    await cloud.checkAccess(signal);
    for (const group of ['general', 'w']) await launch(group);
    const [
      {
        LaunchTemplateConfigs: [{ LaunchTemplateSpecification, Overrides }],
        TagSpecifications,
      },
    ] = inputsOf('CreateFleet');
    const { Tags } = TagSpecifications.find(({ ResourceType }) => ResourceType === 'instance');
    const Placement = { AvailabilityZone: 'us-east-1a' };
    Instances = [{ InstanceId: 'i-1', InstanceType: 'm5.xlarge', State: { Name: 'running' }, Placement, Tags }];
    await cloud.remove(await cloud.reread('general', signal), [VM], false, signal);

    const params = readParams([
      'cluster=shop',
      `config=${configFile(JSON.stringify(config))}`,
      `node-roles=${NODE_ROLE}`,
    ]);
    const before = statementsOf(name, readParams('cluster=shop')).flatMap(({ Action }) => Action);
    const beyond = (actions) =>
      new Set(actions.filter((action) => ![...before, 'sts:GetCallerIdentity'].includes(action)));
    const called = calls.map(({ action }) => action);
    const needed =
      name === 'scaler'
        ? [...called, ...IMPLIED]
        : called.filter((action) => !/CreateFleet|LaunchInstances/.test(action));
    expect(beyond(statementsOf(name, params).flatMap(({ Action }) => Action))).toEqual(beyond(needed));

    const tags = Object.fromEntries(Tags.map(({ Key, Value }) => [Key, Value]));
    const fleet = instantFleet({
      template: LaunchTemplateSpecification.LaunchTemplateId,
      subnet: Overrides[0].SubnetId,
      tags,
    });
    const checks = [...onVm('ec2:TerminateInstances', tags), ...(name === 'scaler' ? fleet : [])];
    expect(denied(JSON.parse(resolvedJson(policyOf(name, params), PLACE)), checks)).toEqual([]);
  },
);
