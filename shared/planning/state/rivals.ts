import { isControlPlane, type NodeShape } from '../../model/node.ts';
import type { NodeGroup } from '../../model/node-group.ts';
import type { Rival, Snapshot } from '../../model/snapshot.ts';
import { isInFuture, MINUTE } from '../../model/time.ts';
import { AKS_POOL_LABEL, GKE_POOL_LABEL } from '../../model/well-known.ts';
import { obtain } from '../../scheduling/maps.ts';
import type { PlanInput } from './input.ts';

/** Both peers renew their signs every few seconds. */
export const RIVAL_FRESHNESS = 2 * MINUTE;

const freshSigns = ({ snapshot, now }: PlanInput): Rival[] =>
  snapshot.rivals.filter(({ seenAt }) => now - seenAt < RIVAL_FRESHNESS && !isInFuture(seenAt, now));

const isClusterAutoscaler = ({ name }: Rival): boolean => name === 'Cluster Autoscaler';

/**
 * Another autoscaler that may work on any group. The Cluster Autoscaler inside GKE or AKS is none: it renews its Lease
 * even while it has no pool to scale, and each pool that it does scale says so in a hold.
 */
export const liveRival = (input: PlanInput): Rival | undefined =>
  freshSigns(input).find((sign) => !(isClusterAutoscaler(sign) && hasBuiltInAutoscaler(input.snapshot)));

/** Whether a live Cluster Autoscaler may be tainting the nodes of this group, or a node in no known group. */
export function clusterAutoscalerMayTaint(group: NodeGroup | undefined, input: PlanInput): boolean {
  if (!freshSigns(input).some(isClusterAutoscaler)) return false;
  if (!group || !hasBuiltInAutoscaler(input.snapshot)) return true;
  return group.holds.some(({ reason }) => reason === 'OtherAutoscaler');
}

/** Only a live run holds back for another autoscaler. All else plans as if alone, so that the two can be compared. */
export const plansAsIfAlone = ({ asIfAlone, settings }: PlanInput): boolean => asIfAlone || settings['dry-run'];

/** A label that the service puts on every node of its pools, and how such a node's providerID starts. */
const SERVICES = [
  { label: GKE_POOL_LABEL, scheme: 'gce://' },
  { label: AKS_POOL_LABEL, scheme: 'azure://' },
];

const isOfPool = ({ labels, providerID }: NodeShape & { readonly providerID?: string }): boolean =>
  SERVICES.some(({ label, scheme }) => label in labels && (providerID?.startsWith(scheme) ?? true));

function judge({ nodes, groups }: Snapshot): boolean {
  const shapes = nodes.length > 0 ? nodes : groups.flatMap(({ template }) => template ?? []);
  // Self-managed clusters copy these labels too, but neither service shows its control plane as nodes.
  return shapes.some(isOfPool) && !shapes.some(isControlPlane);
}

const judged = new WeakMap<Snapshot, boolean>();

/** Whether this is GKE or AKS. The labels tell, so that the answer needs no cloud and holds for `kubectl` output too. */
const hasBuiltInAutoscaler = (snapshot: Snapshot): boolean => obtain(judged, snapshot, () => judge(snapshot));
