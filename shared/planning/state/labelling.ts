// Davit writes no user data, so a pool's node gets its labels and taints through the API server.

import { offeringKey } from '../../model/offering.ts';
import type { Labelling } from '../../model/plan.ts';
import { POOL_LABEL } from '../../model/well-known.ts';
import type { Fleet } from './fleet.ts';
import { isUnregistered } from './health.ts';
import { declaredLabels, declaredOfferings } from './pool-templates.ts';

/** This finishes a launch, so no pause holds it back. Each node gets it once, and may be edited afterwards. */
export function planLabelling({ groups }: Fleet): Labelling[] {
  return groups.flatMap(({ name, cloud, nodes, managed, settings }) =>
    (cloud.isPool && managed ? nodes : []).flatMap(({ node, instance, health }) => {
      if (health === 'vanishing' || (POOL_LABEL in node.labels && !isUnregistered(node))) return [];
      const offering = declaredOfferings(cloud, settings).get(offeringKey(instance ?? {}));
      if (!offering) return [];
      const missing = Object.entries(declaredLabels(cloud, offering.declared)).filter(([key]) => !(key in node.labels));
      return {
        node: node.name,
        group: name,
        labels: Object.fromEntries(missing),
        taints: cloud.template?.taints ?? [],
      };
    }),
  );
}
