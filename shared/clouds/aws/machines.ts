import { hash } from 'node:crypto';
import {
  type _InstanceType,
  DescribeInstanceTypesCommand,
  GetInstanceTypesFromInstanceRequirementsCommand,
  type InstanceRequirementsRequest,
  type InstanceTypeInfo,
} from '@aws-sdk/client-ec2';
import * as z from 'zod';
import { HOUR } from '../../model/time.ts';
import { type Image, type Launch, UnknownLaunchError } from './launch.ts';
import type { ListedGroup } from './listing.ts';
import { allPages, inBatches } from './paging.ts';
import { quotaClassOf } from './quota-classes.ts';
import type { Survey } from './survey.ts';

const machineSchema = z.object({
  /** The smallest type, which also sets the price. */
  type: z.string(),
  /** The group can launch other types too. */
  several: z.boolean(),
  uneven: z.boolean(),
  /** Absent where the types disagree. */
  architecture: z.string().optional(),
  quotaClass: z.string().optional(),
  /** In vCPUs. */
  cores: z.number(),
  physicalCores: z.number(),
  threadsPerCore: z.number(),
  mebibytes: z.number(),
  interfaces: z.number(),
  addressesEach: z.number(),
  branchInterfaces: z.number(),
  devices: z.record(z.string(), z.number()),
});

/** What every machine that a group can launch has at least. */
export type Machine = z.infer<typeof machineSchema>;

export const digest = (value: unknown): string => hash('sha256', JSON.stringify(value)).slice(0, 10);

const GPU_RESOURCES: Readonly<Record<string, string>> = {
  NVIDIA: 'nvidia.com/gpu',
  AMD: 'amd.com/gpu',
  Habana: 'habana.ai/gaudi',
};

const BRANCH_INTERFACES = [
  { cores: 64, interfaces: 107 },
  { cores: 16, interfaces: 54 },
  { cores: 8, interfaces: 38 },
  { cores: 4, interfaces: 18 },
  { cores: 2, interfaces: 9 },
  { cores: 1, interfaces: 4 },
];

/** How many pods can have security groups of their own. No API tells, so this is the usual figure for the size. */
function branchInterfacesOf({ InstanceType, Hypervisor, BareMetal, VCpuInfo }: InstanceTypeInfo): number {
  if (/^t\d/.test(InstanceType ?? '') || !(Hypervisor === 'nitro' || BareMetal)) return 0;
  return BRANCH_INTERFACES.find(({ cores }) => cores <= (VCpuInfo?.DefaultVCpus ?? 0))?.interfaces ?? 0;
}

export function machineOf(info: InstanceTypeInfo): Machine {
  const { InstanceType: type = '', NetworkInfo: network } = info;
  const card = network?.NetworkCards?.find((each) => each.NetworkCardIndex === network.DefaultNetworkCardIndex);
  const devices: Record<string, number> = {};
  for (const { Manufacturer = '', Count = 0, LogicalGpuCount = 0 } of info.GpuInfo?.Gpus ?? []) {
    const resource = GPU_RESOURCES[Manufacturer];
    if (resource) devices[resource] = Count || LogicalGpuCount;
  }
  for (const { Count = 0, CoreInfo } of info.NeuronInfo?.NeuronDevices ?? []) {
    devices['aws.amazon.com/neuron'] = Count;
    if (CoreInfo?.Count) devices['aws.amazon.com/neuroncore'] = Count * CoreInfo.Count;
  }
  const { DefaultVCpus: cores = 0, DefaultThreadsPerCore: threadsPerCore = 1 } = info.VCpuInfo ?? {};
  return {
    type,
    several: false,
    uneven: false,
    architecture: info.ProcessorInfo?.SupportedArchitectures?.includes('arm64') ? 'arm64' : 'amd64',
    quotaClass: quotaClassOf(type),
    cores,
    physicalCores: cores / threadsPerCore,
    threadsPerCore,
    mebibytes: info.MemoryInfo?.SizeInMiB ?? 0,
    interfaces: card?.MaximumNetworkInterfaces ?? network?.MaximumNetworkInterfaces ?? 1,
    addressesEach: network?.Ipv4AddressesPerInterface ?? 1,
    branchInterfaces: branchInterfacesOf(info),
    devices,
  };
}

