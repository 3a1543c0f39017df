import { type DevicePool, localPools } from '../../model/devices.ts';
import type { Node } from '../../model/node.ts';
import { instanceKey } from '../../model/node-group.ts';
import { once } from '../../model/once.ts';
import type { Pod } from '../../model/pod.ts';
import type { Snapshot } from '../../model/snapshot.ts';
import type { AttachLimits } from '../../model/storage.ts';
import { CSI_ZONE_LABELS } from '../../model/well-known.ts';
import { wantedFeatures } from './late-features.ts';
import { type Unlisted, unlistedNodes } from './unaccounted.ts';

export interface ClusterIndex {
  /** By `instanceKey`. */
  readonly nodeOf: ReadonlyMap<string, Node>;
  /** VMs whose Node exists but could not be read, by `instanceKey`. */
  readonly undecodableVms: ReadonlySet<string>;
  readonly unlisted: readonly Unlisted[];
  /** By node name. Absent when running pods were not read. */
  readonly podsOn?: ReadonlyMap<string, readonly Pod[]>;
  readonly attachLimits: ReadonlyMap<string, AttachLimits>;
  /** By node name. Absent when running pods were not read, and in a cluster that shows no devices. */
  readonly devicePools?: ReadonlyMap<string, readonly DevicePool[]>;
  /** The zone labels of the disk drivers that run on some node. */
  readonly diskLabels: readonly string[];
  /** The resource names and label keys that pending pods ask for. */
  wanted(): ReadonlySet<string>;
}

/** Of two Nodes with one providerID, the other is a leftover of an earlier VM or hostname. */
const byStanding = (a: Node, b: Node): number => Number(a.ready) - Number(b.ready) || a.createdAt - b.createdAt;

export const undecodableVmsOf = ({ undecodable }: Snapshot): Set<string> =>
  new Set(undecodable.flatMap(({ providerID }) => (providerID ? [instanceKey(providerID)] : [])));

export function indexCluster(snapshot: Snapshot): ClusterIndex {
  const { nodes, workloads } = snapshot;
  const read = workloads === 'NotRead' ? undefined : workloads;
  return {
    nodeOf: new Map(
      nodes.toSorted(byStanding).flatMap((node) => (node.providerID ? [[instanceKey(node.providerID), node]] : [])),
    ),
    undecodableVms: undecodableVmsOf(snapshot),
    unlisted: unlistedNodes(snapshot, snapshot.groups),
    podsOn: read && Map.groupBy(read.boundPods, (pod) => pod.nodeName ?? ''),
    attachLimits: new Map(read?.storage.nodeLimits.map(({ node, limits }) => [node, limits])),
    devicePools: read?.devices && localPools(read.devices),
    diskLabels: CSI_ZONE_LABELS.filter((key) => nodes.some(({ labels }) => key in labels)),
    wanted: once(() => wantedFeatures(snapshot)),
  };
}
