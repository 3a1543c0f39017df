import type { InstanceTypeInfo } from '@aws-sdk/client-ec2';
import type { Labels } from '../../../model/selectors.ts';
import { type INSTANCE_TRAITS, traitLabel } from '../../../model/settings/pools.ts';
import { type Machine, machineOf } from '../machines.ts';

export type Architecture = 'amd64' | 'arm64';

/** One entry of the catalogue. */
export interface InstanceType {
  readonly machine: Machine;
  /** Absent for a Mac, which needs a dedicated host. */
  readonly architecture: Architecture | undefined;
  /** Such as `on-demand` and `spot`. */
  readonly soldAs: readonly string[];
  /** Karpenter's labels for it. */
  readonly labels: Labels;
}

type Traits = Partial<Record<(typeof INSTANCE_TRAITS)[number], string | number | boolean | undefined>>;

/** `m6a.xlarge` is of category m and generation 6, and `u-6tb1.metal` of u and 1. */
const TYPE_NAME = /^(([a-z]+)(?:-\d+tb)?(\d+)?[^.]*)\.(.+)$/;

function nameTraits(type: string): Traits {
  const [, family, category, generation, size] = TYPE_NAME.exec(type) ?? [];
  return { family, category, generation, size };
}

function deviceTraits({ GpuInfo, NeuronInfo, InferenceAcceleratorInfo }: InstanceTypeInfo): Traits {
  const [gpu] = GpuInfo?.Gpus ?? [];
  const neuron = NeuronInfo?.NeuronDevices?.map((device) => ({ ...device, Manufacturer: 'AWS' }));
  const [accelerator] = neuron ?? InferenceAcceleratorInfo?.Accelerators ?? [];
  return {
    'gpu-name': gpu?.Name,
    'gpu-manufacturer': gpu?.Manufacturer,
    'gpu-count': gpu?.Count,
    'gpu-memory': gpu?.MemoryInfo?.SizeInMiB,
    'accelerator-name': accelerator?.Name,
    'accelerator-manufacturer': accelerator?.Manufacturer,
    'accelerator-count': accelerator?.Count,
  };
}

function traitsOf(info: InstanceTypeInfo): Traits {
  const { ProcessorInfo: processor, NetworkInfo: network, InstanceStorageInfo: storage } = info;
  const thousands = (amount: number | undefined): number | undefined => amount && Math.round(amount * 1000);
  return {
    ...nameTraits(info.InstanceType ?? ''),
    ...deviceTraits(info),
    cpu: info.VCpuInfo?.DefaultVCpus,
    'cpu-manufacturer': processor?.Manufacturer,
    'cpu-sustained-clock-speed-mhz': thousands(processor?.SustainedClockSpeedInGhz),
    memory: info.MemoryInfo?.SizeInMiB,
    hypervisor: info.Hypervisor,
    'encryption-in-transit-supported': network?.EncryptionInTransitSupported,
    'local-nvme': storage?.NvmeSupport === 'unsupported' ? undefined : storage?.TotalSizeInGB,
    'network-bandwidth': thousands(
      network?.NetworkCards?.reduce((sum, card) => sum + (card.BaselineBandwidthInGbps ?? 0), 0) || undefined,
    ),
    'ebs-bandwidth': info.EbsInfo?.EbsOptimizedInfo?.MaximumBandwidthInMbps,
  };
}

const asLabelValue = (value: unknown): string =>
  String(value)
    .toLowerCase()
    .replace(/[^a-z0-9.]+/g, '-')
    .replace(/^[-.]+|[-.]+$/g, '');

export function instanceTypeOf(info: InstanceTypeInfo): InstanceType {
  const supported = info.ProcessorInfo?.SupportedArchitectures ?? [];
  const traits = Object.entries(traitsOf(info)).filter(([, value]) => value !== undefined);
  return {
    machine: machineOf(info),
    architecture: supported.includes('arm64') ? 'arm64' : supported.includes('x86_64') ? 'amd64' : undefined,
    soldAs: info.SupportedUsageClasses ?? [],
    labels: Object.fromEntries(traits.map(([trait, value]) => [traitLabel(trait), asLabelValue(value)])),
  };
}
