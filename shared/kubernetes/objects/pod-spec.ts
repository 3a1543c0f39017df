import type { HostPort, PodAffinityTerm, PodSpec, SpreadConstraint, Toleration } from '../../model/pod.ts';
import { SECOND } from '../../model/time.ts';
import { inTreeDiskOf } from './disks.ts';
import { type Allocation, isSidecar, podRequests } from './pod-requests.ts';
import type { WrittenPodSpec, WrittenPodTerms } from './pod-schema.ts';
import { toLabelSelector, toNodeSelector } from './selectors.ts';

function hostPortsOf(spec: WrittenPodSpec): HostPort[] {
  const lasting = [...(spec.initContainers ?? []).filter(isSidecar), ...spec.containers];
  return lasting
    .flatMap(({ ports }) => ports ?? [])
    .flatMap(({ hostPort, containerPort, hostIP, protocol }) => {
      const port = hostPort || (spec.hostNetwork && containerPort);
      return port ? [{ ip: hostIP || '0.0.0.0', protocol: protocol || 'TCP', port }] : [];
    });
}

export const tolerationsOf = (spec: Pick<WrittenPodSpec, 'tolerations'>): Toleration[] =>
  (spec.tolerations ?? []).map(({ key, operator, value, effect }) => ({
    key: key ?? '',
    operator: operator || 'Equal',
    value: value ?? '',
    effect: effect ?? '',
  }));

const termsOf = (written: WrittenPodTerms): PodAffinityTerm[] =>
  (written?.requiredDuringSchedulingIgnoredDuringExecution ?? []).map((term) => ({
    selector: toLabelSelector(term.labelSelector),
    matchLabelKeys: term.matchLabelKeys ?? [],
    mismatchLabelKeys: term.mismatchLabelKeys ?? [],
    namespaces: term.namespaces ?? [],
    namespaceSelector: toLabelSelector(term.namespaceSelector),
    topologyKey: term.topologyKey,
  }));

const spreadOf = (spec: WrittenPodSpec): SpreadConstraint[] =>
  (spec.topologySpreadConstraints ?? [])
    .filter(({ whenUnsatisfiable }) => whenUnsatisfiable !== 'ScheduleAnyway')
    .map((constraint) => ({
      selector: toLabelSelector(constraint.labelSelector),
      matchLabelKeys: constraint.matchLabelKeys ?? [],
      topologyKey: constraint.topologyKey,
      maxSkew: constraint.maxSkew,
      minDomains: constraint.minDomains ?? 1,
      honoursNodeAffinity: constraint.nodeAffinityPolicy !== 'Ignore',
      honoursNodeTaints: constraint.nodeTaintsPolicy === 'Honor',
    }));

/** Each is tried on every move of the pod, and real pods have one or two. */
const MOST_PREFERENCES = 10;

function preferencesOf({ affinity, topologySpreadConstraints: spread }: WrittenPodSpec): PodSpec['prefersApart'] {
  const preferred = affinity?.podAntiAffinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [];
  const written = [
    ...preferred.flatMap(({ podAffinityTerm }) => podAffinityTerm ?? []),
    ...(spread ?? []).filter(({ whenUnsatisfiable }) => whenUnsatisfiable === 'ScheduleAnyway'),
  ].slice(0, MOST_PREFERENCES);
  const preferences = written.flatMap(({ labelSelector, topologyKey }) =>
    topologyKey ? { selector: toLabelSelector(labelSelector), topologyKey } : [],
  );
  return preferences.length > 0 ? preferences : undefined;
}

const namesOf = (items: readonly { name: string }[] | null | undefined): string[] =>
  items?.map(({ name }) => name) ?? [];

function claimSourcesOf({ resourceClaims }: WrittenPodSpec): PodSpec['resourceClaimSources'] {
  const sources = resourceClaims?.map(({ name, resourceClaimName: claim, resourceClaimTemplateName: template }) => [
    name,
    claim ? { claim } : { template: template || undefined },
  ]);
  return sources?.length ? Object.fromEntries(sources) : undefined;
}

export function toPodSpec(spec: WrittenPodSpec, allocation?: Allocation): PodSpec {
  const volumes = spec.volumes ?? [];
  const local = volumes.filter(({ hostPath, emptyDir }) => hostPath || (emptyDir && emptyDir.medium !== 'Memory'));
  return {
    requests: podRequests(spec, allocation),
    nodeSelector: spec.nodeSelector ?? {},
    nodeAffinity: toNodeSelector(spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution),
    tolerations: tolerationsOf(spec),
    hostPorts: hostPortsOf(spec),
    podAffinity: termsOf(spec.affinity?.podAffinity),
    podAntiAffinity: termsOf(spec.affinity?.podAntiAffinity),
    spread: spreadOf(spec),
    prefersApart: preferencesOf(spec),
    inlineDisks: volumes.flatMap((volume) => inTreeDiskOf(volume) ?? []),
    localVolumes: namesOf(local),
    resourceClaims: namesOf(spec.resourceClaims),
    resourceClaimSources: claimSourcesOf(spec),
    priority: spec.priority ?? 0,
    neverPreempts: spec.preemptionPolicy === 'Never' || undefined,
    schedulerName: spec.schedulerName || 'default-scheduler',
    schedulingGates: namesOf(spec.schedulingGates),
    terminationGrace: Math.max(0, spec.terminationGracePeriodSeconds ?? 30) * SECOND,
  };
}
