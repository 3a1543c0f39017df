import { hash } from 'node:crypto';
import {
  type ClaimSpec,
  type DeviceClaim,
  type DeviceClass,
  type DeviceConstraint,
  type DeviceOption,
  type Devices,
  servingClasses,
} from '../../model/devices.ts';
import type { Pod } from '../../model/pod.ts';
import type { Undecodable } from '../../model/snapshot.ts';
import { listOf } from '../../model/text.ts';
import { obtain } from '../maps.ts';
import type { Obstacle } from '../types.ts';

/** A claim's spec, with each class's selectors put before those of its requests. */
export interface Wish {
  /** The same for like claims. */
  readonly key: string;
  readonly requests: readonly (readonly DeviceOption[])[];
  readonly constraints: readonly DeviceConstraint[];
}

export interface Claimed {
  readonly wish: Wish;
  /** Absent for a claim that is the pod's alone, and that has no devices yet wherever the pod goes. */
  readonly id?: string;
  /** Other pods name it too. */
  readonly isShared?: boolean;
  /** It stands for this extended resource, on a node that does not advertise that. */
  readonly resource?: string;
}

/** All that a pod asks of devices. */
export interface Demand {
  readonly key: string;
  readonly claims: readonly Claimed[];
  readonly obstacle?: Obstacle;
}

const NONE: readonly DeviceClaim[] = [];

const cannotJudge = (message: string): Obstacle => ({ kind: 'CannotJudge', message });
const missing = (message: string): Obstacle => ({ kind: 'ClaimMissing', message });
const isObstacle = (value: object): value is Obstacle => 'kind' in value;

function namedBy({ namespace, spec }: Pod): string[] {
  return Object.values(spec.resourceClaimSources ?? {}).flatMap(({ claim }) => (claim ? `${namespace}/${claim}` : []));
}

/** The ids of the claims that the pod names, and of those that were made for it. */
export const claimIdsOf = (pod: Pod): string[] => [
  ...namedBy(pod),
  ...Object.values(pod.madeClaims ?? {}).map((name) => `${pod.namespace}/${name}`),
];

/** The cluster's classes, claims and templates, and what they make of each pod's references. */
export class Claims {
  readonly byId: ReadonlyMap<string, DeviceClaim>;
  readonly serving: ReadonlyMap<string, DeviceClass>;
  readonly #isUnseen: boolean;
  readonly #classes: ReadonlyMap<string, DeviceClass>;
  readonly #templates: ReadonlyMap<string, ClaimSpec>;
  readonly #undecodable: readonly Undecodable[];
  readonly #reserved = new Map<string, DeviceClaim[]>();
  readonly #namers = new Map<string, Pod[]>();
  readonly #stale = new Set<DeviceClaim>();
  readonly #wishes = new Map<ClaimSpec, Wish | Obstacle>();
  readonly #like = new Map<string, Wish>();
  readonly #demands = new WeakMap<Pod, Demand>();

