// One NodePool and its EC2NodeClass as an entry of the setting pools.
import { InputError } from '../../../model/errors.ts';
import { ARCH_LABEL, CAPACITY_TYPE_LABEL } from '../../../model/well-known.ts';
import { checkLayer } from '../../settings-layer.ts';
import type { NodeClass, NodePool } from './objects.ts';
import type { Remarks } from './remarks.ts';
import { allowedOf, type Requirement, requirementsOf } from './requirements.ts';

/** No id looks like this, so the config does not load until it is replaced. */
export const FILL_IN = 'FILL-IN';

const IN_TEMPLATE = 'Put it in the launch template.';
const RESERVATIONS = 'State reservations in the setting prepaid. For a targeted one, name it in the launch template.';

const WHY_NOT = new Map([
  ['weight', 'Davit takes the cheapest pool that fits. To rank pools, name them in the priority expander’s ConfigMap.'],
  ['annotations', 'Davit sets no annotations on a pool’s nodes.'],
  ['terminationGracePeriod', 'Davit never forces a drain. One that stalls is cancelled, and the node stays.'],
  ['capacityReservationSelectorTerms', RESERVATIONS],
  ['instanceStorePolicy', 'Davit takes a node’s disk from the launch template, until a node shows its own.'],
]);

const whyNot = (field: string): string => WHY_NOT.get(field) ?? 'Davit has no such field.';

function dropTheRest({ metadata, spec }: NodePool, nodeClass: NodeClass | undefined, remarks: Remarks): void {
  const path = `NodePool ${metadata.name}: spec`;
  const { template } = spec;
  const read = ['nodeClassRef', 'requirements', 'taints', 'startupTaints', 'expireAfter', 'kubelet'];
  remarks.dropOthers(path, spec, ['limits', 'disruption', 'template'], whyNot);
  remarks.dropOthers(`${path}.template`, template, ['metadata', 'spec'], whyNot);
  remarks.dropOthers(`${path}.template.metadata`, template.metadata, ['labels'], whyNot);
  remarks.dropOthers(`${path}.template.spec`, template.spec, read, whyNot);
  remarks.dropOthers(`${path}.template.spec.kubelet`, template.spec.kubelet, ['maxPods'], () => IN_TEMPLATE);
  if (!nodeClass) return;
  const ofClass = `EC2NodeClass ${nodeClass.metadata.name}: spec`;
  const why = (field: string): string => WHY_NOT.get(field) ?? IN_TEMPLATE;
  remarks.dropOthers(ofClass, nodeClass.spec, ['subnetSelectorTerms', 'kubelet'], why);
  remarks.dropOthers(`${ofClass}.kubelet`, nodeClass.spec.kubelet, ['maxPods'], () => IN_TEMPLATE);
}

const isSubnetId = (id: string | null | undefined): id is string => /^subnet-\w+$/.test(id ?? '');

/** Davit takes ids alone, which IAM can be held to. */
function subnetsOf(pool: string, nodeClass: NodeClass | undefined, remarks: Remarks): string[] {
  const named = (nodeClass?.spec.subnetSelectorTerms ?? []).map(({ id }) => id);
  if (named.length > 0 && named.every(isSubnetId)) return [...new Set(named)];
  const found = nodeClass?.status.subnets?.map(({ id }) => id) ?? [];
  if (found.length > 0) {
    remarks.note(`Pool ${pool} has the subnets that Karpenter had found by tag. Add any later one yourself.`);
    return found.toSorted();
  }
  const why = nodeClass ? 'Davit chooses none by tag' : 'its EC2NodeClass was not given';
  const where = '`kubectl get ec2nodeclasses -o yaml` has their ids under status';
  remarks.note(`Fill in the subnets of pool ${pool}, as ${why}. ${where}.`);
  return [...new Set(named.filter(isSubnetId)), FILL_IN];
}

function noteCapacityTypes(pool: string, requirements: readonly Requirement[], remarks: Remarks): void {
  if (!requirements.some(({ key }) => key === CAPACITY_TYPE_LABEL))
    remarks.note(
      `Pool ${pool} names no capacity type, so Davit buys on-demand. For spot, require ${CAPACITY_TYPE_LABEL}.`,
    );
  else if (allowedOf(requirements, CAPACITY_TYPE_LABEL, ['spot']).length > 0)
    remarks.note('If Karpenter had an interruption queue, set drain-on-interruption: true. No NodePool tells that.');
  const named = requirements.filter(({ key, operator }) => key === CAPACITY_TYPE_LABEL && operator === 'In');
  if (named.some(({ values }) => values?.includes('reserved')))
    remarks.drop(`NodePool ${pool}: capacity type reserved`, RESERVATIONS);
}

const unlessEmpty = (fields: Record<string, object>): object =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => Object.keys(value).length > 0));

export function poolOf(nodePool: NodePool, classes: readonly NodeClass[], source: string, remarks: Remarks): object {
  const { name } = nodePool.metadata;
  const { nodeClassRef, taints, kubelet } = nodePool.spec.template.spec;
  const where = `${source}: NodePool ${name}`;
  // The plain kind is EKS Auto Mode's.
  if (!/^(EC2)?NodeClass$/.test(nodeClassRef.kind ?? 'NodeClass'))
    throw new InputError(`${where}: has the node class kind ${nodeClassRef.kind}, and Davit’s pools work on AWS only`);
  const nodeClass = classes.find(({ metadata }) => metadata.name === nodeClassRef.name);

  const { requirements, labels } = requirementsOf(nodePool, remarks);
  const architectures = allowedOf(requirements, ARCH_LABEL, ['amd64', 'arm64']);
  if (architectures.length === 0) throw new InputError(`${where}: ${ARCH_LABEL} allows neither amd64 nor arm64`);
  const maxPods = kubelet.maxPods ?? nodeClass?.spec.kubelet.maxPods;
  if (maxPods) remarks.note(`Give the kubelet in pool ${name}’s launch templates the maxPods that max-pods states.`);
  const limits = Object.entries(nodePool.spec.limits ?? {}).filter(([resource]) => {
    if (!resource.startsWith('hugepages-')) return true;
    remarks.drop(`NodePool ${name}: spec.limits.${resource}`, 'Davit does not limit huge pages.');
    return false;
  });
  const pool = {
    name,
    'launch-templates': Object.fromEntries(architectures.map((arch) => [arch, FILL_IN])),
    subnets: subnetsOf(name, nodeClass, remarks),
    ...unlessEmpty({
      requirements,
      labels,
      taints: (taints ?? []).map(({ key, value, effect }) => ({ key, ...(value && { value }), effect })),
      limits: Object.fromEntries(limits),
    }),
    ...(maxPods && { 'max-pods': maxPods }),
  };
  // All but what is left to fill in must load.
  checkLayer({ pools: { ...pool, 'launch-templates': { amd64: 'lt-0' }, subnets: 'subnet-0' } }, where);
  noteCapacityTypes(name, requirements, remarks);
  dropTheRest(nodePool, nodeClass, remarks);
  return pool;
}
