import type { ClaimUse, Pod, PodSpec } from '../../model/pod.ts';
import { admit, type Classes } from './admission.ts';
import { instantOf, namespaceOf } from './fields.ts';
import type { Allocation } from './pod-requests.ts';
import type { WrittenPod } from './pod-schema.ts';
import { toPodSpec } from './pod-spec.ts';

const NO_CLAIMS: readonly ClaimUse[] = [];

function claimsOf({ metadata, spec }: WrittenPod): readonly ClaimUse[] {
  const claims = spec.volumes?.flatMap(({ name, persistentVolumeClaim, ephemeral }): ClaimUse[] => {
    if (persistentVolumeClaim) return [{ name: persistentVolumeClaim.claimName, ephemeral: false }];
    return ephemeral ? [{ name: `${metadata.name}-${name}`, ephemeral: true }] : [];
  });
  return claims?.length ? claims : NO_CLAIMS;
}

function madeClaimsOf({ status }: WrittenPod): Pod['madeClaims'] {
  const made = status?.resourceClaimStatuses?.map(({ name, resourceClaimName }) => [name, resourceClaimName ?? '']);
  return made?.length ? Object.fromEntries(made) : undefined;
}

const conditionOf = ({ status }: WrittenPod, wanted: string) => status?.conditions?.find(({ type }) => type === wanted);

function allocationOf(pod: WrittenPod): Allocation | undefined {
  if (!pod.spec.nodeName || !pod.status) return undefined;
  return {
    infeasible: conditionOf(pod, 'PodResizePending')?.reason === 'Infeasible',
    containers: [...(pod.status.containerStatuses ?? []), ...(pod.status.initContainerStatuses ?? [])],
  };
}

function isUnschedulable(pod: WrittenPod): boolean {
  if (pod.spec.nodeName) return false;
  // The API server gives every pod a phase. One without was written by hand, to ask where it would go.
  if (!pod.status?.phase && !pod.status?.conditions?.length) return !pod.spec.schedulingGates?.length;
  const scheduled = conditionOf(pod, 'PodScheduled');
  // Volcano says Schedulable of a pod that has found room, and that waits for the rest of its gang to find some too.
  const isRefused = scheduled?.reason === 'Unschedulable' || scheduled?.reason === 'Schedulable';
  return isRefused && scheduled.status?.toLowerCase() === 'false';
}

/** Returns the first equal value that it was given, so that equal values take room once. */
function createPool(): <Value>(value: Value) => Value {
  const texts = new Map<unknown, unknown>();
  const others = new Map<unknown, unknown>();
  return <Value>(value: Value): Value => {
    const [pool, key] = typeof value === 'object' ? [others, JSON.stringify(value)] : [texts, value];
    if (!pool.has(key)) pool.set(key, value);
    return pool.get(key) as Value;
  };
}

/** Converts pods so that like ones share their spec, labels and names. */
export function createPodConverter(classes: Classes): (pod: WrittenPod) => Pod {
  const share = createPool();
  const specs = new Map<string, PodSpec>();

  // The pods of a DaemonSet differ in node affinity alone, so the parts of a spec are shared too.
  const shareParts = (spec: PodSpec): PodSpec =>
    share(Object.fromEntries(Object.entries(spec).map(([key, value]) => [key, share(value)])) as typeof spec);

  function specOf(pod: WrittenPod): PodSpec {
    const volumes = pod.spec.volumes?.filter((volume) => !volume.persistentVolumeClaim && !volume.ephemeral);
    const common = { ...pod.spec, nodeName: undefined, volumes };
    const allocation = allocationOf(pod);
    const isStored = Boolean(pod.metadata.uid) && typeof pod.spec.priority === 'number';
    const key = JSON.stringify([common, allocation, isStored]);
    const known = specs.get(key);
    if (known) return known;
    const spec = shareParts(toPodSpec(isStored ? common : admit(common, classes), allocation));
    specs.set(key, spec);
    return spec;
  }

  return (pod) => {
    const { metadata, spec, status } = pod;
    const namespace = share(namespaceOf(metadata));
    const owner = metadata.ownerReferences?.find(({ controller }) => controller);
    return {
      id: `${namespace}/${metadata.name}`,
      namespace,
      name: metadata.name,
      uid: metadata.uid || undefined,
      createdAt: instantOf(metadata.creationTimestamp) ?? 0,
      startedAt: owner?.kind === 'Job' ? instantOf(status?.startTime) : undefined,
      labels: share(metadata.labels ?? {}),
      annotations: share(metadata.annotations ?? {}),
      controller: owner && share({ kind: owner.kind, name: owner.name }),
      spec: specOf(pod),
      claims: claimsOf(pod),
      madeClaims: madeClaimsOf(pod),
      nodeName: share(spec.nodeName || undefined),
      nominatedNodeName: status?.nominatedNodeName || undefined,
      phase: share(status?.phase || (spec.nodeName ? 'Running' : 'Pending')),
      ready: conditionOf(pod, 'Ready')?.status?.toLowerCase() === 'true',
      unschedulable: isUnschedulable(pod),
      deletionDeadline: instantOf(metadata.deletionTimestamp),
    };
  };
}
