import type { Pod } from '../model/pod.ts';
import { CSI_ZONE_LABELS } from '../model/well-known.ts';
import type { Demand } from './devices/claims.ts';
import type { DeviceState } from './devices/device-state.ts';
import { deviceNeedsOf } from './devices/needs.ts';
import type { LabelsRead } from './labels-read.ts';
import { landsOn } from './lands-on.ts';
import type { Meter } from './meter.ts';
import type { Census } from './neighbours/census.ts';
import type { Terms } from './neighbours/terms.ts';
import type { Filter, Refusal } from './refusal.ts';
import { attachLimitFilters } from './rules/attach-limit.ts';
import { cordonFilter } from './rules/cordon.ts';
import { deviceFilter, deviceObstacle } from './rules/devices.ts';
import { hostPortFilter } from './rules/host-ports.ts';
import { nodeAffinityFilter } from './rules/node-affinity.ts';
import { podAffinityFilter } from './rules/pod-affinity.ts';
import { podAntiAffinityFilter } from './rules/pod-anti-affinity.ts';
import { type Need, needsOf, resourceFilter } from './rules/resources.ts';
import { taintFilter } from './rules/taints.ts';
import { spreadFilters } from './rules/topology-spread.ts';
import { claimObstacle, usableClaimsFilter } from './rules/usable-claims.ts';
import { volumeAffinityFilters } from './rules/volume-affinity.ts';
import { volumeBindingFilter } from './rules/volume-binding.ts';
import { volumeConflictFilter } from './rules/volume-conflict.ts';
import type { Site } from './site.ts';
import { MOST_SELECTOR_SIZE, selectorSize, stepsToCompare, stepsToLand } from './steps.ts';
import type { DeviceNeeds, Obstacle, PodClass } from './types.ts';
import type { Bindings } from './volumes/bindings.ts';
import type { Catalog } from './volumes/catalog.ts';
import { type Mount, PLACE_LABELS } from './volumes/mounts.ts';

/** What the rules know beyond the host in front of them. */
export interface Surroundings {
  readonly terms: Terms;
  readonly census: Census;
  readonly catalog: Catalog;
  readonly bindings: Bindings;
  readonly devices: DeviceState;
  readonly meter: Meter;
}

/** A class of pods, with the rules prepared for it on first use. */
export class Profile implements PodClass {
  readonly key: string;
  readonly sample: Pod;
  /** What only a host's allocatable can give. */
  readonly needs: readonly Need[];
  readonly steps: number;
  readonly devices: DeviceNeeds | undefined;
  readonly #demand: Demand | undefined;
  readonly #selectorSize: number;
  readonly #mounts: readonly Mount[];
  readonly #surroundings: Surroundings;
  #filters: readonly Filter[] | undefined;

  constructor(key: string, sample: Pod, mounts: readonly Mount[], surroundings: Surroundings) {
    this.key = key;
    this.sample = sample;
    this.#demand = surroundings.devices.claims.demandOf(sample);
    this.devices = this.#demand && deviceNeedsOf(this.#demand, surroundings.devices);
    this.needs = needsOf(sample).filter(({ resource }) => !this.devices?.served.includes(resource));
    this.steps = 2 + this.needs.length + stepsToLand(sample.spec) + stepsToCompare(sample.spec) + 4 * mounts.length;
    this.#selectorSize = selectorSize(sample.spec);
    this.#mounts = mounts;
    this.#surroundings = surroundings;
  }

  get isIndependent(): boolean {
    const { hostPorts, podAffinity, podAntiAffinity, spread, inlineDisks } = this.sample.spec;
    const ties = [
      hostPorts,
      podAffinity,
      podAntiAffinity,
      spread,
      inlineDisks,
      this.#mounts,
      this.#demand?.claims ?? [],
    ];
    return ties.every(({ length }) => length === 0) && this.#surroundings.terms.bansAgainst(this.sample).length === 0;
  }

