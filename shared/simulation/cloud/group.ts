import { MOST_GROUP_SIZE } from '../../model/limits.ts';
import type { NodeShape } from '../../model/node.ts';
import { countsTowardTarget, type Hold, type Instance, type LaunchFailure } from '../../model/node-group.ts';
import { offeringKey } from '../../model/offering.ts';
import { HOUR, type Instant, MINUTE, type Millis, SECOND } from '../../model/time.ts';
import type { Random } from '../random.ts';
import { batched, type Timeline } from '../timeline.ts';
import { type Model, modelsOf, templateOf } from './models.ts';
import type { CloudName, Fate, GroupSpec, Obstruction, Scarcity, StopCause } from './types.ts';

const STARTING_TIME = 20 * SECOND;
const STOPPING_TIME = 40 * SECOND;
const KEPT_FAILURES = 5;

const PROVIDER_IDS: Record<CloudName, (zone: string, group: string, serial: number) => string> = {
  aws: (zone, _group, serial) => `aws:///${zone}/i-${serial.toString(16).padStart(8, '0')}`,
  azure: (_zone, group, serial) =>
    `azure:///subscriptions/simulated/resourceGroups/nodes/providers/Microsoft.Compute/virtualMachineScaleSets/${group}/virtualMachines/${serial}`,
  gcp: (zone, group, serial) => `gce://simulated/${zone}/${group}-${serial}`,
};

export interface Vm {
  /** Its node's name too. */
  readonly name: string;
  readonly providerID: string;
  readonly group: SimulatedGroup;
  readonly model: Model;
  /** Of the order that launched it. */
  readonly token?: string;
  /** By the true time, which the cloud's clock may miss. */
  readonly launchedAt: Instant;
  readonly launchConfig: string;
  readonly fate: Fate;
  /** It was there when the world began. */
  readonly wasThere: boolean;
  state: Instance['state'];
  protected: boolean;
  kept: boolean;
  /** The cloud leaves it out of its group's list, and does not say so. */
  isUnlisted?: boolean;
  /** It is so new that the cloud denies it, even when asked by id. */
  isUnknown?: boolean;
  /** In place of what its fate would print. */
  bootLog?: string;
}

/** What a group needs of its cloud. */
export interface Region {
  readonly name: CloudName;
  /** How far the cloud's clock is ahead of the API server's. */
  readonly skew: Millis;
  quotaObstruction(use: Model['quotaUse'], vms: number): Obstruction | undefined;
}

export interface GroupHappenings {
  group: SimulatedGroup;
  launchFailed: SimulatedGroup;
  vmLaunched: Vm;
  vmStopping: { readonly vm: Vm; readonly cause: StopCause };
  vmGone: Vm;
}

/** What a group needs of its world. */
interface GroupSurroundings {
  readonly timeline: Timeline;
  readonly random: Random;
  nextSerial(): number;
  tell<Kind extends keyof GroupHappenings>(kind: Kind, happening: GroupHappenings[Kind]): void;
}

const concerns = ({ type, zone, capacityType }: Scarcity, { offering }: Model): boolean =>
  (type ?? offering.type) === offering.type &&
  (zone ?? offering.zone) === offering.zone &&
  (capacityType ?? offering.capacityType) === offering.capacityType;

/** A group of VMs that follows its target, or a pool, whose target only counts them. After assigning to one of its fields, call `changed`. */
export class SimulatedGroup {
  readonly spec: GroupSpec;
  readonly name: string;
  readonly template: NodeShape;
  readonly isPool: boolean;
  /** By `offeringKey`. */
  readonly models: ReadonlyMap<string, Model>;
  /** By providerID. */
  readonly vms = new Map<string, Vm>();
  minSize: number;
  maxSize: number;
  target: number;
  revision = 1;
  launchConfig = 'v1';
  holds: readonly Hold[] = [];
  failures: readonly LaunchFailure[] = [];
  /** While set, every launch fails with it. */
  obstruction: Obstruction | undefined;
  scarcities: readonly Scarcity[] = [];
  /** The fates of the next VMs, after which that of their model applies, or else `fate`. */
  readonly nextFates: Fate[] = [];
  readonly fates = new Map<Model, Fate>();
  fate: Fate = 'Joins';
  bootTime: Millis;
  listingDelay: Millis;
  isUnreadable = false;
  readonly #surroundings: GroupSurroundings;
  readonly #region: Region;
  readonly #followSoon: () => void;
  readonly #retryLater: () => void;
  #launched = 0;

