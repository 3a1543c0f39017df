import { describeError } from '../../model/errors.ts';
import type { NodeGroup } from '../../model/node-group.ts';
import type { Finding } from '../../model/plan.ts';
import type { Settings } from '../../model/settings/settings.ts';
import { listOf } from '../../model/text.ts';
import { warning } from '../common/advice.ts';
import { type Followed, operationFailed } from '../common/failures.ts';
import { overlay, PRICE_TAG, readPriceTag } from '../common/hints.ts';
import { zoneNotChosen } from '../common/zone-choice.ts';
import { armError, wordsOf } from './failures.ts';
import { type Membership, runsControlPlane } from './membership.ts';
import { tagOf } from './names.ts';
import type { Offer } from './prices.ts';
import { quotaUseOf } from './quotas.ts';
import type { Reading } from './reading.ts';
import { hintsOf, isSpot, isWindows, launchConfigOf, machineShape, sizeNamesOf, zonesOf } from './shape.ts';
import type { SizeFinder, VmSize } from './sizes.ts';
import type { Source } from './sources.ts';

export interface Catalogue {
  readonly findSize: SizeFinder;
  priceOf(offer: Offer): Promise<number | undefined>;
}

async function smallestSize(source: Source, { findSize }: Catalogue): Promise<{ size?: VmSize; advice: Finding[] }> {
  const { name, region } = source;
  const names = sizeNamesOf(source);
  const unknown = (why: string, fix: string): { advice: Finding[] } => ({
    advice: [warning(name, 'TemplateUnknown', `The VM size of group ${name} is unknown: ${why}`, fix)],
  });
  try {
    const sizes = (await Promise.all(names.map((size) => findSize(region, size)))).filter((size) => size !== null);
    const [size] = sizes.toSorted((a, b) => a.cores - b.cores || a.gibibytes - b.gibibytes);
    if (!size || sizes.length < names.length) {
      return unknown(`Azure does not list ${listOf(names) || 'one'} in ${region}.`, 'Keep one node in the group.');
    }
    if (sizes.every(({ cores, gibibytes }) => cores === size.cores && gibibytes === size.gibibytes)) {
      return { size, advice: [] };
    }
    const message = `Group ${name} launches ${listOf(names)}, which differ. Davit plans with ${size.name}.`;
    return { size, advice: [warning(name, 'MixedShapes', message, 'Give the scale set sizes of one shape.')] };
  } catch (error) {
    return unknown(describeError(error), 'Grant Microsoft.Compute/skus/read on the subscription.');
  }
}

function* setUpAdvice({ name, scaleSet, aks }: Source): Generator<Finding> {
  if (scaleSet?.overprovision) {
    const message = `Scale set ${name} boots extra VMs and then deletes some, which may have joined by then.`;
    yield warning(name, 'Overprovisioning', message, 'Set overprovision to false.');
  }
  if (scaleSet?.resiliencyPolicy?.automaticZoneRebalancingPolicy?.enabled) {
    const message = `Azure moves the VMs of ${name} between zones without draining them.`;
    yield warning(name, 'ZoneRebalancing', message, 'Turn automatic zone rebalancing off.');
  }
  // It carries no time, so as a launch failure it would back the group off for good.
  const lastError = armError.safeParse(aks?.pool.status?.provisioningError).data;
  if (lastError?.code) yield operationFailed(name, 'The last change', wordsOf(lastError));
}

const NO_ZONE_CHOICE = {
  pool: {
    why: 'AKS takes only a count for a pool',
    fix: 'Use one pool for each zone: az aks nodepool add --zones ZONE.',
  },
  scaleSet: {
    why: 'Azure’s scale-out call names a zone, but takes no token or ETag, so a lost answer could buy VMs twice',
    fix: 'Use one scale set for each zone: az vmss create --zones ZONE.',
  },
};

export async function describeGroup(
  { source, size: groupSize, machines }: Reading,
  { managed, advice }: Membership,
  followed: Followed,
  catalogue: Catalogue,
  settings: Settings,
): Promise<NodeGroup> {
  const { name, region } = source;
  const { size, advice: sizeAdvice } = await smallestSize(source, catalogue);
  const hints = hintsOf(source);
  const tagged = readPriceTag(name, tagOf(source.tags, PRICE_TAG));
  const offer = size && { region, size: size.name, windows: isWindows(source), spot: isSpot(source) };
  const failures = [...followed.failures, ...machines.flatMap(({ failure }) => failure ?? [])];
  const zones = zonesOf(source);
  const ofZones = zoneNotChosen({ name, managed, zones }, settings, NO_ZONE_CHOICE[source.aks ? 'pool' : 'scaleSet']);
  return {
    ...groupSize,
    managed,
    controlPlane: runsControlPlane(source),
    template: size && overlay(machineShape(source, size), hints),
    zones,
    retriesOtherZones: false,
    launchConfig: launchConfigOf(source),
    hourlyPrice: tagged.price ?? (managed && offer ? await catalogue.priceOf(offer) : undefined),
    quotaUse: size ? quotaUseOf(region, size, isSpot(source)) : {},
    failures: [...new Map(failures.toSorted((a, b) => a.at - b.at).map((one) => [one.reason, one])).values()],
    options: hints.options,
    replacesByRegrowing: true,
    runningOperations: followed.running,
    advice: [
      advice,
      sizeAdvice,
      hints.advice,
      tagged.advice,
      followed.advice,
      [...setUpAdvice(source)],
      ofZones,
    ].flat(),
  };
}
