import { countsTowardTarget } from '../../model/node-group.ts';
import type { Verdict } from '../../model/plan.ts';
import { sumOf } from '../../model/sum.ts';
import { formatInstant } from '../../model/time.ts';
import { minimumRequests } from '../demand/minimums.ts';
import { refusedRemoval } from '../disruption/node-rules.ts';
import { ParallelismBudget } from '../disruption/parallelism.ts';
import { unhealthyCluster } from '../disruption/scope.ts';
import type { FleetGroup, PlanContext } from '../state/fleet.ts';
import { isLeaving } from '../state/health.ts';
import { clusterTotals } from '../state/totals.ts';
import { describeGroupBlocker } from '../verdicts/groups.ts';
import { describeNodeBlocker } from '../verdicts/node-blockers.ts';

export type Explanation = Omit<Verdict<string>, 'reason'>;

type Rule = (group: FleetGroup, context: PlanContext) => Explanation | undefined;

const blocked: Rule = ({ blockers: { grow, shrink, reap } }) => {
  const blocker = grow ?? shrink ?? reap;
  return blocker && describeGroupBlocker(blocker);
};

const isPool: Rule = ({ name, cloud }) =>
  cloud.isPool
    ? {
        message: `${name} is a pool, and \`davit verify\` checks only node groups.`,
        fix: 'Start a pod that selects the pool, and follow it with `davit why`.',
      }
    : undefined;

const backedOff: Rule = ({ name, backoff }) =>
  backoff && {
    message: `Group ${name} is backed off until ${formatInstant(backoff.until)} (${backoff.reason}): ${backoff.message}`,
    fix: 'Mend that cause, and try again then.',
  };

/** The added VM is known by being the new one. */
const changing: Rule = ({ name, cloud, target, memory, booting, longUnregistered, nodes }) => {
  const isChanging =
    (memory.write ?? memory.protected) !== undefined ||
    booting.length + longUnregistered.length > 0 ||
    cloud.instances.filter(countsTowardTarget).length !== target ||
    nodes.some(({ node }) => isLeaving(node));
  if (!isChanging) return undefined;
  return {
    message: `Group ${name} has VMs that are joining or leaving, or that never joined.`,
    fix: `Try again once it has settled. \`davit why group/${name}\` shows its state.`,
  };
};

const belowMinimum: Rule = ({ name, target, minimum }, context) => {
  const least = Math.max(minimum.size, minimumRequests(context).find(({ group }) => group.name === name)?.size ?? 0);
  if (target >= least) return undefined;
  return {
    message: `Group ${name} should have ${least} nodes and has ${target}, so the new one could not be removed again.`,
    fix: 'Let it grow first.',
  };
};

const belowClusterMinimum: Rule = ({ template }, { fleet, settings }) => {
  const present = fleet.nodes.filter(({ health }) => health !== 'vanishing');
  const unmet = clusterTotals(settings).find(
    ({ min, amountIn }) => amountIn(template) > 0 && sumOf(present, ({ node }) => amountIn(node)) < min,
  );
  return (
    unmet && {
      message: `The cluster is below the minimum in ${unmet.setting}, so the new node could not be removed again.`,
      fix: `Lower the minimum in ${unmet.setting}.`,
    }
  );
};

const noRemovals: Rule = (group, context) => {
  if (!context.settings['scale-down-enabled']) {
    return {
      message: 'The setting scale-down-enabled is off, so the new node could not be removed again.',
      fix: 'Turn it on.',
    };
  }
  const blocker = unhealthyCluster(context) ?? refusedRemoval(group, context.now);
  if (!new ParallelismBudget(context).areBusy()) return blocker && describeNodeBlocker(blocker, context);
  return { message: 'No removal may start now (quiet-hours or disruption-budget), so the new node would stay.' };
};

const RULES = [isPool, blocked, backedOff, changing, belowMinimum, belowClusterMinimum, noRemovals];

/** Why no node may be added to the group, or could not be taken away again. Provisioning checks its own limits. */
export const verificationBlocker: Rule = (group, context) =>
  RULES.values()
    .map((rule) => rule(group, context))
    .find(Boolean);
