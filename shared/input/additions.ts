import type { Classes } from '../kubernetes/objects/admission.ts';
import { decode, type Kind, type Written } from '../kubernetes/objects/kinds.ts';
import { createPodConverter } from '../kubernetes/objects/pod.ts';
import { DEFAULT_CLASS, toClaim } from '../kubernetes/objects/storage.ts';
import type { Additions } from '../model/additions.ts';
import { InputError } from '../model/errors.ts';
import type { Claim } from '../model/storage.ts';
import { listOf } from '../model/text.ts';
import { WORKLOAD_KINDS, workloadsIn } from './applied.ts';
import { type Entry, entriesOf, faultIn } from './entries.ts';
import { objectsIn } from './objects.ts';
import type { SourceDocument } from './parse.ts';
import { replicaOf } from './replicas.ts';
import { collect } from './snapshot.ts';

const SUPPORTING_KINDS: readonly string[] = [
  'DaemonSet',
  'DeviceClass',
  'Namespace',
  'PersistentVolumeClaim',
  'PriorityClass',
  'ResourceClaim',
  'ResourceClaimTemplate',
  'RuntimeClass',
  'StorageClass',
] satisfies Kind[];

function all<K extends Kind>(kind: K, entries: readonly Entry[]): Written<K>[] {
  return entries
    .filter((entry) => entry.kind === kind)
    .map((entry) => {
      const decoded = decode(kind, entry.value);
      if (decoded.undecodable) throw faultIn(entry, decoded.undecodable.message);
      return decoded.value;
    });
}

/** The objects beside the workloads that bear on where pods go. */
function supportingEntries(documents: readonly SourceDocument[]): Entry[] {
  const objects = [...objectsIn(documents)].filter(({ kind }) => SUPPORTING_KINDS.includes(kind));
  return entriesOf(
    objects.map(({ source, kind, apiVersion, value }) => ({ source, value: { ...value, kind, apiVersion } })),
  );
}

/** The API server gives a claim that names no class the default one. */
function claimConverter(entries: readonly Entry[]): (claim: Written<'PersistentVolumeClaim'>) => Claim {
  const preset = all('StorageClass', entries).findLast(
    ({ metadata }) => metadata.annotations?.[DEFAULT_CLASS] === 'true',
  );
  return (claim) =>
    toClaim({
      ...claim,
      spec: { ...claim.spec, storageClassName: claim.spec.storageClassName ?? preset?.metadata.name },
    });
}

/** What `kubectl apply` would make of these documents in a cluster that has these classes. */
export function additionsFrom(documents: readonly SourceDocument[], clusterClasses: readonly Entry[]): Additions {
  const own = supportingEntries(documents);
  const entries = [...new Map([...clusterClasses, ...own].map((entry) => [entry.title, entry])).values()];
  const classes: Classes = { priority: all('PriorityClass', entries), runtime: all('RuntimeClass', entries) };
  const toPod = createPodConverter(classes);
  const { daemonSets, storage, devices, namespaces } = collect(entries).workloads();
  const { wanted, skipped, unknownKinds } = workloadsIn(documents);
  if (wanted.length + daemonSets.length === 0) {
    const left = skipped.length > 0 ? `; left out: ${listOf(skipped, skipped.length)}` : '';
    throw new InputError(`--add: the files hold no ${WORKLOAD_KINDS.join(', ')} or DaemonSet${left}`);
  }
  const made = wanted.map(({ manifest, replicas }) => ({
    ...manifest,
    members: Array.from({ length: replicas }, (_, index) => replicaOf(manifest, index)),
  }));
  const claims = made.flatMap(({ members }) => members.flatMap((member) => member.claims));
  return {
    workloads: made.map(({ kind, namespace, name, members }) => ({
      kind,
      id: `${namespace}/${name}`,
      pods: members.map(({ pod }) => toPod(pod)),
    })),
    daemonSets,
    claims: [...all('PersistentVolumeClaim', own), ...claims].map(claimConverter(entries)),
    storageClasses: storage.classes,
    devices,
    namespaces,
    skipped,
    unknownKinds,
  };
}
