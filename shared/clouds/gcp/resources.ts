import { GIBIBYTE, MEBIBYTE, type Resources, sumResources } from '../../model/quantity.ts';
import { sumOf } from '../../model/sum.ts';
import { bracketed, EVICTION_DISK_SHARE, EVICTION_MEMORY, reservedCpu } from '../common/reservations.ts';
import type { Declared } from './kube-env.ts';
import { gpusOf, type Launch } from './launch.ts';
import { familyOf } from './machines.ts';

const DISK = 'ephemeral-storage';
const DEFAULT_MAX_PODS = 110;
const LOCAL_SSD = 375 * GIBIBYTE;

// Estimates of what the kernel, the image's own partitions and the file system take. A real node corrects them.
const visibleMemory = (bytes: number): number => bytes - bytes / 64 - 80 * MEBIBYTE;
const visibleDisk = (bytes: number): number => Math.max(0, (bytes - 4.2 * GIBIBYTE) * 0.984);

const MEMORY_BRACKETS = [
  [4 * GIBIBYTE, 0.25],
  [4 * GIBIBYTE, 0.2],
  [8 * GIBIBYTE, 0.1],
  [112 * GIBIBYTE, 0.06],
  [Number.POSITIVE_INFINITY, 0.02],
] as const;

const localSsdsOf = ({ template }: Launch): number => Number(template.kubeEnv.ephemeral_storage_local_ssd_count) || 0;

const diskOf = (launch: Launch): number =>
  localSsdsOf(launch) * LOCAL_SSD || (launch.template.disks[0]?.gib ?? 0) * GIBIBYTE;

function gkeReservations(launch: Launch): Resources {
  const { machine } = launch;
  const [memory, disk, ssds] = [machine.memoryMib * MEBIBYTE, diskOf(launch), localSsdsOf(launch)];
  const ofDisk = ssds > 0 ? (ssds + 1) * 25 * GIBIBYTE : Math.min(disk / 2, 6 * GIBIBYTE + 0.35 * disk);
  return {
    cpu: machine.isSharedCore && familyOf(machine) === 'e2' ? 1060 : reservedCpu(machine.cpus * 1000),
    memory: memory < GIBIBYTE ? 255 * MEBIBYTE : bracketed(memory, MEMORY_BRACKETS),
    [DISK]: Math.min(ofDisk, 100 * GIBIBYTE),
  };
}

/** GKE advertises each partition of a GPU, and each share of that, as a GPU of its own. */
function gpuSlotsOf(launch: Launch): number {
  const { gpuPartitionSize = '', gpuSharingConfig } = launch.pool?.config.accelerators[0] ?? {};
  const partitions = Math.floor(7 / Number(/^([1-7])g\./.exec(gpuPartitionSize)?.[1] ?? 7));
  const gpus = sumOf(gpusOf(launch), ({ count }) => count);
  return gpus * partitions * (gpuSharingConfig?.maxSharedClientsPerGpu || 1);
}

function hugePagesOf({ pool }: Launch): Resources {
  const { hugepageSize2m, hugepageSize1g } = pool?.config.linuxNodeConfig.hugepages ?? {};
  return {
    ...(hugepageSize2m && { 'hugepages-2Mi': hugepageSize2m * 2 * MEBIBYTE }),
    ...(hugepageSize1g && { 'hugepages-1Gi': hugepageSize1g * GIBIBYTE }),
  };
}

function capacityOf(launch: Launch): Resources {
  const { machine, template, pool } = launch;
  const hasTwoThreads = !machine.isArm && !['t2d', 'h3', 'h4d'].includes(familyOf(machine));
  const [disk, gpus] = [diskOf(launch), gpuSlotsOf(launch)];
  return {
    cpu: 1000 * (template.threadsPerCore === 1 && hasTwoThreads ? Math.ceil(machine.cpus / 2) : machine.cpus),
    memory: Math.floor(visibleMemory(machine.memoryMib * MEBIBYTE)),
    pods: pool?.maxPodsConstraint?.maxPodsPerNode || Number(template.kubeEnv.max_pods) || DEFAULT_MAX_PODS,
    ...(disk > 0 && { [DISK]: Math.floor(visibleDisk(disk)) }),
    ...(gpus > 0 && { 'nvidia.com/gpu': gpus }),
    ...hugePagesOf(launch),
  };
}

/** What the template says is reserved beats GKE's formulas. A kubelet outside GKE reserves nothing unless told to. */
export function resourcesOf(launch: Launch, declared: Declared): { capacity: Resources; allocatable: Resources } {
  const capacity = capacityOf(launch);
  const forSystem = { ...(launch.pool && gkeReservations(launch)), ...declared.reserved };
  // The kubelet counts huge pages in the memory's capacity, but not in what is allocatable of it.
  const reserved = sumResources([forSystem, ...Object.values(hugePagesOf(launch)).map((memory) => ({ memory }))]);
  const evictionOf = (name: string, amount: number): number => {
    if (name === 'memory') return declared.evictionOf(name, amount) ?? EVICTION_MEMORY;
    return name === DISK ? (declared.evictionOf(name, amount) ?? amount * EVICTION_DISK_SHARE) : 0;
  };
  const left = Object.entries(capacity).map(([name, amount]) => [
    name,
    Math.max(0, Math.floor(amount - (reserved[name] ?? 0) - evictionOf(name, amount))),
  ]);
  return { capacity, allocatable: Object.fromEntries(left) };
}
