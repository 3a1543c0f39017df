import { hash } from 'node:crypto';
import type { AgentPool } from '@azure/arm-containerservice';
import { DEVICES_TAG } from '../../model/device-hint.ts';
import type { NodeShape } from '../../model/node.ts';
import { GIBIBYTE, MEBIBYTE } from '../../model/quantity.ts';
import { ARCH_LABEL, INSTANCE_TYPE_LABEL, OS_LABEL, REGION_LABEL, ZONE_LABEL } from '../../model/well-known.ts';
import { type Hint, type Hints, readHints } from '../common/hints.ts';
import { bracketed, EVICTION_DISK_SHARE, EVICTION_MEMORY } from '../common/reservations.ts';
import { aksLabels } from './aks-labels.ts';
import { tagOf, zoneOf } from './names.ts';
import type { VmSize } from './sizes.ts';
import type { Source } from './sources.ts';

const HINT_TAG = /^k8s\.io_cluster-autoscaler_node-template_([^_]*)_?(.*)$/i;
const SPOT = 'kubernetes.azure.com/scalesetpriority';
const CSI_ZONE = 'topology.disk.csi.azure.com/zone';
const AMD_GPU_SIZE = /^Standard_(NV\d+as_v4|NG|.*(MI\d+|V710))/i;
/** Azure lists their FPGAs as GPUs. */
const FPGA_SIZE = /^Standard_NP/i;

/** The share of a VM's advertised memory, and of its disk, that the kubelet gets to see. On the low side. */
const VISIBLE_SHARE = 0.95;

export const isSpot = ({ aks, scaleSet }: Source): boolean =>
  aks ? aks.pool.scaleSetPriority === 'Spot' : /^(Spot|Low)$/.test(scaleSet?.virtualMachineProfile?.priority ?? '');

export function isWindows({ aks, scaleSet }: Source): boolean {
  const { osProfile, storageProfile } = scaleSet?.virtualMachineProfile ?? {};
  return (aks?.pool.osType ?? storageProfile?.osDisk?.osType) === 'Windows' || !!osProfile?.windowsConfiguration;
}

export function sizeNamesOf({ aks, scaleSet }: Source): string[] {
  const names = scaleSet?.skuProfile?.vmSizes?.map(({ name }) => name) ?? [aks?.pool.vmSize ?? scaleSet?.sku?.name];
  return names.filter((name) => name !== undefined);
}

function poolHints({ nodeLabels = {}, nodeTaints = [] }: AgentPool): Hint[] {
  const labels = Object.entries(nodeLabels ?? {}).map(([key, value]) => ({ kind: 'label', key, value, source: key }));
  const taints = (nodeTaints ?? []).map((taint) => {
    const [, key = '', value = ''] = /^([^=:]*)=?(.*)$/.exec(taint) ?? [];
    return { kind: 'taint', key, value, source: `the taint ${key}` };
  });
  return [...labels, ...taints];
}

/** A tag's name cannot hold a slash, so `_` stands for one and `~2` for an underscore. */
export function hintsOf({ name, tags, aks }: Source): Hints {
  const tagged = Object.entries(tags).flatMap(([tag, value]) => {
    const [, kind, key = ''] = HINT_TAG.exec(tag) ?? [];
    const decoded = key.replaceAll('_', '/').replaceAll('~2', '_');
    return kind === undefined ? [] : [{ kind: kind.toLowerCase(), key: decoded, value, source: `tag ${tag}` }];
  });
  return readHints(name, [...(aks ? poolHints(aks.pool) : []), ...tagged], tagOf(tags, DEVICES_TAG));
}

export function zonesOf({ aks, scaleSet, region }: Source): string[] | undefined {
  const zones = aks?.pool.availabilityZones ?? scaleSet?.zones;
  return zones?.length ? zones.toSorted().map((zone) => zoneOf(region, zone)) : undefined;
}

/** A VM in no zone has its fault domain in the zone's label. */
export const NO_ZONE = '0';

/** The template is in the group's first zone. */
function zoneLabels(source: Source): Record<string, string> {
  const zone = zonesOf(source)?.[0];
  return { [ZONE_LABEL]: zone ?? NO_ZONE, [CSI_ZONE]: zone ?? '' };
}

function gpuVendorOf({ name, gpus }: VmSize): string | undefined {
  if (gpus === 0 || FPGA_SIZE.test(name)) return undefined;
  return AMD_GPU_SIZE.test(name) ? 'amd' : 'nvidia';
}

/** AKS reserves 60, 100, 140, 180, 260, 420 and 740 millicores of 1, 2, 4, 8, 16, 32 and 64 cores. */
const reservedMillicores = (cores: number): number =>
  bracketed(cores, [
    [1, 60],
    [1, 40],
    [2, 20],
    [Number.POSITIVE_INFINITY, 10],
  ]);

/** What a self-managed kubelet reserves is not known to Azure. AKS's figures stand in until a member shows its own. */
export function machineShape(source: Source, size: VmSize): NodeShape {
  const pool = source.aks?.pool;
  const os = isWindows(source) ? 'windows' : 'linux';
  const pods = pool?.maxPods ?? 110;
  const memory = Math.floor(size.gibibytes * GIBIBYTE * VISIBLE_SHARE);
  const kubeMemory = Math.min((20 * pods + 50) * MEBIBYTE, Math.ceil(memory / 4));
  const systemMemory = EVICTION_MEMORY + (os === 'windows' ? 2 * GIBIBYTE : 0);
  const diskSize = pool?.osDiskSizeGB || source.scaleSet?.virtualMachineProfile?.storageProfile?.osDisk?.diskSizeGB;
  const gpu = gpuVendorOf(size);
  const gpus = gpu ? { [`${gpu}.com/gpu`]: size.gpus } : {};
  return {
    labels: {
      [OS_LABEL]: os,
      [ARCH_LABEL]: size.arch,
      [INSTANCE_TYPE_LABEL]: size.name,
      [REGION_LABEL]: source.region,
      ...zoneLabels(source),
      ...(source.aks && aksLabels(source, source.aks, size, gpu)),
    },
    taints: pool && isSpot(source) ? [{ key: SPOT, value: 'spot', effect: 'NoSchedule' }] : [],
    capacity: { cpu: size.cores * 1000, memory, pods, ...gpus },
    allocatable: {
      cpu: size.cores * 1000 - reservedMillicores(size.cores),
      memory: Math.max(0, memory - kubeMemory - systemMemory),
      'ephemeral-storage': Math.floor((diskSize ?? 30) * GIBIBYTE * VISIBLE_SHARE * (1 - EVICTION_DISK_SHARE)),
      pods,
      ...gpus,
    },
  };
}

/** A digest of what decides a new member. The network profile is left out: load balancers edit it all the time. */
export function launchConfigOf(source: Source): string {
  const { labels, taints, allocatable, deviceHint = [] } = hintsOf(source);
  const { storageProfile, userData, timeCreated } = source.scaleSet?.virtualMachineProfile ?? {};
  const pool = source.aks?.pool;
  const model = pool
    ? [pool.nodeImageVersion, pool.currentOrchestratorVersion, pool.maxPods, pool.kubeletConfig, pool.osDiskSizeGB]
    : [storageProfile, userData, timeCreated];
  const hinted = [labels, allocatable].map((entries) => Object.entries(entries).sort());
  const parts = [sizeNamesOf(source), zoneLabels(source), model, hinted, taints.map((t) => JSON.stringify(t)).sort()];
  return hash('sha256', JSON.stringify([...parts, ...deviceHint]).toLowerCase()).slice(0, 12);
}
