import { countsTowardTarget, type Instance, type NodeGroup, type Quota } from '../../model/node-group.ts';
import type { Discovery, DiscoveryRequest, InstanceReport, Launched, Receipt } from '../../model/ports/cloud.ts';
import { sumOf } from '../../model/sum.ts';
import { type Instant, MINUTE, type Millis, SECOND } from '../../model/time.ts';
import type { Random } from '../random.ts';
import type { Surroundings } from '../surroundings.ts';
import { type Region, SimulatedGroup, type Vm } from './group.ts';
import type { Model } from './models.ts';
import type { CloudName, Fate, GroupSpec, Obstruction } from './types.ts';

const OPERATION_TIME = 30 * SECOND;
const UNREADABLE = 'The cloud throttled the request.';

const BOOT_LOGS: Record<Fate, string> = {
  Joins: 'kubelet: Successfully registered node',
  NeverJoins: 'kubelet: Unable to register node with API server: Unauthorized',
  NeverReady: 'kubelet: Container runtime network not ready: cni plugin not initialized',
};

/** The embedded cloud: its groups and quotas, and what it says of them. `manners.ts` and `orders.ts` have its writes. */
export class SimulatedCloud implements Region {
  readonly name: CloudName;
  readonly groups = new Map<string, SimulatedGroup>();
  /** By quota name. */
  readonly limits = new Map<string, number>();
  /** Of the writes that it has taken. */
  readonly tokens = new Set<string>();
  /** By token. */
  readonly orders = new Map<string, { readonly asked: string; readonly answer: Launched }>();
  readonly random: Random;
  skew: Millis = 0;
  readonly #surroundings: Surroundings;
  readonly #operationEnds = new Map<string, Instant>();

  constructor(name: CloudName, surroundings: Surroundings) {
    this.name = name;
    this.random = surroundings.random;
    this.#surroundings = surroundings;
  }

  addGroup(spec: GroupSpec): SimulatedGroup {
    const group = new SimulatedGroup(spec, this.#surroundings, this);
    this.groups.set(spec.name, group);
    return group;
  }

  group(name: string): SimulatedGroup {
    const group = this.groups.get(name);
    if (!group) throw new Error(`The cloud has no group named ${name}.`);
    return group;
  }

  get vms(): Vm[] {
    return [...this.groups.values()].flatMap((group) => [...group.vms.values()]);
  }

  get quotas(): Quota[] {
    return [...this.limits].map(([name, limit]) => {
      return { name, limit, used: sumOf(this.vms, ({ model }) => model.quotaUse[name] ?? 0) };
    });
  }

  quotaObstruction(uses: Model['quotaUse'], vms: number): Obstruction | undefined {
    const spent = this.quotas.find(({ name, used, limit }) => {
      const use = uses[name] ?? 0;
      return use > 0 && used + vms * use > limit;
    });
    return (
      spent && { reason: 'Quota', message: `Quota ${spent.name} is spent: ${spent.used} of ${spent.limit} in use.` }
    );
  }

  /** Takes a spot VM back after a warning. A group, but no pool, then tries to replace it. */
  interrupt(vm: Vm, warning: Millis = 2 * MINUTE): void {
    const { timeline } = this.#surroundings;
    this.#surroundings.tell('interruption', { vm, at: timeline.now + warning });
    timeline.after(warning, () => vm.group.stop(vm, 'Interrupted'));
  }

  /** AWS has no long operations. */
  startOperation(): Receipt {
    if (this.name === 'aws') return {};
    const operation = `operation-${this.#surroundings.nextSerial()}`;
    this.#operationEnds.set(operation, this.#surroundings.timeline.now + OPERATION_TIME);
    return { operation };
  }

  discover({ operations, notes }: DiscoveryRequest): Discovery {
    const all = [...this.groups.values()];
    const isRunning = (name: string): boolean => (this.#operationEnds.get(name) ?? 0) > this.#surroundings.timeline.now;
    return {
      groups: all
        .filter((group) => !group.isUnreadable)
        .map((group) => this.describe(group, operations[group.name]?.filter(isRunning))),
      unreadableGroups: all.filter((group) => group.isUnreadable).map(({ name }) => ({ name, message: UNREADABLE })),
      notes,
    };
  }

  reread(name: string): NodeGroup {
    const group = this.group(name);
    if (group.isUnreadable) throw new Error(UNREADABLE);
    return this.describe(group);
  }

  describe(group: SimulatedGroup, runningOperations: readonly string[] = []): NodeGroup {
    const { name, minSize, maxSize, holds, template, launchConfig, failures, spec } = group;
    const instances = [...group.vms.values()]
      .filter((vm) => !vm.isUnlisted && !vm.isUnknown)
      .map((vm) => this.instanceOf(vm));
    return {
      name,
      minSize,
      maxSize,
      targetSize: group.isPool ? instances.filter(countsTowardTarget).length : group.target,
      instances,
      ...(group.isPool && { isPool: true, offerings: spec.offerings, limits: spec.limits }),
      ...(spec.zones && { zones: spec.zones }),
      ...(spec.choosesZone && { choosesZone: true }),
      holds,
      revision: this.name === 'azure' ? String(group.revision) : undefined,
      managed: spec.managed ?? true,
      controlPlane: spec.controlPlane,
      template,
      launchConfig,
      hourlyPrice: spec.hourlyPrice,
      quotaUse: spec.quotaUse ?? {},
      failures,
      options: spec.options ?? {},
      replacesByRegrowing: this.name === 'azure',
      runningOperations,
      advice: [],
    };
  }

  confirmGone(providerIDs: readonly string[]): string[] {
    const existing = new Set(this.vms.flatMap((vm) => (vm.isUnknown ? [] : vm.providerID)));
    const scheme = this.name === 'gcp' ? 'gce://' : `${this.name}://`;
    return providerIDs.filter((id) => id.startsWith(scheme) && !existing.has(id));
  }

  inspect(group: string, providerID: string): InstanceReport {
    const vm = this.group(group).vms.get(providerID);
    if (!vm || vm.isUnknown) return { status: 'not found' };
    const bootLog = vm.bootLog ?? `cloud-init: starting the kubelet\n${BOOT_LOGS[vm.fate]}\n`;
    return { status: vm.state.toLowerCase(), bootLog };
  }

  instanceOf(vm: Vm): Instance {
    const { providerID, state, launchConfig, kept, group, model, token } = vm;
    const createdAt = vm.launchedAt + this.skew;
    if (group.isPool) return { providerID, state, createdAt, launchConfig, kept, token, ...model.offering };
    return {
      ...((group.spec.zones || group.spec.choosesZone) && model.offering),
      providerID,
      state,
      createdAt,
      launchConfig,
      kept,
      protected: this.name === 'aws' ? vm.protected : undefined,
    };
  }
}
