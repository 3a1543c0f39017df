// The choices that a launch has: a pool's offerings, or the zones of a group that lets Davit name one.

import type { Backoff, GroupMemory } from '../../model/memory.ts';
import type { NodeGroup } from '../../model/node-group.ts';
import { type OfferingId, offeringKey } from '../../model/offering.ts';
import type { Settings } from '../../model/settings/settings.ts';
import type { Instant } from '../../model/time.ts';
import { ARCH_LABEL } from '../../model/well-known.ts';
import { lateness } from './backoff.ts';
import type { FleetNode, FleetOffering, JoiningVm, Offerings } from './fleet.ts';
import type { GroupScope } from './members.ts';
import { noticeFinder } from './notices.ts';
import { backOffOfferings, backoffFinder, followOfferingBackoffs, type OfferingFailure } from './offering-backoff.ts';
import { type Corrections, type DeclaredOffering, declaredOfferings } from './pool-templates.ts';
import type { Template, Templates } from './template.ts';

export const choosesZone = (group: NodeGroup, settings: Settings): boolean =>
  settings['choose-zones'] && group.choosesZone === true && Boolean(group.zones?.length);

export function zoneOfferings(
  group: NodeGroup,
  templates: Templates | undefined,
  hourlyPrice: number | undefined,
): Offerings {
  const { zones = [], quotaUse } = group;
  const all = [...new Set(zones)].sort().map((zone) => {
    return { id: { zone }, key: offeringKey({ zone }), template: templates?.inZone(zone), hourlyPrice, quotaUse };
  });
  return { all, of: ({ zone }) => all.find(({ key }) => key === offeringKey({ zone })) };
}

/** Its template is corrected on first use, as most plans look at few of a pool's thousands. */
class CorrectedOffering implements FleetOffering {
  readonly id: OfferingId;
  readonly key: string;
  readonly hourlyPrice: number | undefined;
  readonly quotaUse: FleetOffering['quotaUse'];
  readonly #offering: DeclaredOffering;
  readonly #corrections: Corrections;
  #template: Template | undefined;

  constructor(offering: DeclaredOffering, pool: NodeGroup, corrections: Corrections) {
    this.id = offering.id;
    this.key = offering.key;
    this.hourlyPrice = offering.declared.hourlyPrice;
    this.quotaUse = offering.declared.quotaUse ?? pool.quotaUse;
    this.#offering = offering;
    this.#corrections = corrections;
  }

  get template(): Template {
    this.#template ??= this.#corrections.templateOf(this.#offering);
    return this.#template;
  }
}

export function poolOfferings(pool: NodeGroup, corrections: Corrections, scope: GroupScope): Offerings {
  const declared = declaredOfferings(pool, scope.settings);
  const all = [...declared.values()].map((each) => new CorrectedOffering(each, pool, corrections));
  return { all, of: (id) => all[declared.get(offeringKey(id))?.place ?? -1] };
}

/** A VM that never joins speaks against its type, and one that is taken back against its offering. */
export function memberFailures(
  nodes: readonly FleetNode[],
  neverJoined: readonly JoiningVm[],
  scope: GroupScope,
): OfferingFailure[] {
  const noticeOf = noticeFinder(scope);
  const reclaimed = nodes.flatMap((member): OfferingFailure[] => {
    if ((noticeOf(member)?.kind ?? 'Maintenance') === 'Maintenance') return [];
    const { type, zone, capacityType } = member.instance ?? {};
    const message = `The cloud is taking node ${member.node.name} back.`;
    return type ? [{ type, zone, capacityType, at: scope.now, reason: 'Stockout', message }] : [];
  });
  const types = Map.groupBy(neverJoined, ({ instance }) => instance.type);
  return [
    ...reclaimed,
    ...[...types].map(([type, { length }]) => ({ type, ...lateness('NeverJoined', length, scope) })),
  ];
}

export function offeringBackoffsOf(
  offerings: Offerings,
  { offeringBackoffs }: GroupMemory,
  failures: readonly OfferingFailure[],
  scope: GroupScope,
): GroupMemory['offeringBackoffs'] {
  const backoffs = backOffOfferings(offeringBackoffs, failures, scope);
  const isUsed = ({ name }: { name: string }): boolean =>
    offerings.all.some(({ quotaUse }) => Object.hasOwn(quotaUse, name));
  return backoffs && followOfferingBackoffs(backoffs, scope.snapshot.quotas.filter(isUsed), scope);
}

/**
 * Returns what shuns an offering now. Each architecture has its own launch template, so once two of its types
 * have been refused for it or have never joined, the fault is taken to be the template's.
 */
export function shunning(
  offerings: Offerings,
  backoffs: GroupMemory['offeringBackoffs'],
  now: Instant,
): (offering: FleetOffering) => Backoff | undefined {
  const own = backoffFinder(backoffs, now);
  const archOf = ({ template }: FleetOffering): string | undefined => template?.labels[ARCH_LABEL];
  const faults = Object.entries(backoffs ?? {}).flatMap(([key, backoff]) => {
    const isTelling = backoff.reason === 'NeverJoined' || backoff.reason === 'BadTemplate';
    const sample = isTelling && offerings.all.find(({ id }) => key.startsWith(`${id.type}/`));
    return sample ? [{ sample, backoff }] : [];
  });
  const ofArch = new Map(
    [...Map.groupBy(faults, ({ sample }) => archOf(sample))].flatMap(([arch, alike]) => {
      const { backoff } = alike.reduce((a, b) => (b.backoff.until > a.backoff.until ? b : a));
      const types = new Set(alike.map(({ sample }) => sample.id.type));
      return types.size > 1 && now < backoff.until ? [[arch, backoff]] : [];
    }),
  );
  return (offering) => own(offering.id) ?? (ofArch.size > 0 ? ofArch.get(archOf(offering)) : undefined);
}