function lesserOf(a: Machine, b: Machine): Machine {
  const shared = Object.entries(a.devices).map(([name, n]) => [name, Math.min(n, b.devices[name] ?? 0)] as const);
  return {
    type: a.type,
    several: true,
    uneven: a.uneven || a.cores !== b.cores || Math.abs(a.mebibytes / b.mebibytes - 1) > 0.1,
    architecture: a.architecture === b.architecture ? a.architecture : undefined,
    quotaClass: a.quotaClass === b.quotaClass ? a.quotaClass : undefined,
    cores: Math.min(a.cores, b.cores),
    physicalCores: Math.min(a.physicalCores, b.physicalCores),
    threadsPerCore: Math.min(a.threadsPerCore, b.threadsPerCore),
    mebibytes: Math.min(a.mebibytes, b.mebibytes),
    interfaces: Math.min(a.interfaces, b.interfaces),
    addressesEach: Math.min(a.addressesEach, b.addressesEach),
    branchInterfaces: Math.min(a.branchInterfaces, b.branchInterfaces),
    devices: Object.fromEntries(shared.filter(([, n]) => n > 0)),
  };
}

const ARCHITECTURES = ['x86_64', 'arm64'] as const;

function typesMeeting({ aws, signal }: Survey, requirements: object, image: Image): Promise<string[]> {
  const ask = (NextToken: string | undefined): GetInstanceTypesFromInstanceRequirementsCommand =>
    new GetInstanceTypesFromInstanceRequirementsCommand({
      ArchitectureTypes: ARCHITECTURES.filter((each) => image.architecture?.startsWith(each) ?? true),
      VirtualizationTypes: ['hvm'],
      // Auto Scaling and EC2 describe requirements in the shape in which EC2 takes them.
      InstanceRequirements: requirements as InstanceRequirementsRequest,
      NextToken,
    });
  return allPages(
    (token) => aws.ec2.send(ask(token), { abortSignal: signal }),
    (page) => page.InstanceTypes?.flatMap(({ InstanceType }) => InstanceType ?? []),
  );
}

export function describeTypes(
  { aws, signal }: Pick<Survey, 'aws' | 'signal'>,
  types: readonly string[],
): Promise<Machine[]> {
  return inBatches([...new Set(types)] as _InstanceType[], 100, (InstanceTypes) =>
    allPages(
      (NextToken) =>
        aws.ec2.send(new DescribeInstanceTypesCommand({ InstanceTypes, NextToken }), { abortSignal: signal }),
      (page) => page.InstanceTypes?.map(machineOf),
    ),
  );
}

/** Each choice is an instance type, or requirements that select some. */
export function choicesOf({ asg }: ListedGroup, launch: Launch): (string | object)[] {
  const overrides = asg.MixedInstancesPolicy?.LaunchTemplate?.Overrides ?? [];
  const mixed = overrides.flatMap<string | object>((each) => each.InstanceType ?? each.InstanceRequirements ?? []);
  return mixed.length > 0 ? mixed : [launch.type ?? launch.requirements ?? []].flat();
}

export function readMachine(survey: Survey, choices: readonly (string | object)[], image: Image): Promise<Machine> {
  const key = `machine:${digest([choices, image.architecture])}`;
  return survey.notebook.recall(key, machineSchema, 24 * HOUR, async () => {
    const types = await Promise.all(
      choices.map((choice) => (typeof choice === 'string' ? choice : typesMeeting(survey, choice, image))),
    );
    const machines = await describeTypes(survey, types.flat());
    if (machines.length === 0) throw new UnknownLaunchError('It names no instance type that this region offers.');
    return machines.sort((a, b) => a.cores - b.cores || a.mebibytes - b.mebibytes).reduce(lesserOf);
  });
}
