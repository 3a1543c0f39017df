import { DEVICES_TAG } from '../../model/device-hint.ts';
import { type Hold, type Instance, type NodeGroup, unfilledOf } from '../../model/node-group.ts';
import type { Finding } from '../../model/plan.ts';
import { type Hints, PRICE_TAG, readHints, readPriceTag } from '../common/hints.ts';
import { machineAdvice, templateUnknown } from './advice.ts';
import { type Blueprint, readBlueprint } from './blueprint.ts';
import { isLasting } from './errors.ts';
import { readFailures } from './failures.ts';
import { describedHolds, refreshHolds, unsureHold } from './holds.ts';
import type { InstanceFacts } from './instances.ts';
import { UnknownLaunchError } from './launch.ts';
import { isOptedIn, type ListedGroup } from './listing.ts';
import { type ManagedGroup, recallManagedGroup } from './managed-group.ts';
import { readPrice } from './prices.ts';
import { rivalHolds } from './rivals.ts';
import { instanceOf, sizeOf } from './size.ts';
import type { Survey } from './survey.ts';
import { hintsOf, isControlPlaneGroup } from './tags.ts';
import { zoneChoiceOf } from './zones.ts';

interface Outlook {
  readonly nodegroup?: ManagedGroup;
  readonly options: Hints['options'];
  readonly blueprint?: Blueprint;
  readonly price?: number;
  readonly advice: readonly Finding[];
}

/** A passing fault makes a managed group unreadable for one run. A lasting one only hides what it launches. */
async function readOutlook(survey: Survey, group: ListedGroup, managed: boolean): Promise<Outlook> {
  const { name, asg } = group;
  const nodegroup = await recallManagedGroup(survey, group).catch((error: unknown) => {
    if (managed) throw error;
    return undefined;
  });
  const tags = new Map([...Object.entries(nodegroup?.tags ?? {}), ...group.tags]);
  const hints = readHints(name, hintsOf(tags), tags.get(DEVICES_TAG));
  const tagged = readPriceTag(name, tags.get(PRICE_TAG));
  const known = { nodegroup, options: hints.options };
  const advice = [...hints.advice, ...tagged.advice];
  try {
    const blueprint = await readBlueprint(survey, group, hints, nodegroup);
    const given = survey.settings['hourly-price'][name] ?? tagged.price;
    const price = given ?? (managed ? await readPrice(survey, blueprint, asg.AvailabilityZones ?? []) : undefined);
    return { ...known, blueprint, price, advice: [...advice, ...machineAdvice(name, blueprint.machine)] };
  } catch (error) {
    if (managed && !(error instanceof UnknownLaunchError || isLasting(error))) throw error;
    return { ...known, price: tagged.price, advice: [...advice, templateUnknown(name, error)] };
  }
}

function instancesOf({ asg }: ListedGroup, blueprint: Blueprint | undefined, facts: InstanceFacts | Error): Instance[] {
  return (asg.Instances ?? []).map((member) => ({
    ...instanceOf(member),
    launchConfig: blueprint?.launchConfigOf(member),
    ...(!(facts instanceof Error) && {
      // A VM may have waited in a warm pool for weeks, so its time to join runs from when Davit first sees it.
      createdAt: asg.WarmPoolConfiguration ? undefined : facts.launchedAt.get(member.InstanceId ?? ''),
      kept: facts.kept.has(member.InstanceId),
    }),
  }));
}

async function askedHolds(survey: Survey, group: ListedGroup): Promise<Hold[]> {
  const isEmpty = !group.asg.DesiredCapacity && !group.asg.Instances?.length;
  const refresh = isEmpty ? [] : refreshHolds(survey.aws, group.name, survey.signal);
  return (await Promise.all([refresh, rivalHolds(survey, group)])).flat();
}

/** A group that is only explained, never changed, gets only the reads that its shape needs. */
export async function describeGroup(
  survey: Survey,
  group: ListedGroup,
  comingFacts: Promise<InstanceFacts | Error>,
): Promise<NodeGroup> {
  const { name, tags, asg } = group;
  const controlPlane = isControlPlaneGroup(tags);
  const managed = isOptedIn(group, survey.settings) && !controlPlane;
  const size = sizeOf(group, survey.settings);
  const [{ nodegroup, options, blueprint, price, advice }, holds, failures, facts] = await Promise.all([
    readOutlook(survey, group, managed),
    managed ? askedHolds(survey, group) : [],
    managed && unfilledOf({ ...size, holds: [] }) > 0 ? readFailures(survey.aws, name, survey.signal) : [],
    comingFacts,
  ]);
  const unsure = managed && facts instanceof Error ? [unsureHold(name, 'the VMs', facts)] : [];
  const zoneChoice = managed ? zoneChoiceOf(group, survey.settings) : undefined;
  return {
    ...size,
    ...zoneChoice,
    managed,
    controlPlane,
    instances: instancesOf(group, blueprint, facts),
    holds: [...describedHolds(group, nodegroup, survey.settings.cluster), ...holds, ...unsure],
    template: blueprint?.template,
    zones: asg.AvailabilityZones?.toSorted(),
    retriesOtherZones: asg.AvailabilityZoneDistribution?.CapacityDistributionStrategy !== 'balanced-only',
    launchConfig: blueprint?.launchConfig,
    hourlyPrice: price,
    quotaUse: blueprint?.quotaUse ?? {},
    failures,
    options,
    advice: zoneChoice ? [...advice, ...zoneChoice.advice] : [],
  };
}
