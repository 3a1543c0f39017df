import * as z from 'zod';
import { DEVICES_TAG } from '../../model/device-hint.ts';
import type { NodeShape } from '../../model/node.ts';
import { once } from '../../model/once.ts';
import { MINUTE } from '../../model/time.ts';
import { EKS_GROUP_LABEL } from '../../model/well-known.ts';
import { PRICE_TAG, TAINT_EFFECTS } from '../common/hints.ts';
import type { Aws } from './connection.ts';
import type { ListedGroup } from './listing.ts';
import { digest } from './machines.ts';
import type { Survey } from './survey.ts';
import { EKS_CLUSTER, EKS_NODEGROUP, isHint, type Tags } from './tags.ts';

const text = z.string().optional();
const texts = z.record(z.string(), z.string()).optional();

const managedGroupSchema = z.object({
  nodegroupName: text,
  status: text,
  capacityType: text,
  amiType: text,
  diskSize: z.number().optional(),
  labels: texts,
  taints: z.array(z.object({ key: text, value: text, effect: text })).optional(),
  /** Only the hints and the price. EKS does not copy a node group's tags to its Auto Scaling group. */
  tags: texts,
});

/** What Davit needs of an EKS managed node group. */
export type ManagedGroup = z.infer<typeof managedGroupSchema>;

const RECHECK = 5 * MINUTE;

/** The EKS managed node group that owns this Auto Scaling group, if one does. */
export async function readManagedGroup(aws: Aws, tags: Tags, signal: AbortSignal): Promise<ManagedGroup | undefined> {
  const [cluster, name] = [tags.get(EKS_CLUSTER), tags.get(EKS_NODEGROUP)];
  if (!cluster || !name) return undefined;
  const described = await (await import('./eks.ts')).describeNodegroup(aws, cluster, name, signal);
  const own = Object.entries(described.tags ?? {}).filter(
    ([key]) => isHint(key) || key === PRICE_TAG || key === DEVICES_TAG,
  );
  return managedGroupSchema.parse({ ...described, tags: Object.fromEntries(own) });
}

/**
 * Like `readManagedGroup`, from a note where one will do. An EKS update begins by changing the Auto Scaling group's
 * launch template or bounds, which outdates the note. A state that soon passes, such as UPDATING, is always asked anew.
 */
export async function recallManagedGroup(
  { aws, notebook, signal }: Survey,
  { name, tags, asg }: ListedGroup,
): Promise<ManagedGroup | undefined> {
  if (!tags.has(EKS_NODEGROUP)) return undefined;
  const setUp = [asg.LaunchTemplate, asg.MixedInstancesPolicy?.LaunchTemplate, asg.MinSize, asg.MaxSize];
  const ask = once(() => readManagedGroup(aws, tags, signal));
  const noted = await notebook.recall(
    `nodegroup:${name}:${digest(setUp)}`,
    managedGroupSchema.optional(),
    RECHECK,
    ask,
  );
  return noted?.status?.endsWith('ING') ? ask() : noted;
}

/** The labels and taints that EKS gives the group's nodes. */
export function managedShape(nodegroup: ManagedGroup | undefined): Partial<NodeShape> {
  if (!nodegroup) return {};
  const { nodegroupName = '', capacityType = 'ON_DEMAND', labels, taints = [] } = nodegroup;
  return {
    labels: { [EKS_GROUP_LABEL]: nodegroupName, 'eks.amazonaws.com/capacityType': capacityType, ...labels },
    taints: taints.map(({ key = '', value = '', effect = '' }) => ({
      key,
      value,
      effect: TAINT_EFFECTS[effect] ?? 'NoSchedule',
    })),
  };
}
