import type { Hold, Instance } from '../../../model/node-group.ts';
import { instanceKey } from '../../../model/node-group.ts';
import type { Finding } from '../../../model/plan.ts';
import { count, listOf } from '../../../model/text.ts';
import { UNREGISTERED_TAINT } from '../../../model/well-known.ts';
import { warning } from '../../common/advice.ts';
import type { Catalogue } from './catalogue.ts';
import type { SetUp } from './set-up.ts';

export const cannotLaunch = (reason: Hold['reason'], message: string, fix: string): Hold => ({
  reason,
  blocks: 'grow',
  message,
  fix,
});

export function setUpAdvice({ pool: { name, subnets: named }, templates, subnets }: SetUp): Finding[] {
  const advice = (message: string, fix: string): Finding => warning(name, 'PoolMisconfigured', message, fix);
  return [
    ...named
      .filter((id) => !subnets.some((subnet) => subnet.id === id))
      .map((id) => advice(`Pool ${name} names ${id}, which is no subnet of this region.`, 'Correct `subnets`.')),
    ...templates
      .filter(({ launch }) => !launch.registersTainted)
      .map(({ launch }) =>
        advice(
          `The user data of launch template ${launch.id} does not mention the taint ${UNREGISTERED_TAINT}. Without it, pods can land on a node of pool ${name} before it has its labels and taints.`,
          `Have the kubelet register with ${UNREGISTERED_TAINT}:NoExecute.`,
        ),
      ),
  ];
}

export function priceAdvice(pool: string, { onDemandPrices, spotPrices }: Catalogue, withSpot: boolean): Finding[] {
  const advice = (message: string, permission: string): Finding[] => [
    warning(pool, 'PoolUnpriced', message, `If this lasts, check ${permission} and the network path to it.`),
  ];
  if (onDemandPrices instanceof Error) {
    const message = `Pool ${pool} chooses types by size, as Davit has no price list: ${onDemandPrices.message}`;
    return advice(message, 'pricing:GetProducts');
  }
  if (!(withSpot && spotPrices instanceof Error)) return [];
  const message = `Pool ${pool} counts spot at on-demand prices, as Davit has no spot prices: ${spotPrices.message}`;
  return advice(message, 'ec2:DescribeSpotPriceHistory');
}

export function stoppedAdvice(pool: string, instances: readonly Instance[]): Finding[] {
  const ids = instances
    .filter(({ state, kept }) => state === 'Parked' && !kept)
    .map((vm) => instanceKey(vm.providerID));
  if (ids.length === 0) return [];
  const message = `Pool ${pool} has ${count(ids.length, 'stopped VM')}, whose disks still cost money: ${listOf(ids)}.`;
  return [warning(pool, 'PoolVmStopped', message, 'Start or terminate them. Davit does neither.')];
}

export const poolRemoved = (pool: string, vms: number): Finding =>
  warning(
    pool,
    'PoolRemoved',
    `Pool ${pool} is not in \`pools\`, and still has ${count(vms, 'VM')}. Davit launches no more, and removes each once it is unneeded.`,
    'Put the pool back, or empty its nodes with `davit drain`.',
  );