  constructor(spec: GroupSpec, surroundings: GroupSurroundings, region: Region) {
    this.spec = spec;
    this.name = spec.name;
    this.minSize = spec.minSize ?? 0;
    this.isPool = spec.offerings !== undefined;
    this.maxSize = spec.maxSize ?? (this.isPool ? MOST_GROUP_SIZE : 10);
    this.target = spec.members?.length ?? spec.size ?? 0;
    this.bootTime = spec.bootTime ?? MINUTE;
    this.listingDelay = spec.listingDelay ?? 0;
    this.template = templateOf(spec);
    this.models = new Map(modelsOf(spec).map((model) => [offeringKey(model.offering), model]));
    this.#surroundings = surroundings;
    this.#region = region;
    const { timeline, random } = surroundings;
    const follow = (): void => this.#followTarget();
    this.#followSoon = batched(timeline, () => random.between(2 * SECOND, 10 * SECOND), follow);
    this.#retryLater = batched(timeline, () => MINUTE, follow);
    for (let made = 0; made < this.target; made++) {
      const named = spec.members?.[made];
      const model = named ? this.models.get(offeringKey(named)) : this.#emptiestFirst()[0];
      if (!model) throw new Error(`A first member of ${this.name} is of no kind that it offers.`);
      this.#launch(model, true, this.isPool ? `first-${made}` : undefined);
    }
  }

  /** The VMs that count toward the target. */
  get members(): Vm[] {
    return [...this.vms.values()].filter(countsTowardTarget);
  }

  changed(): void {
    this.#surroundings.tell('group', this);
  }

  resize(target: number): void {
    this.target = target;
    this.revision++;
    this.changed();
    this.#followSoon();
  }

  /** `besides` are VMs that would be launched first. */
  obstructionTo(model: Model, besides: readonly Model[] = []): Obstruction | undefined {
    const isSpent = (each: Scarcity): boolean =>
      (each.left ?? 0) <= besides.filter((other) => concerns(each, other)).length;
    const scarcity = this.scarcities.find((each) => isSpent(each) && concerns(each, model));
    return this.obstruction ?? scarcity ?? this.#region.quotaObstruction(model.quotaUse, 1);
  }

  /** Launches a VM at once, and raises the target with it. */
  add(model: Model, token: string): Vm {
    this.target++;
    this.revision++;
    return this.#launch(model, false, token);
  }

  /** Unless the target falls too, as a pool's does, another VM takes its place. */
  stop(vm: Vm, cause: StopCause): void {
    if (vm.state === 'Stopping') return;
    vm.state = 'Stopping';
    if (this.isPool) this.target--;
    this.#surroundings.tell('vmStopping', { vm, cause });
    this.changed();
    this.#followSoon();
    this.#surroundings.timeline.after(STOPPING_TIME, () => {
      this.vms.delete(vm.providerID);
      this.#surroundings.tell('vmGone', vm);
      this.changed();
    });
  }

  #followTarget(): void {
    const { members } = this;
    // The worst victims that a cloud could pick: the oldest, which have the most work.
    const victims = members.filter((vm) => !vm.protected).slice(0, Math.max(0, members.length - this.target));
    for (const vm of victims) this.stop(vm, 'TargetLowered');
    for (let have = members.length; have < this.target; have++) {
      const models = this.#emptiestFirst();
      const obstructions = models.map((model) => this.obstructionTo(model));
      const open = models[obstructions.indexOf(undefined)];
      if (open) this.#launch(open, false);
      else {
        if (obstructions[0]) this.#fail(obstructions[0]);
        break;
      }
    }
  }

  /** Left to itself, a group evens out its zones. */
  #emptiestFirst(): Model[] {
    const models = [...this.models.values()];
    if (models.length === 1) return models;
    const members = Map.groupBy(this.members, ({ model }) => model);
    return models.sort((a, b) => (members.get(a)?.length ?? 0) - (members.get(b)?.length ?? 0));
  }

  #fail(obstruction: Obstruction): void {
    const failure = { ...obstruction, at: this.#surroundings.timeline.now + this.#region.skew };
    this.failures = [...this.failures, failure].slice(-KEPT_FAILURES);
    this.#surroundings.tell('launchFailed', this);
    this.changed();
    // A scale set does not try again by itself.
    if (this.#region.name !== 'azure') this.#retryLater();
  }

  #launch(model: Model, wasThere: boolean, token?: string): Vm {
    const { timeline } = this.#surroundings;
    const serial = ++this.#launched;
    const idSerial = this.#region.name === 'aws' ? this.#surroundings.nextSerial() : serial;
    const vm: Vm = {
      name: `${this.name}-${serial}`,
      providerID: PROVIDER_IDS[this.#region.name](model.offering.zone, this.name, idSerial),
      group: this,
      model,
      token,
      launchedAt: timeline.now - (wasThere ? 3 * HOUR : 0),
      launchConfig: this.launchConfig,
      fate: this.nextFates.shift() ?? this.fates.get(model) ?? this.fate,
      wasThere,
      state: wasThere ? 'Running' : 'Starting',
      protected: false,
      kept: false,
    };
    for (const scarcity of this.scarcities) if (scarcity.left && concerns(scarcity, model)) scarcity.left--;
    if (this.isPool && !wasThere && this.listingDelay > 0) {
      vm.isUnknown = true;
      timeline.after(this.listingDelay, () => {
        vm.isUnknown = false;
        this.changed();
      });
    }
    this.vms.set(vm.providerID, vm);
    this.#surroundings.tell('vmLaunched', vm);
    this.changed();
    timeline.after(STARTING_TIME, () => {
      if (vm.state !== 'Starting') return;
      vm.state = 'Running';
      this.changed();
    });
    return vm;
  }
}
