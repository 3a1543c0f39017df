// How the CPU time of one whole plan grows with the pods, the nodes and the choice of nodes.
import { plan } from '../../shared/planning/plan.ts';
import { filling, group, repeat } from '../support/documents.ts';
import { inputOf } from '../support/planning.ts';
import { pool } from '../support/pools.ts';
import { figure, median } from './measure.ts';
import {
  agents,
  big,
  instanceTypes,
  jobs,
  manyGroups,
  nodesAddedBy,
  offeringsOf,
  podsLeftBy,
} from './packing-supply.ts';

const oneGroup = (options) => group('w', { ...big, max: 20_000, ...options });

/** The median of three plans, each from input that is read anew, as the planner remembers some by identity. */
function timed(documents) {
  const runs = repeat(3, () => {
    const input = inputOf([documents, agents], { 'max-nodes-per-scaleup': 0 });
    const usage = process.cpuUsage();
    const made = plan(input).plan;
    const { user, system } = process.cpuUsage(usage);
    return { cpu: (user + system) / 1000, nodes: nodesAddedBy(made), left: podsLeftBy(made) };
  });
  return { ...runs[0], cpu: median(runs.map(({ cpu }) => cpu)) };
}

function figuresOf(name, run, base, most) {
  return [
    figure(`${name}: ${run.nodes} new nodes`, run.cpu, 'ms'),
    ...(base ? [figure('  against 5,000 Jobs', run.cpu / base.cpu, 'x', most)] : []),
    figure('  Jobs without a node', run.left, '', 0),
  ];
}

function tenfold(name, most, documentsOf) {
  const [small, large] = [5000, 50_000].map((count) => timed([documentsOf(count), jobs(count)]));
  return {
    small,
    large,
    figures: [...figuresOf(`5,000 Jobs, ${name}`, small), ...figuresOf(`50,000 Jobs, ${name}`, large, small, most)],
  };
}

export function growth() {
  // Otherwise the first figure, which the others are divided by, would include compiling the planner.
  timed([oneGroup(), jobs(2000)]);
  const empty = tenfold('one group', 12, () => oneGroup());
  const present = tenfold('a node for ten', 12, (count) => [oneGroup({ nodes: count / 10 }), filling('w', count / 10)]);
  // The run after a purchase is there for comparison.
  const coming = tenfold('nodes coming', undefined, (count) =>
    oneGroup({ target: (count === 5000 ? empty.small : empty.large).nodes }),
  );
  const offerings = pool('any', offeringsOf(instanceTypes(80)));
  return [
    ...empty.figures,
    ...present.figures,
    ...coming.figures,
    ...figuresOf('20,000 Jobs, 300 groups', timed([manyGroups, jobs(20_000)]), empty.small, 6),
    ...figuresOf('20,000 Jobs, 4,800 offerings', timed([offerings, jobs(20_000)]), empty.small, 6),
  ];
}
