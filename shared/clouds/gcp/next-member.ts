import { describeError } from '../../model/errors.ts';
import type { NodeGroup } from '../../model/node-group.ts';
import type { Finding } from '../../model/plan.ts';
import { listOf } from '../../model/text.ts';
import { warning } from '../common/advice.ts';
import { readPriceTag } from '../common/hints.ts';
import type { Pool } from './gke.ts';
import { readKubeEnv } from './kube-env.ts';
import { isSpot, type Launch } from './launch.ts';
import type { Lookups } from './lookups.ts';
import type { Machine } from './machines.ts';
import type { Mig } from './migs.ts';
import { priceOf } from './prices.ts';
import { quotaUseOf } from './quotas.ts';
import { shapeOf } from './shape.ts';

export type NextMember = Pick<NodeGroup, 'template' | 'hourlyPrice' | 'quotaUse' | 'options' | 'advice'>;

/** As few cores and as little memory as any of them, which is all that a pod can count on. */
function leastOf(machines: readonly Machine[]): Machine {
  const fewestCores = machines.reduce((least, machine) => (machine.cpus < least.cpus ? machine : least));
  return { ...fewestCores, memoryMib: Math.min(...machines.map(({ memoryMib }) => memoryMib)) };
}

function mixedShapes(group: string, machines: readonly Machine[]): Finding[] {
  if (new Set(machines.map(({ cpus, memoryMib }) => `${cpus}/${memoryMib}`)).size === 1) return [];
  const message = `Group ${group} launches ${listOf(machines.map(({ name }) => name))}, which differ in size.`;
  return [warning(group, 'MixedShapes', message, 'Give the group types of one size.')];
}

async function describe(group: string, mig: Mig, pool: Pool | undefined, lookups: Lookups): Promise<NextMember> {
  const template = await lookups.template(mig.template);
  const selected = Object.values(mig.instanceFlexibilityPolicy.instanceSelections).flatMap((s) => s.machineTypes);
  const types = selected.length > 0 ? [...new Set(selected)] : [template.machineType];
  const machines = await Promise.all(types.map((type) => lookups.machine(mig.zones[0] ?? '', type)));
  const launch: Launch = { template, machine: leastOf(machines), pool, region: lookups.api.region, zones: mig.zones };

  const declared = readKubeEnv(group, template.kubeEnv, template.devicesTag);
  const tagged = readPriceTag(group, template.priceTag);
  return {
    template: shapeOf(launch, declared),
    // Which of several types Compute will pick is not known, and so neither is the price.
    hourlyPrice: tagged.price ?? (machines.length === 1 ? priceOf(launch, await lookups.rates()) : undefined),
    quotaUse: quotaUseOf(launch, isSpot(launch) ? await lookups.quotas() : []),
    options: declared.options,
    advice: [...declared.advice, ...tagged.advice, ...mixedShapes(group, machines)],
  };
}

/** What a group's next VM offers and costs. A group that does not tell can still be shrunk, or learned from a node. */
export function nextMemberOf(group: string, mig: Mig, pool: Pool | undefined, lookups: Lookups): Promise<NextMember> {
  return describe(group, mig, pool, lookups).catch((error) => {
    const message = `The template or machine type of group ${group} could not be read: ${describeError(error)}`;
    const fix = 'Check that both exist, and grant compute.instanceTemplates.get and compute.machineTypes.get.';
    return { quotaUse: {}, options: {}, advice: [warning(group, 'TemplateUnknown', message, fix)] };
  });
}
