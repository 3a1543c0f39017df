// Launches that answer at once: EC2's instant fleet for a pool, and Auto Scaling's LaunchInstances for a group.

import { RefusedError } from '../../model/errors.ts';
import { describeOffering, MOST_VMS_PER_ORDER, type Order, offeringKey } from '../../model/offering.ts';
import type { Launched } from '../../model/ports/cloud.ts';
import { sumResources } from '../../model/quantity.ts';
import type { Random } from '../random.ts';
import type { SimulatedCloud } from './cloud.ts';
import type { SimulatedGroup, Vm } from './group.ts';
import { checkAwsBounds } from './manners.ts';
import type { Model } from './models.ts';
import type { Obstruction } from './types.ts';

/** How often a spot fleet passes over an offering that it could have had, for one with more spare capacity. */
const SPOT_PASSES_OVER = 0.4;

function modelsFor(group: SimulatedGroup, { count, offerings, atomic }: Order): Model[] {
  const refuse = (why: string): never => {
    throw new RefusedError(`The order for ${group.name} ${why}.`, { lasting: true });
  };
  if (!group.isPool && !group.spec.choosesZone) refuse('names a zone, which the group does not allow');
  if (!(count >= 1 && count <= MOST_VMS_PER_ORDER)) refuse(`asks for ${count} VMs`);
  if (new Set(offerings.map(({ capacityType }) => capacityType)).size !== 1) refuse('needs one capacity type');
  if (!group.isPool && offerings.length > 1) refuse('names more than one zone');
  if (atomic && (!group.isPool || new Set(offerings.map(({ zone }) => zone)).size > 1))
    refuse('is atomic, and not for one zone of a pool');
  return offerings.map((each) => group.models.get(offeringKey(each)) ?? refuse(`names ${describeOffering(each)}`));
}

function inOrderOfTrying(models: readonly Model[], random: Random): Model[] {
  if (models[0]?.offering.capacityType !== 'spot') return [...models];
  const passedOver = models.filter(() => random.chance(SPOT_PASSES_OVER));
  return [...models.filter((model) => !passedOver.includes(model)), ...passedOver];
}

/** Why the models cannot make up the whole order between them. Empty if they can. */
function shortfallOf(
  cloud: SimulatedCloud,
  group: SimulatedGroup,
  models: readonly Model[],
  count: number,
): Obstruction[] {
  const taken: Model[] = [];
  const failures = models.flatMap((model) => {
    for (; taken.length < count; taken.push(model)) {
      const obstruction = group.obstructionTo(model, taken) ?? cloud.quotaObstruction(totalUse([...taken, model]), 1);
      if (obstruction) return { reason: obstruction.reason, message: obstruction.message, ...model.offering };
    }
    return [];
  });
  return taken.length < count ? failures : [];
}

const totalUse = (models: readonly Model[]): Model['quotaUse'] => sumResources(models.map(({ quotaUse }) => quotaUse));

function fill(cloud: SimulatedCloud, group: SimulatedGroup, order: Order): Launched {
  const models = inOrderOfTrying(modelsFor(group, order), cloud.random);
  if (!group.isPool) checkAwsBounds(group, group.target + order.count);
  const shortfall = order.atomic ? shortfallOf(cloud, group, models, order.count) : [];
  if (shortfall.length > 0) return { instances: [], failures: shortfall };
  const vms: Vm[] = [];
  const failures: Obstruction[] = [];
  for (const model of models) {
    while (vms.length < order.count) {
      const obstruction = group.obstructionTo(model);
      if (obstruction) {
        failures.push({ reason: obstruction.reason, message: obstruction.message, ...model.offering });
        break;
      }
      vms.push(group.add(model, order.token));
    }
  }
  return { instances: vms.map((vm) => cloud.instanceOf(vm)), failures };
}

/** A token that the cloud has seen gets its first answer, whatever has become of those VMs. */
export function launch(cloud: SimulatedCloud, name: string, order: Order): Launched {
  const asked = [name, order.count, order.atomic, ...order.offerings.map(offeringKey)].join(' ');
  const first = cloud.orders.get(order.token) ?? { asked, answer: fill(cloud, cloud.group(name), order) };
  cloud.orders.set(order.token, first);
  if (first.asked !== asked) {
    throw new RefusedError(`The token ${order.token} was used for another order.`, { lasting: true });
  }
  return first.answer;
}
