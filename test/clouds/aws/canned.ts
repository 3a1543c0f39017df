// The driver without a server: each SDK call is answered by its name, with what moto cannot describe.
import { AutoScalingClient } from '@aws-sdk/client-auto-scaling';
import { CloudWatchClient } from '@aws-sdk/client-cloudwatch';
import { EC2Client } from '@aws-sdk/client-ec2';
import { EKSClient } from '@aws-sdk/client-eks';
import { EventBridgeClient } from '@aws-sdk/client-eventbridge';
import { PricingClient } from '@aws-sdk/client-pricing';
import { SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { ServiceQuotasClient } from '@aws-sdk/client-service-quotas';
import { STSClient } from '@aws-sdk/client-sts';
import { expect, onTestFinished, vi } from 'vitest';
import { createAwsProvider } from '../../../shared/clouds/aws/provider.ts';
import { loadSettings } from '../../../shared/input/settings.ts';

export const signal = new AbortController().signal;
export const ENV = { AWS_REGION: 'us-east-1' };

/** By their prefix in IAM. */
const CLIENTS = {
  autoscaling: AutoScalingClient,
  cloudwatch: CloudWatchClient,
  ec2: EC2Client,
  eks: EKSClient,
  events: EventBridgeClient,
  pricing: PricingClient,
  secretsmanager: SecretsManagerClient,
  servicequotas: ServiceQuotasClient,
  sts: STSClient,
};

const CORES = { large: 2, xlarge: 4, '2xlarge': 8 };

export const typeOf = (InstanceType) => ({
  InstanceType,
  Hypervisor: 'nitro',
  SupportedUsageClasses: ['on-demand', 'spot'],
  VCpuInfo: { DefaultVCpus: CORES[InstanceType.split('.')[1]], DefaultThreadsPerCore: 2 },
  MemoryInfo: { SizeInMiB: CORES[InstanceType.split('.')[1]] * 4096 },
  ProcessorInfo: { SupportedArchitectures: [InstanceType.includes('g.') ? 'arm64' : 'x86_64'] },
  NetworkInfo: { MaximumNetworkInterfaces: 4, Ipv4AddressesPerInterface: 15 },
});

export const POOL = { name: 'general', 'launch-templates': { amd64: 'lt-1' }, subnets: ['subnet-a'] };

export const tagged = (tags) => ({ Tags: Object.entries(tags).map(([Key, Value]) => ({ Key, Value })) });

export const member = (InstanceId, more = {}) => ({
  InstanceId,
  AvailabilityZone: 'us-east-1a',
  LifecycleState: 'InService',
  LaunchTemplate: { LaunchTemplateId: 'lt-1', Version: '2' },
  ...more,
});

export const asg = (more = {}) => ({
  AutoScalingGroupName: 'w',
  MinSize: 0,
  MaxSize: 10,
  DesiredCapacity: more.Instances?.length ?? 0,
  AvailabilityZones: ['us-east-1a'],
  LaunchTemplate: { LaunchTemplateId: 'lt-1', Version: '2' },
  ...tagged({ 'k8s.io/cluster-autoscaler/enabled': 'true', 'k8s.io/cluster-autoscaler/shop': 'owned' }),
  ...more,
});

export function canned({ groups = [asg()], launch = {}, image = {}, config = {}, answers = {}, env = ENV } = {}) {
  const data = { ImageId: 'ami-1', InstanceType: 'm5.xlarge', ...launch };
  const vms = groups.flatMap(({ Instances = [] }) => Instances);
  const all = {
    CreateFleet: () => ({ Instances: [], Errors: [] }),
    DescribeAutoScalingGroups: () => ({ AutoScalingGroups: groups }),
    DescribeLaunchConfigurations: () => ({ LaunchConfigurations: [data] }),
    DescribeLaunchTemplateVersions: ({ LaunchTemplateId }) => ({
      LaunchTemplateVersions: [{ LaunchTemplateId, VersionNumber: 2, LaunchTemplateData: data }],
    }),
    DescribeImages: () => ({ Images: [{ Architecture: 'x86_64', RootDeviceName: '/dev/xvda', ...image }] }),
    DescribeInstanceTypes: ({ InstanceTypes = ['m5.xlarge'] }) => ({ InstanceTypes: InstanceTypes.map(typeOf) }),
    DescribeInstanceTypeOfferings: () => ({
      InstanceTypeOfferings: [{ InstanceType: 'm5.xlarge', Location: 'us-east-1a' }],
    }),
    DescribeSubnets: () => ({ Subnets: [{ SubnetId: 'subnet-a', AvailabilityZone: 'us-east-1a' }] }),
    DescribeInstances: ({ Filters }) => {
      const Instances = vms.map(({ InstanceId }) => ({ InstanceId, LaunchTime: new Date(1000) }));
      return { Reservations: Filters?.[0].Name === 'instance-id' ? [{ Instances }] : [] };
    },
    DescribeCluster: () => ({ cluster: { endpoint: 'https://shop.invalid', certificateAuthority: { data: 'UEVN' } } }),
    DescribeNodegroup: () => ({ nodegroup: { nodegroupName: 'pool' } }),
    DescribeAlarms: () => ({ MetricAlarms: [] }),
    DescribeCapacityReservations: () => ({ CapacityReservations: [] }),
    DescribeInstanceRefreshes: () => ({ InstanceRefreshes: [] }),
    DescribePolicies: () => ({ ScalingPolicies: [] }),
    DescribeScalingActivities: () => ({ Activities: [] }),
    DescribeSpotPriceHistory: () => ({ SpotPriceHistory: [] }),
    GetCallerIdentity: () => ({ Account: '123456789012' }),
    GetConsoleOutput: ({ InstanceId }) => ({ InstanceId }),
    GetInstanceTypesFromInstanceRequirements: () => ({ InstanceTypes: [] }),
    GetMetricData: () => ({ MetricDataResults: [{ Id: 'used', Values: [] }] }),
    GetProducts: () => ({ PriceList: [] }),
    GetSecretValue: () => ({ SecretString: 'kind: Config' }),
    GetServiceQuota: () => ({ Quota: { Value: 1000 } }),
    LaunchInstances: () => ({ Instances: [], Errors: [] }),
    PutEvents: () => ({ FailedEntryCount: 0, Entries: [{ EventId: '1' }] }),
    SetDesiredCapacity: () => ({}),
    SetInstanceProtection: () => ({}),
    TerminateInstanceInAutoScalingGroup: () => ({ Activity: { StatusCode: 'InProgress' } }),
    TerminateInstances: () => ({ TerminatingInstances: [] }),
    ...answers,
  };
  const calls = [];
  for (const [service, Client] of Object.entries(CLIENTS)) {
    const spy = vi
      .spyOn(Client.prototype, 'send')
      .mockImplementation(async ({ constructor: Command, input }, options) => {
        const name = Command.name.replace(/Command$/, '');
        calls.push({ name, action: `${service}:${name}`, input });
        if (!all[name]) throw new Error(`No answer to ${name} is canned.`);
        return all[name](input, options?.abortSignal);
      });
    onTestFinished(() => spy.mockRestore());
  }
  // The driver goes on without some answers, which would hide the error above.
  onTestFinished(() => expect(calls.filter(({ name }) => !all[name])).toEqual([]));
  const provider = createAwsProvider(loadSettings({ env: {}, config: { cluster: 'shop', ...config } }), env);
  const discover = (request = {}) =>
    provider.cloud.discover({ now: Date.now(), operations: {}, notes: {}, ...request }, signal);
  return {
    ...provider,
    calls,
    discover,
    first: async () => (await discover()).groups[0],
    inputsOf: (name) => calls.filter((call) => call.name === name).map(({ input }) => input),
  };
}
