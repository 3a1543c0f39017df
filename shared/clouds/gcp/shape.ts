import type { NodeShape } from '../../model/node.ts';
import type { DeclaredShape } from '../../model/node-group.ts';
import {
  ARCH_LABEL,
  GKE_ACCELERATOR_LABEL,
  GKE_POOL_LABEL,
  INSTANCE_TYPE_LABEL,
  OS_LABEL,
  REGION_LABEL,
  ZONE_LABEL,
} from '../../model/well-known.ts';
import { overlay, TAINT_EFFECTS } from '../common/hints.ts';
import type { Pool } from './gke.ts';
import type { Declared } from './kube-env.ts';
import { gpusOf, isSpot, type Launch, osOf } from './launch.ts';
import { familyOf } from './machines.ts';
import { resourcesOf } from './resources.ts';

const archOf = ({ template, machine }: Launch): string => template.kubeEnv.arch ?? (machine.isArm ? 'arm64' : 'amd64');

function commonLabels(launch: Launch): NodeShape['labels'] {
  const [zone] = launch.zones.toSorted();
  return {
    [OS_LABEL]: osOf(launch),
    [ARCH_LABEL]: archOf(launch),
    [INSTANCE_TYPE_LABEL]: launch.machine.name,
    [REGION_LABEL]: launch.region,
    // Compute picks among several zones, and the first stands for all. With none, no pod spread over zones would fit.
    ...(zone && { [ZONE_LABEL]: zone, 'topology.gke.io/zone': zone }),
  };
}

/** What GKE adds to a node, whether or not the template repeats it. */
function poolShape(launch: Launch, { name, config }: Pool): Partial<NodeShape> {
  const [gpu] = gpusOf(launch);
  const taints = config.taints.flatMap(({ key, value, effect }) =>
    TAINT_EFFECTS[effect] ? [{ key, value, effect: TAINT_EFFECTS[effect] }] : [],
  );
  if (archOf(launch) === 'arm64' && config.taintConfig?.architectureTaintBehavior !== 'NONE') {
    taints.push({ key: ARCH_LABEL, value: 'arm64', effect: 'NoSchedule' });
  }
  if (osOf(launch) === 'windows') taints.push({ key: 'node.kubernetes.io/os', value: 'windows', effect: 'NoSchedule' });
  const labels = {
    [GKE_POOL_LABEL]: name,
    'cloud.google.com/machine-family': familyOf(launch.machine),
    'cloud.google.com/gke-provisioning': launch.template.provisioning,
    ...(isSpot(launch) && { [`cloud.google.com/gke-${launch.template.provisioning}`]: 'true' }),
    ...(gpu && { [GKE_ACCELERATOR_LABEL]: gpu.type }),
    ...config.labels,
  };
  return { labels, taints };
}

const KUBE_PROXY = { cpu: 100, pods: 1 };

/** GKE runs kube-proxy as a static pod. Dataplane V2 has none, and on Windows it is a service. */
const runsKubeProxy = (launch: Launch): boolean =>
  !!launch.pool &&
  launch.pool.cluster.networkConfig.datapathProvider !== 'ADVANCED_DATAPATH' &&
  osOf(launch) === 'linux';

export function shapeOf(launch: Launch, declared: Declared): DeclaredShape {
  const base = { labels: commonLabels(launch), taints: [], ...resourcesOf(launch, declared) };
  const shape = overlay(base, launch.pool ? poolShape(launch, launch.pool) : {}, declared);
  return runsKubeProxy(launch) ? { ...shape, staticRequests: KUBE_PROXY } : shape;
}
