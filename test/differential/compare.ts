import { laidOut } from '../scheduling/laid-out.ts';
import { DEVICE_FEATURES } from './device-features.ts';
import { featuresOf } from './features.ts';
import { deviceScenario, hasGatesFor } from './random/devices.ts';
import { randomScenario } from './random/scenario.ts';
import { startRealScheduler } from './real-scheduler.ts';

const RULES = [
  ...['Cordon', 'Taint', 'NodeAffinity', 'HostPort', 'Resources', 'TopologySpread', 'PodAffinity', 'PodAntiAffinity'],
  ...['VolumeAffinity', 'VolumeConflict', 'AttachLimit', 'ClaimMissing', 'ClaimUnbound', 'ClaimInUse'],
];

/** Davit's verdict on each pending pod and each node. A nominated pod is only ever a neighbour here. */
function verdictsOn(objects) {
  const { layout, hosts, pendingPods } = laidOut(objects);
  return pendingPods
    .filter(({ name }) => name.startsWith('pending-'))
    .flatMap((pod) => {
      const podClass = layout.classOf(pod);
      const obstacle = layout.obstacleFor(podClass);
      return Object.entries(hosts).map(([node, host]) => {
        const misfits = layout.checkAll(podClass, host);
        const decider = misfits.length === 1 ? (obstacle?.kind ?? misfits[0].rule) : undefined;
        return { pod: pod.id, node, fits: !obstacle && !layout.check(podClass, host), misfits, decider };
      });
    });
}

function score(report, seed, { stored, fits: accepted }, features) {
  const verdicts = verdictsOn(stored);
  for (const { pod, node, fits, misfits, decider } of verdicts) {
    const schedulerFits = accepted.get(pod)?.has(node) ?? false;
    report[schedulerFits ? 'fits' : 'refusals']++;
    if (fits !== schedulerFits) {
      const why = misfits.map((misfit) => misfit.describe()).join('; ');
      report.disagreements.push(`seed ${seed}, ${pod} on ${node}: only Davit says it ${fits ? 'fits' : why}`);
    } else if (decider) report.decided[decider]++;
  }
  for (const [name, strip] of Object.entries(features)) {
    const flipped = verdictsOn(strip(stored)).filter(({ fits }, index) => fits !== verdicts[index].fits);
    report.decided[name] += flipped.length;
  }
}

const DEVICE_RULES = ['Devices', 'Resources', 'NodeAffinity', 'ClaimMissing', 'DeviceClassMissing', 'AllocationFails'];

/**
 * Puts the scenario of each seed to kube-scheduler and to Davit, and reports apart on those with devices, if this
 * Kubernetes has them. `decided` counts by rule, and by feature if asked.
 */
export async function compare(seeds, deviceSeeds, { withFeatures = false, onProgress } = {}) {
  const scheduler = await startRealScheduler();
  const { known, withoutNewer } = featuresOf(scheduler.minor);
  async function reportOn(some, rules, all, ask) {
    const features = withFeatures ? all : {};
    const decided = Object.fromEntries([...rules, ...Object.keys(features)].map((name) => [name, 0]));
    const report = { fits: 0, refusals: 0, disagreements: [], decided };
    for (const seed of some) {
      score(report, seed, await ask(seed), features);
      onProgress?.(seed, report);
    }
    return report;
  }
  try {
    const withDevices = (seed) => scheduler.ask(deviceScenario(seed), hasGatesFor(seed));
    return {
      general: await reportOn(seeds, RULES, known, (seed) => scheduler.ask(withoutNewer(randomScenario(seed)))),
      devices: scheduler.hasDevices && (await reportOn(deviceSeeds, DEVICE_RULES, DEVICE_FEATURES, withDevices)),
    };
  } finally {
    await scheduler.stop();
  }
}

/** Why a run proves too little, or proves Davit wrong. */
export function shortfallsOf({ fits, refusals, disagreements, decided }, { leastVerdicts, leastDecided }) {
  const verdicts = fits + refusals;
  return [
    ...disagreements,
    verdicts < leastVerdicts && `only ${verdicts} verdicts of ${leastVerdicts}`,
    fits < verdicts / 5 && `only ${fits} of ${verdicts} verdicts are fits`,
    refusals < verdicts / 5 && `only ${refusals} of ${verdicts} verdicts are refusals`,
    ...Object.entries(decided).map(([name, times]) => times < leastDecided && `${name} decided only ${times} verdicts`),
  ].filter(Boolean);
}