  /** In the order in which they are tried: first what no change to the host's pods could mend. */
  get filters(): readonly Filter[] {
    this.#filters ??= this.#prepare().filter((filter) => filter !== undefined);
    return this.#filters;
  }

  refusalAt(site: Site): Refusal | undefined {
    this.#surroundings.meter.spend(this.steps);
    for (const filter of this.filters) {
      const refusal = filter(site);
      if (refusal) return refusal;
    }
    return undefined;
  }

  claimObstacle(): Obstacle | undefined {
    return claimObstacle(this.#mounts, this.#surroundings.bindings);
  }

  obstacle(): Obstacle | undefined {
    if (this.#selectorSize > MOST_SELECTOR_SIZE) {
      const message = `The pod’s affinity, anti-affinity and spread select by ${this.#selectorSize} keys and values, and Davit judges no more than ${MOST_SELECTOR_SIZE}.`;
      return { kind: 'CannotJudge', message };
    }
    return this.claimObstacle() ?? (this.#demand && this.#deviceObstacle(this.#demand));
  }

  #deviceObstacle(demand: Demand): Obstacle | undefined {
    const { spec, unschedulable } = this.sample;
    // The filter for devices is the last.
    const fitsOtherwise = (site: Site): boolean => this.filters.slice(0, -1).every((filter) => !filter(site));
    const pod = { unschedulable, fitsOtherwise, landsOn: (site: Site) => landsOn(spec, site.spec) };
    return deviceObstacle(demand, pod, this.#surroundings.devices);
  }

  /** Notes every node label that its own rules read. A new rule that reads one must be added here. */
  noteLabels(read: LabelsRead): void {
    const { nodeSelector, nodeAffinity, spread, podAffinity, podAntiAffinity } = this.sample.spec;
    const { bindings, meter } = this.#surroundings;
    meter.spend(this.steps);
    for (const key in nodeSelector) read.addValues(key, [nodeSelector[key] ?? '']);
    read.addTerms(nodeAffinity);
    for (const { topologyKey } of [...spread, ...podAffinity, ...podAntiAffinity]) read.addKey(topologyKey);
    if (this.#demand) this.#surroundings.devices.noteLabels(this.#demand, read);
    if (this.#mounts.length === 0) return;
    for (const key of [...Object.keys(PLACE_LABELS), ...CSI_ZONE_LABELS, ...bindings.spares.labelKeys])
      read.addKey(key);
    for (const { state } of this.#mounts) {
      if (state.kind === 'Bound') read.addTerms(state.volume.nodeAffinity);
      if (state.kind !== 'Waiting') continue;
      read.addTerms(state.storageClass.allowedTopologies);
      read.addTerms(bindings.spares.reservedFor(state.claim)?.nodeAffinity);
    }
  }

  #prepare(): (Filter | undefined)[] {
    const { sample: pod } = this;
    const { terms, census, catalog, bindings, devices, meter } = this.#surroundings;
    return [
      cordonFilter(pod.spec),
      taintFilter(pod.spec),
      nodeAffinityFilter(pod.spec),
      ...volumeAffinityFilters(this.#mounts),
      hostPortFilter(pod, meter),
      resourceFilter(pod, needsOf(pod), this.devices?.served),
      usableClaimsFilter(pod, this.#mounts, bindings),
      volumeBindingFilter(this.#mounts, bindings),
      volumeConflictFilter(pod),
      ...attachLimitFilters(pod, this.#mounts, catalog),
      ...spreadFilters(pod, terms, census),
      podAffinityFilter(pod, terms, census),
      podAntiAffinityFilter(pod, terms, census, meter),
      deviceFilter(this.#demand, devices),
    ];
  }
}

export function profileOf(podClass: PodClass): Profile {
  if (podClass instanceof Profile) return podClass;
  throw new TypeError(`The class of ${podClass.sample.id} did not come from classOf.`);
}
