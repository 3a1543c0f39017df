import { describeError } from '../../../model/errors.ts';
import type { Hold, Instance, NodeGroup } from '../../../model/node-group.ts';
import { offeringKey, type PoolOffering } from '../../../model/offering.ts';
import { parseAmount, type Resources } from '../../../model/quantity.ts';
import type { PoolSetting } from '../../../model/settings/pools.ts';
import { warning } from '../../common/advice.ts';
import { distinctFailures } from '../failures.ts';
import { digest } from '../machines.ts';
import { cannotLaunch, poolRemoved, priceAdvice, setUpAdvice, stoppedAdvice } from './advice.ts';
import { type Catalogue, valueIn } from './catalogue.ts';
import { endedAtLaunch } from './failures.ts';
import { allowedBy, capacityTypesOf, offeringsOf, poolLabels, priceOf } from './offerings.ts';
import { configOf, type SetUp } from './set-up.ts';
import { poolSize, type Vm } from './vms.ts';

/** What discovery has read for one pool. */
export interface PoolFacts {
  readonly pool: PoolSetting;
  readonly region: string;
  readonly setUp: SetUp | Error;
  readonly catalogue: Catalogue;
  readonly vms: readonly Vm[];
}

const EMPTY = { managed: true, quotaUse: {}, failures: [], options: {}, offerings: [] } as const;

const launchConfigOf = ({ pool, templates }: SetUp): string =>
  `${templates.map(({ launch }) => launch.id).join()}+${digest([configOf(pool), pool.requirements, pool.subnets, pool['max-pods']])}`;

/**
 * Tells whether the pool would still launch such a VM. So a change outdates only the VMs that it concerns, and what
 * cannot be judged outdates none.
 */
function currentIn(setUp: SetUp, { types }: Catalogue): (vm: Vm) => boolean {
  const { pool, templates, subnets } = setUp;
  const [allows, capacityTypes, ownConfig] = [allowedBy(setUp), capacityTypesOf(pool), configOf(pool)];
  return ({ instance, template, config, subnet }) => {
    const type = valueIn(types, instance.type ?? '');
    const place = subnets.find(({ zone }) => zone === instance.zone);
    return (
      (!template || templates.some(({ launch }) => launch.id === template)) &&
      (!config || config === ownConfig) &&
      (!subnet || pool.subnets.includes(subnet)) &&
      capacityTypes.some((each) => each === instance.capacityType) &&
      (!type || !place || allows(type, place))
    );
  };
}

function withPrice(instance: Instance, offered: ReadonlySet<string>, catalogue: Catalogue): Instance {
  if (offered.has(offeringKey(instance))) return instance;
  return { ...instance, hourlyPrice: priceOf(catalogue, { ...instance, zone: instance.zone ?? '' }) };
}

function holdsOf({ pool: { name }, setUp, catalogue }: PoolFacts, offerings: readonly PoolOffering[]): Hold[] {
  if (setUp instanceof Error) {
    const message = `Pool ${name} cannot launch, for its launch templates or subnets: ${describeError(setUp)}`;
    return [cannotLaunch('Unsupported', message, 'Mend what the message names, or grant the permission.')];
  }
  const unread = [catalogue.types, catalogue.offered].find((list) => list instanceof Error);
  if (unread) {
    const message = `Pool ${name} cannot launch until Davit has EC2's list of instance types: ${unread.message}`;
    return [cannotLaunch('Busy', message, 'If this lasts, run `davit doctor`.')];
  }
  if (offerings.length > 0) return [];
  const message = `No instance type that is sold in the zones of pool ${name} meets its requirements and has a launch template.`;
  return [cannotLaunch('Unsupported', message, 'Loosen `requirements`, or add a subnet or a launch template.')];
}

const limitsOf = ({ limits }: PoolSetting): Resources =>
  Object.fromEntries(Object.entries(limits).map(([name, quantity]) => [name, parseAmount(name, quantity) ?? 0]));

/** Whatever else cannot be read, the pool's VMs are listed, and can be removed. */
export function describePool(facts: PoolFacts): NodeGroup {
  const { pool, region, catalogue, vms } = facts;
  const setUp = facts.setUp instanceof Error ? undefined : facts.setUp;
  const offerings = setUp ? offeringsOf(setUp, catalogue) : [];
  const offered = new Set(offerings.map(offeringKey));
  const launchConfig = setUp && launchConfigOf(setUp);
  const isCurrent = setUp ? currentIn(setUp, catalogue) : () => true;
  const instances = vms.map((vm) => ({
    ...withPrice(vm.instance, offered, catalogue),
    launchConfig: isCurrent(vm) ? launchConfig : `${vm.template ?? 'earlier'}+${vm.config ?? ''}`,
  }));
  const holds = holdsOf(facts, offerings);
  return {
    ...EMPTY,
    ...poolSize(pool.name, instances),
    holds,
    template: { labels: poolLabels(pool, region), taints: pool.taints, allocatable: {} },
    offerings,
    limits: limitsOf(pool),
    launchConfig,
    failures: distinctFailures(vms.filter(isCurrent).flatMap(endedAtLaunch)),
    advice: [
      ...holds.map(({ message, fix = '' }) => warning(pool.name, 'PoolCannotLaunch', message, fix)),
      ...(setUp ? setUpAdvice(setUp) : []),
      ...(offerings.length > 0 ? priceAdvice(pool.name, catalogue, capacityTypesOf(pool).includes('spot')) : []),
      ...stoppedAdvice(pool.name, instances),
    ],
  };
}

/** A pool that has left the settings lives on without offerings, until its last VM has gone. */
export function describeRemovedPool(name: string, vms: readonly Vm[], catalogue: Catalogue | undefined): NodeGroup {
  const instances = vms.map(({ instance }) => (catalogue ? withPrice(instance, new Set(), catalogue) : instance));
  const left = instances.filter(({ state }) => state !== 'Stopping').length;
  return {
    ...EMPTY,
    ...poolSize(name, instances),
    template: { labels: {}, taints: [], allocatable: {} },
    advice: left > 0 ? [poolRemoved(name, left), ...stoppedAdvice(name, instances)] : [],
  };
}
