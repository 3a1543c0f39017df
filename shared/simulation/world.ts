import type { NodeShape } from '../model/node.ts';
import type { Cloud } from '../model/ports/cloud.ts';
import type { LogLine, Telemetry } from '../model/ports/telemetry.ts';
import { HOUR, type Instant, MINUTE, type Millis, SECOND } from '../model/time.ts';
import { type Carrier, reliableCarrier } from './calls.ts';
import { SimulatedCloud } from './cloud/cloud.ts';
import type { Vm } from './cloud/group.ts';
import { realShape, unlabelled } from './cloud/models.ts';
import { cloudPort } from './cloud/port.ts';
import type { CloudName, GroupSpec } from './cloud/types.ts';
import type { App } from './cluster/apps.ts';
import { SimulatedCluster } from './cluster/cluster.ts';
import type { Offer } from './cluster/kubelets.ts';
import { type ClusterPort, clusterPort } from './cluster/port.ts';
import { type Reading, startMeter } from './meter.ts';
import { SimulatedProcess } from './process.ts';
import { Surroundings } from './surroundings.ts';

const USUAL_START = Date.parse('2026-01-15T12:00:00Z');
const REGISTERED_TO_READY = 15 * SECOND;

export interface WorldSpec {
  readonly seed?: number;
  readonly start?: Instant;
  /** Whose manners the cloud has; AWS's unless told. */
  readonly cloud?: CloudName;
  readonly groups?: readonly GroupSpec[];
  /** Limits by quota name. */
  readonly quotas?: Readonly<Record<string, number>>;
  readonly apps?: readonly App[];
  /** Ready nodes of no group, such as virtual ones. */
  readonly otherNodes?: readonly (NodeShape & { readonly name: string; readonly providerID?: string })[];
  /** Whether a cloud controller deletes the Node of a VM that is gone. It does unless told. */
  readonly deletesOrphanNodes?: boolean;
}

/** One process's way into the world. */
export interface SimulatedPorts {
  readonly cluster: ClusterPort;
  readonly cloud: Cloud;
  readonly clock: SimulatedProcess;
  readonly telemetry: Telemetry;
}

export interface Connection {
  /** The network that the process gets; a reliable one unless told. */
  readonly carrier?: (sender: SimulatedProcess) => Carrier;
  readonly log?: (line: LogLine) => void;
}

/** The labels and resources that do not have one of these names, and those that do. */
function splitShape({ labels, allocatable, capacity }: NodeShape, names: readonly string[]): [Offer, Offer] {
  const part = <Value>(values: Readonly<Record<string, Value>>, isNamed: boolean): Record<string, Value> =>
    Object.fromEntries(Object.entries(values).filter(([name]) => names.includes(name) === isNamed));
  return [
    { labels: part(labels, false), allocatable: part(allocatable, false), capacity: capacity && part(capacity, false) },
    { labels: part(labels, true), allocatable: part(allocatable, true) },
  ];
}

/** A cluster and a cloud in memory, joined by VMs that boot and become nodes. The same seed gives the same history. */
export class World extends Surroundings {
  readonly cluster: SimulatedCluster;
  readonly cloud: SimulatedCloud;
  readonly meter: () => Reading;

  constructor(spec: WorldSpec = {}) {
    super(spec.seed ?? 1, spec.start ?? USUAL_START);
    this.meter = startMeter(this);
    this.cluster = new SimulatedCluster(this);
    this.cloud = new SimulatedCloud(spec.cloud ?? 'aws', this);
    this.on('vmLaunched', (vm) => this.#boot(vm));
    this.on('vmStopping', ({ vm }) => this.cluster.kubelets.silence(vm.name));
    if (spec.deletesOrphanNodes ?? true) {
      this.on('vmGone', (vm) => this.timeline.after(MINUTE, () => this.cluster.deleteNode(vm.name)));
    }
    for (const [name, limit] of Object.entries(spec.quotas ?? {})) this.cloud.limits.set(name, limit);
    for (const group of spec.groups ?? []) this.cloud.addGroup(group);
    for (const node of spec.otherNodes ?? [])
      this.cluster.kubelets.register(node.name, node, node.providerID, this.now - 3 * HOUR);
    for (const app of spec.apps ?? []) this.deploy(app);
  }

  get now(): Instant {
    return this.timeline.now;
  }

  advance(duration: Millis, isDone?: () => boolean): Promise<void> {
    return this.timeline.advance(duration, isDone);
  }

  deploy(app: App): void {
    this.cluster.controllers.deploy(app);
  }

  scale(app: string, replicas: number): void {
    this.cluster.controllers.scale(app, replicas);
  }

  /** Starts a process. Its calls are answered only while time advances. */
  connect({ carrier, log = () => {} }: Connection = {}): SimulatedPorts {
    const clock = new SimulatedProcess(this.timeline);
    const carry = carrier?.(clock) ?? reliableCarrier(this, clock);
    return {
      cluster: clusterPort(this.cluster, this, clock, carry),
      cloud: cloudPort(this.cloud, carry),
      clock,
      telemetry: { log },
    };
  }

  #boot(vm: Vm): void {
    const { kubelets } = this.cluster;
    const { spec, isPool } = vm.group;
    const finished = realShape(spec, vm.model);
    if (vm.wasThere) kubelets.register(vm.name, finished, vm.providerID, vm.launchedAt + MINUTE);
    if (vm.wasThere || vm.fate === 'NeverJoins') return;

    const whileUp = (delay: Millis, action: () => void): void =>
      this.timeline.after(delay, () => vm.state === 'Stopping' || action());
    const bootTime = Math.round(vm.group.bootTime * (0.8 + 0.4 * this.random.fraction()));
    const shape = isPool ? unlabelled(finished, spec) : finished;
    const [early, late] = splitShape(shape, spec.late?.names ?? []);
    whileUp(bootTime, () => kubelets.register(vm.name, { ...shape, ...early }, vm.providerID));
    if (vm.fate !== 'Joins') return;
    whileUp(bootTime + REGISTERED_TO_READY, () => kubelets.start(vm.name));
    if (spec.late) whileUp(bootTime + REGISTERED_TO_READY + spec.late.after, () => kubelets.advertise(vm.name, late));
  }
}