  constructor(devices: Devices, pods: readonly Pod[], undecodable: readonly Undecodable[]) {
    this.byId = new Map(devices.claims.map((claim) => [claim.id, claim]));
    this.serving = servingClasses(devices);
    this.#isUnseen = Object.values(devices).every(({ length }) => length === 0);
    this.#classes = new Map(devices.classes.map((each) => [each.name, each]));
    this.#templates = new Map(devices.templates.map(({ id, spec }) => [id, spec]));
    this.#undecodable = undecodable;
    for (const claim of devices.claims)
      for (const user of claim.reservedFor) obtain(this.#reserved, user, () => []).push(claim);
    if (devices.claims.length === 0) return;

    const running = new Set(pods.flatMap((pod) => (pod.nodeName ? this.allocatedTo(pod) : [])));
    const refused = pods.filter(({ unschedulable }) => unschedulable);
    const refusedIds = new Set(refused.map(({ id }) => id));
    for (const pod of pods) for (const id of namedBy(pod)) obtain(this.#namers, id, () => []).push(pod);
    for (const claim of refused.flatMap((pod) => this.allocatedTo(pod)))
      if (!running.has(claim) && claim.reservedFor.every((user) => refusedIds.has(user))) this.#stale.add(claim);
  }

  /** The scheduler clears the allocation of a claim that only pods without a node hold, when it fits none. */
  isAllocated(claim: DeviceClaim): boolean {
    return claim.allocation !== undefined && !this.#stale.has(claim);
  }

  /** The claims through which the pod has devices in the cluster as it is. */
  allocatedTo(pod: Pod): readonly DeviceClaim[] {
    if (this.byId.size === 0) return NONE;
    const reserved = this.#reserved.get(pod.id) ?? NONE;
    if (reserved.length + pod.spec.resourceClaims.length === 0) return NONE;
    const named = claimIdsOf(pod).flatMap((id) => this.byId.get(id) ?? []);
    return [...new Set([...reserved, ...named])].filter((claim) => this.isAllocated(claim));
  }

  /** Undefined for a pod that asks for no device. A running pod's demand is that of its successor. */
  demandOf(pod: Pod): Demand | undefined {
    const { resourceClaims, requests } = pod.spec;
    if (resourceClaims.length === 0 && this.serving.size === 0) return undefined;
    const served = Object.keys(requests).filter((name) => this.serving.has(name) && requests[name]);
    if (resourceClaims.length + served.length === 0) return undefined;
    return obtain(this.#demands, pod, () => {
      const found = [
        ...resourceClaims.flatMap((name) => this.#resolve(pod, name) ?? []),
        ...served.sort().map((name) => this.#forResource(name, requests[name] ?? 0)),
      ];
      const obstacle = found.find(isObstacle);
      if (obstacle) return { key: obstacle.message, claims: [], obstacle };
      const claims = (found as Claimed[]).filter(
        ({ id }, at, all) => !id || all.findIndex((each) => each.id === id) === at,
      );
      return { key: claims.map(({ id, wish }) => id ?? wish.key).join(), claims };
    });
  }

  #resolve(pod: Pod, name: string): Claimed | Obstacle | undefined {
    const { claim, template } = pod.spec.resourceClaimSources?.[name] ?? {};
    if (this.#isUnseen || !(claim ?? template)) {
      const why = this.#isUnseen
        ? 'it sees no DeviceClass, or may not list resource.k8s.io'
        : 'the pod names no source';
      return cannotJudge(
        `Davit cannot judge dynamic resource (DRA) claims, as ${why}: ${listOf(pod.spec.resourceClaims)}.`,
      );
    }
    const made = pod.nodeName || !Object.hasOwn(pod.madeClaims ?? {}, name) ? undefined : pod.madeClaims?.[name];
    if (claim) return this.#existing(`${pod.namespace}/${claim}`, pod, false);
    if (made !== undefined) return made ? this.#existing(`${pod.namespace}/${made}`, pod, true) : undefined;
    const id = `${pod.namespace}/${template}`;
    const spec = this.#templates.get(id);
    return spec ? this.#claimed(spec, {}) : this.#absent('ResourceClaimTemplate', id);
  }

  #existing(id: string, pod: Pod, isMade: boolean): Claimed | Obstacle {
    const claim = this.byId.get(id);
    if (!claim) return this.#absent('ResourceClaim', id);
    if (claim.isDeleted) return missing(`The ResourceClaim ${id} is being deleted.`);
    if (isMade && (claim.owner?.name !== pod.name || (claim.owner.uid ?? pod.uid) !== pod.uid))
      return missing(`The ResourceClaim ${id} was not made for this pod.`);
    const namers = this.#namers.get(id) ?? [];
    // Replicas stay in one class as long as their own claims are alike.
    const isOwn = isMade || (namers.length === 1 && namers[0] === pod);
    return this.#claimed(
      claim.spec,
      isOwn && !this.isAllocated(claim) ? {} : { id, isShared: namers.some((other) => other.id !== namers[0]?.id) },
    );
  }

  #absent(kind: string, id: string): Obstacle {
    const isOdd = this.#undecodable.some(
      (odd) => odd.kind === kind && [odd.namespace, odd.name].filter(Boolean).join('/') === id,
    );
    if (isOdd) return cannotJudge(`The ${kind} ${id} could not be read.`);
    return {
      kind: kind === 'DeviceClass' ? 'DeviceClassMissing' : 'ClaimMissing',
      message: `The ${kind} ${id} does not exist.`,
    };
  }

  #forResource(resource: string, count: number): Claimed | Obstacle {
    const option = { name: resource, className: this.serving.get(resource)?.name ?? '', selectors: [], count };
    return this.#claimed({ requests: [[option]], constraints: [] }, { resource });
  }

  #claimed(spec: ClaimSpec, how: Omit<Claimed, 'wish'>): Claimed | Obstacle {
    const wish = obtain(this.#wishes, spec, () => this.#wishOf(spec));
    return isObstacle(wish) ? wish : { ...how, wish };
  }

  #wishOf({ requests, constraints, unjudged }: ClaimSpec): Wish | Obstacle {
    if (unjudged) return cannotJudge(`A device claim of the pod uses ${unjudged}, which Davit cannot judge.`);
    for (const { className } of requests.flat()) {
      const known = this.#classes.get(className);
      if (!known) return this.#absent('DeviceClass', className);
      if (known.unjudged)
        return cannotJudge(`The DeviceClass ${className} uses ${known.unjudged}, which Davit cannot judge.`);
    }
    const withClass = (option: DeviceOption): DeviceOption => ({
      ...option,
      selectors: [...(this.#classes.get(option.className)?.selectors ?? []), ...option.selectors],
    });
    const wish = { requests: requests.map((options) => options.map(withClass)), constraints };
    const key = hash('sha256', JSON.stringify(wish), 'hex').slice(0, 16);
    return obtain(this.#like, key, () => ({ ...wish, key }));
  }
}
