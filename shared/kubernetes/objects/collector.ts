import type { Node } from '../../model/node.ts';
import { isFinished, type Pod } from '../../model/pod.ts';
import type { Overview, Undecodable, Workloads } from '../../model/snapshot.ts';
import { NAMESPACE_NAME_LABEL } from '../../model/well-known.ts';
import type { Classes } from './admission.ts';
import { toBudget } from './budget.ts';
import { CONTROLS_CONFIG_MAP, readControls } from './controls.ts';
import { toDaemonSet } from './daemon-set.ts';
import { toDeployment } from './deployment.ts';
import { toDevices } from './devices.ts';
import { toCapacityBuffer, toPodGroup, toPodTemplate, toProvisioningRequest } from './gangs.ts';
import { decode, isUsed, type Kind, type Written } from './kinds.ts';
import { toNode } from './node.ts';
import { createPodConverter } from './pod.ts';
import { PRIORITY_CONFIG_MAP, RIVAL_STATUS_CONFIG_MAP, rivalsOfLease, rivalsOfStatus } from './signs.ts';
import { toClaim, toNodeLimits, toStorageClass, toVolume } from './storage.ts';
import { toWebhooks } from './webhook.ts';

type SmallKind = Exclude<Kind, 'Pod' | 'Node'>;

const OVERVIEW_KINDS = ['Node', 'ConfigMap', 'Lease', 'PodTemplate', 'ProvisioningRequest', 'CapacityBuffer'];

const isOfOverview = ({ kind, node }: Undecodable): boolean =>
  OVERVIEW_KINDS.includes(kind) || (kind === 'Pod' && node === undefined);

/**
 * Turns Kubernetes objects into the model, item by item, so that no page need be kept. The order is free, except
 * that a pod which the API server never stored must come after the PriorityClass and RuntimeClass that it names.
 */
export class Collector {
  readonly #classes: Classes = { priority: [], runtime: [] };
  readonly #toPod = createPodConverter(this.#classes);
  readonly #pods = new Map<string, Pod>();
  readonly #nodes: Node[] = [];
  readonly #undecodable: Undecodable[] = [];
  readonly #written: { [K in SmallKind]: Written<K>[] } = {
    PriorityClass: this.#classes.priority,
    RuntimeClass: this.#classes.runtime,
    DaemonSet: [],
    Deployment: [],
    PodDisruptionBudget: [],
    PersistentVolume: [],
    PersistentVolumeClaim: [],
    StorageClass: [],
    CSINode: [],
    DeviceClass: [],
    ResourceSlice: [],
    ResourceClaim: [],
    ResourceClaimTemplate: [],
    Namespace: [],
    ValidatingWebhookConfiguration: [],
    MutatingWebhookConfiguration: [],
    PodTemplate: [],
    ProvisioningRequest: [],
    CapacityBuffer: [],
    PodGroup: [],
    CoschedulingPodGroup: [],
    ConfigMap: [],
    Lease: [],
  };

  /** Never throws: an item that cannot be decoded is recorded as undecodable, and returned. */
  add(kind: Kind, item: unknown): Undecodable | undefined {
    if (!isUsed(kind, item)) return undefined;
    const undecodable =
      kind === 'Pod' ? this.#addPod(item) : kind === 'Node' ? this.#addNode(item) : this.#keep(kind, item);
    if (undecodable) this.addUndecodable(undecodable);
    return undecodable;
  }

  addUndecodable(undecodable: Undecodable): void {
    this.#undecodable.push(undecodable);
  }

  overview(): Overview {
    const { ConfigMap: maps, Lease: leases } = this.#written;
    const named = (name: string): Written<'ConfigMap'>[] => maps.filter(({ metadata }) => metadata.name === name);
    const broken = this.#undecodable.filter(({ kind, name }) => kind === 'ConfigMap' && name === CONTROLS_CONFIG_MAP);
    const orders = named(CONTROLS_CONFIG_MAP).map(({ data }) => readControls(data ?? {}));
    const pauses = [
      ...orders.flatMap((controls) => controls.pauses),
      ...broken.map(({ message }) => ({ fault: `ConfigMap ${CONTROLS_CONFIG_MAP}: ${message}` })),
    ];
    return {
      nodes: this.#nodes,
      pendingPods: [...this.#pods.values()].filter((pod) => !pod.nodeName && !isFinished(pod)),
      rivals: [...leases.flatMap(rivalsOfLease), ...named(RIVAL_STATUS_CONFIG_MAP).flatMap(rivalsOfStatus)],
      priorities: named(PRIORITY_CONFIG_MAP)[0]?.data?.priorities,
      controls: { ...orders[0], pauses },
      provisioningRequests: this.#written.ProvisioningRequest.map(toProvisioningRequest),
      capacityBuffers: this.#written.CapacityBuffer.map(toCapacityBuffer),
      podTemplates: this.#written.PodTemplate.map((template) => toPodTemplate(template, this.#toPod)),
      undecodable: this.#undecodable.filter(isOfOverview),
    };
  }

  workloads(): Workloads {
    const written = this.#written;
    return {
      boundPods: [...this.#pods.values()].filter((pod) => pod.nodeName),
      daemonSets: written.DaemonSet.map((daemonSet) => toDaemonSet(daemonSet, this.#classes)),
      deployments: written.Deployment.map(toDeployment),
      podGroups: [
        ...written.PodGroup.map((group) => toPodGroup(group, true)),
        ...written.CoschedulingPodGroup.map((group) => toPodGroup(group, false)),
      ],
      budgets: written.PodDisruptionBudget.map(toBudget),
      storage: {
        volumes: written.PersistentVolume.map(toVolume),
        claims: written.PersistentVolumeClaim.map(toClaim),
        classes: written.StorageClass.map(toStorageClass),
        nodeLimits: written.CSINode.map(toNodeLimits),
      },
      devices: toDevices(written),
      namespaces: written.Namespace.map(({ metadata: { name, labels } }) => ({
        name,
        labels: { ...labels, [NAMESPACE_NAME_LABEL]: name },
      })),
      webhooks: [...written.ValidatingWebhookConfiguration, ...written.MutatingWebhookConfiguration].flatMap(
        toWebhooks,
      ),
      undecodable: this.#undecodable.filter((undecodable) => !isOfOverview(undecodable)),
    };
  }

  #addPod(item: unknown): Undecodable | undefined {
    const decoded = decode('Pod', item);
    if (decoded.undecodable) return decoded.undecodable;
    const pod = this.#toPod(decoded.value);
    // Lists are not atomic: a pod seen twice is bound.
    if (pod.nodeName || !this.#pods.get(pod.id)?.nodeName) this.#pods.set(pod.id, pod);
    return undefined;
  }

  #addNode(item: unknown): Undecodable | undefined {
    const decoded = decode('Node', item);
    if (!decoded.undecodable) this.#nodes.push(toNode(decoded.value));
    return decoded.undecodable;
  }

  #keep<K extends SmallKind>(kind: K, item: unknown): Undecodable | undefined {
    const decoded = decode(kind, item);
    if (!decoded.undecodable) this.#written[kind].push(decoded.value);
    return decoded.undecodable;
  }
}
