// `npm run bench:advice`: the CPU time of `davit advise`, parsing apart, on clusters with much to advise on.
import { advise } from '../../shared/explain/advice/advise.ts';
import { Random } from '../../shared/simulation/random.ts';
import { offering, PINNED, SCRATCH, workers } from '../explain/advice/support.ts';
import { budget, group, pod, repeat } from '../support/documents.ts';
import { inputOf } from '../support/planning.ts';

/** Nodes of 16 cores that are 20 to 95% full, with one workload in 33 that blocks. */
function clusterOf(nodes) {
  const random = new Random(1);
  const apps = repeat(nodes, (index) => ({
    app: `app${index}`,
    millicores: random.pick([100, 250, 250, 500, 500, 1000]),
    memory: random.pick(['128Mi', '256Mi', '512Mi', '1Gi', '2Gi']),
    ...[{ annotations: PINNED }, { spec: SCRATCH }][index % 100],
  }));
  const podsOn = (node) => {
    const placed = [];
    for (
      let left = 16_000 * (0.2 + 0.75 * random.fraction()), app = random.pick(apps);
      app.millicores <= left;
      app = random.pick(apps)
    ) {
      left -= app.millicores;
      placed.push(
        pod(`${app.app}-${node}-${placed.length}`, { ...app, on: `workers-${node}`, cpu: `${app.millicores}m` }),
      );
    }
    return placed;
  };
  return [
    workers(nodes, { max: 5000, cpu: '16', memory: '64Gi', hourlyPrice: 0.768 }),
    group('small', { max: 5000, hourlyPrice: 0.192 }),
    repeat(nodes, podsOn),
    apps.filter((_, index) => index % 100 === 2).map(({ app }) => budget(app, app, 0)),
  ];
}

const offerings = repeat(30, (generation) =>
  [2, 4, 8, 16, 32, 48, 64, 96].flatMap((cores) =>
    [2, 4, 8].map((ratio) => {
      const price = cores * (0.032 + 0.004 * ratio) * (0.9 + generation / 100);
      return offering(`g${generation}r${ratio}.${cores}`, cores, cores * ratio, price);
    }),
  ),
).flat();

for (const nodes of [100, 1000]) {
  const input = inputOf(clusterOf(nodes));
  const started = process.cpuUsage();
  const { advice, notes } = advise(input, { offerings });
  const { user, system } = process.cpuUsage(started);
  const size = `${nodes} nodes, ${input.snapshot.workloads.boundPods.length} pods, ${offerings.length} types`;
  console.log(`${size}: ${((user + system) / 1e6).toFixed(1)} s of CPU for ${advice.length} pieces of advice`);
  for (const note of notes.filter((each) => each.includes('time'))) console.log(`  ${note}`);
}
