import type { LearnedShape } from '../../model/memory.ts';
import type { NodeShape } from '../../model/node.ts';
import type { Resources } from '../../model/quantity.ts';
import type { Settings } from '../../model/settings/settings.ts';
import type { AttachLimits } from '../../model/storage.ts';
import { BETA_LABELS, CSI_ZONE_LABELS, HOSTNAME_LABEL, ZONE_ID_LABEL, ZONE_LABEL } from '../../model/well-known.ts';
import { MACHINE_LABELS, taintLike } from './consensus.ts';
import { isPassingTaint } from './passing-taints.ts';
import { expectedZone, labelsInZone, type Zone } from './zones.ts';

/** A group's next member as it will really be, before DaemonSets and without a hostname. */
export interface Template extends NodeShape {
  /** What its static pods take, with their number under `pods`. */
  readonly staticRequests?: Resources;
  readonly attachLimits?: AttachLimits;
  /** The keys of labels that each node has with a value of its own. */
  readonly perNodeLabels?: readonly string[];
  /** The keys of labels that would be derived for it, but that its members show it does not get. */
  readonly absentLabels?: readonly string[];
  /** The present members that it was learned from. */
  readonly teachers?: readonly string[];
}

/** The labels that Kubernetes and the disk drivers derive from others. */
export const DERIVED_LABELS = [...CSI_ZONE_LABELS, ...Object.keys(BETA_LABELS)];

const SOURCE_OF_LABEL = Object.entries({
  ...BETA_LABELS,
  // Hints that were written for an old cluster have only the old name.
  ...Object.fromEntries(Object.entries(BETA_LABELS).map(([old, current]) => [current, old])),
  ...Object.fromEntries(CSI_ZONE_LABELS.map((key) => [key, ZONE_LABEL])),
});

/** A learned or declared shape, as a new member will have it once it has started. */
export function asTemplate(shape: Template, settings: Settings, zone?: Zone): Template {
  const { [HOSTNAME_LABEL]: _hostname, ...labels } = labelsInZone(shape.labels, zone?.name);
  const derived = SOURCE_OF_LABEL.flatMap(([key, source]) =>
    labels[source] === undefined || shape.absentLabels?.includes(key) ? [] : [[key, labels[source]]],
  );
  const { allocatable, capacity, devices, staticRequests, attachLimits, perNodeLabels, teachers } = shape;
  return {
    labels: { ...Object.fromEntries(derived), ...labels, ...(zone?.id && { [ZONE_ID_LABEL]: zone.id }) },
    taints: shape.taints.filter((taint) => !isPassingTaint(taint, settings)),
    allocatable,
    capacity,
    devices,
    staticRequests,
    attachLimits,
    perNodeLabels,
    teachers,
  };
}

/** What a group's further VMs will be like. They differ only in their zone. */
export class Templates {
  readonly #zones: readonly Zone[];
  readonly #byZone: ReadonlyMap<string | undefined, Template>;

  constructor(shape: Template, zones: readonly Zone[], settings: Settings) {
    this.#zones = zones;
    const all = zones.length > 0 ? zones : [undefined];
    this.#byZone = new Map(all.map((zone) => [zone?.name, asTemplate(shape, settings, zone)]));
  }

  /** The VM that the cloud launches after this many more whose zone is not known yet. */
  after(launches: number): Template {
    return this.#byZone.get(expectedZone(this.#zones, launches)?.name) as Template;
  }

  inZone(zone: string | undefined): Template | undefined {
    return zone === undefined ? undefined : this.#byZone.get(zone);
  }
}

/** The best that memory or the declaration promises. */
export function mostHopeful(learned: LearnedShape, declared: NodeShape): Template {
  const higher = Object.entries(declared.allocatable).filter(([name, said]) => said > (learned.allocatable[name] ?? 0));
  return {
    labels: { ...learned.labels, ...declared.labels },
    perNodeLabels: learned.perNodeLabels,
    taints: declared.taints.filter((taint) => taintLike(learned, taint)),
    allocatable: { ...learned.allocatable, ...Object.fromEntries(higher) },
    devices: declared.devices ?? learned.devices,
  };
}

/** The shape without what may be an edit by hand to the one member that taught it. Undefined if nothing may be. */
export function withoutEdits(learned: LearnedShape, declared: NodeShape): Template | undefined {
  const lost = Object.entries(declared.labels).filter(
    ([key, value]) => !MACHINE_LABELS.includes(BETA_LABELS[key] ?? key) && learned.labels[key] !== value,
  );
  const taints = learned.taints.filter((taint) => taintLike(declared, taint));
  if (lost.length === 0 && taints.length === learned.taints.length) return undefined;
  return { ...learned, labels: { ...learned.labels, ...Object.fromEntries(lost) }, taints };
}
