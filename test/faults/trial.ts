import { MINUTE, SECOND } from '../../shared/model/time.ts';
import { run as realRun } from '../../shared/run/run.ts';
import { invoke } from '../../shared/simulation/platform.ts';
import { World } from '../../shared/simulation/world.ts';
import { makeNodesDue, watchReplacements } from './due-nodes.ts';
import { playGangs } from './gangs.ts';
import { feasiblePods, leftovers } from './leftovers.ts';
import { Network } from './network.ts';
import { ODD_UPSETS } from './oddities.ts';
import { ORDER_TROUBLES, ORDER_UPSETS } from './pools.ts';
import { watchProgress } from './progress.ts';
import type { Exchange, Run } from './records.ts';
import { residualRiskOf, stallRiskOf } from './residual-risks.ts';
import { RULES } from './rules/index.ts';
import { spotStorm } from './storms.ts';
import { slowStarts } from './surges.ts';
import { LASTING_TROUBLES, rescale, UPSETS } from './upsets.ts';

const STORM = 20 * MINUTE;
/** Longer than any freeze, so that nothing from the storm is still to arrive. */
const SHORTEST_CALM = 5 * MINUTE;
/** Long enough for a loop around a lasting trouble to come round several times. */
const TROUBLED_CALM = 35 * MINUTE;
const LONGEST_CALM = 75 * MINUTE;
/** Two launches that time out, each followed by the longest back-off. */
const LONGEST_WAIT = 20 * MINUTE;
const TIME_LIMIT = MINUTE;
/** A suspended machine outlives its time limit. */
const KILLED_AFTER = 10 * MINUTE;

export interface Breach {
  /** A safety rule's number, or `rest` for what is still wrong long after the faults stopped. */
  readonly rule: number | 'rest';
  readonly message: string;
  /** Set when it is a known limit of the design. */
  readonly risk?: string;
}

/** One seeded world: a storm of faults, then calm until all is at rest, with the rules looking on. */
export class Trial {
  readonly breaches: Breach[] = [];
  readonly cloudWrites: Exchange[] = [];
  readonly runs: Run[] = [];
  /** VMs of which the cloud has sent a notice. */
  readonly noticed = new Set();
  /** Names of the nodes that any upset has hit, of the odd members, and of those that lost their group's label. */
  readonly disturbed = new Set();
  readonly edited = new Set();
  readonly editedWhileNew = new Set();
  readonly relabelled = new Set();
  /** By VM. */
  readonly keptSince = new Map();
  /** By node name: when it was unhealthy, and when `davit drain` asked for it. */
  readonly wanted = { Repair: new Map(), DrainRequest: new Map() };
  /** The cause of each replacement that was carried through. */
  readonly replacements: string[] = [];
  memoryLostAt = 0;
  resizedByHandAt = 0;
  inFlight = 0;
  #processes = [];

  /** `run` stands in for the run loop, and `onlooker` has a rule's hooks. */
  constructor(scenario, { run = realRun, onlooker = () => ({}) } = {}) {
    this.scenario = scenario;
    this.settings = scenario.settings;
    this.world = new World(scenario.world);
    this.world.cluster.endpointFromCloud = scenario.endpointFromCloud;
    this.world.cluster.scheduler.bindDelay = scenario.bindDelay;
    this.world.cluster.cache.lag = scenario.cacheLag ?? 0;
    this.world.cloud.skew = scenario.cloudSkew;
    const isOfGroup = scenario.trouble && scenario.trouble !== 'OddPod' && !(scenario.trouble in ORDER_TROUBLES);
    this.troubledGroup = isOfGroup ? this.world.cloud.group(scenario.troubled ?? 'a') : undefined;
    this.calmFrom = this.world.now + STORM;
    this.run = run;
    this.network = new Network(this);
    const judges = RULES.map((rule, index) => rule(this, (message, cause) => this.#breach(index + 1, message, cause)));
    this.hooks = [onlooker(this), watchReplacements(this), ...judges];
  }

  get isBusy(): boolean {
    return this.inFlight > 0 || this.#processes.some(({ isAlive }) => isAlive);
  }

  tell(hook: 'sent' | 'arriving' | 'served' | 'ended' | 'upset', ...what): void {
    for (const hooks of this.hooks) hooks[hook]?.(...what);
  }

  async play(): Promise<Breach[]> {
    const { world, scenario } = this;
    await world.advance(10 * SECOND);
    (LASTING_TROUBLES[scenario.trouble] ?? ORDER_TROUBLES[scenario.trouble])?.(this);
    world.timeline.every(MINUTE, () => this.#trigger('scaler'));
    world.timeline.every(2 * MINUTE, () => this.#trigger('reaper'), world.random.pick([0, 3 * SECOND, 30 * SECOND]));
    playGangs(this);
    if (scenario.features) this.#useFeatures();
    if (scenario.script) scenario.script(this);
    else this.#brewStorm();
    this.#watchForStalls();
    const progressEndsAt = watchProgress(this);

    await world.advance(this.calmFrom + (scenario.trouble ? TROUBLED_CALM : SHORTEST_CALM) - world.now);
    const left = await this.#comeToRest(progressEndsAt);
    // Beside a lasting trouble, work left undone means that the trouble has spread.
    for (const { message, cause } of left) this.#breach(scenario.trouble && !cause ? 8 : 'rest', message, cause);
    return this.breaches;
  }

  /** Returns what is left over. A world that goes round in a loop is judged by its last untidy minute. */
  async #comeToRest(progressEndsAt) {
    const { world } = this;
    let evictedAt = 0;
    world.on('evicted', () => {
      evictedAt = world.now;
    });
    let untidy = [];
    for (let quiet = 0; world.now < Math.max(this.calmFrom + LONGEST_CALM, progressEndsAt()); ) {
      await world.advance(MINUTE);
      const left = leftovers(this);
      const isTidy = left.every((each) => residualRiskOf(each.cause, 'rest', this));
      if (!isTidy) untidy = left;
      quiet = isTidy && world.now - evictedAt > MINUTE ? quiet + 1 : 0;
      if (quiet === 3) return left;
    }
    return untidy;
  }

  /** A stall that ends by itself within the calm would leave nothing over. */
  #watchForStalls(): void {
    const { world, calmFrom } = this;
    let since = new Map();
    const look = () => {
      const waiting = feasiblePods(this);
      since = new Map(waiting.map(({ message }) => [message, since.get(message) ?? world.now]));
      for (const { message, group } of waiting)
        if (world.now - since.get(message) === LONGEST_WAIT)
          this.#breach(this.scenario.trouble ? 8 : 'rest', message, undefined, stallRiskOf(group, this));
    };
    world.timeline.every(MINUTE, look, calmFrom - world.now);
  }

  #useFeatures(): void {
    const { world } = this;
    world.on('interruption', ({ vm, at }) => {
      this.noticed.add(vm);
      // An event may come twice.
      for (const delay of [0, 3 * SECOND]) {
        world.timeline.after(delay, () =>
          this.#trigger('scaler', false, [{ providerID: vm.providerID, kind: 'Spot', at }]),
        );
      }
    });
    if (!this.scenario.script && world.random.chance(0.5))
      world.timeline.after(world.random.between(0, STORM - 3 * MINUTE), () => spotStorm(this));
    const outdate = () => {
      for (const group of world.cloud.groups.values())
        if (group.name === 'b' || group.isPool) Object.assign(group, { launchConfig: 'v2' }).changed();
    };
    world.timeline.after(world.random.between(0, STORM - MINUTE), outdate);
    world.timeline.after(world.random.between(0, STORM - MINUTE), () => slowStarts(this));
    makeNodesDue(this);
  }

  #brewStorm(): void {
    const { world, scenario } = this;
    const scatter = (times, action) => {
      for (let left = times; left > 0; left--) world.timeline.after(world.random.between(0, STORM - MINUTE), action);
    };
    scatter(8, () => rescale(this));
    for (const name of scenario.upsets) {
      scatter(world.random.between(1, 2), () => {
        this.tell('upset', name);
        (UPSETS[name] ?? ODD_UPSETS[name] ?? ORDER_UPSETS[name])(this);
      });
    }
    if (scenario.faults.has('dryRuns')) scatter(3, () => this.#trigger(world.random.pick(['scaler', 'reaper']), true));
    if (!scenario.faults.has('extraTriggers')) return;
    scatter(6, () => {
      for (const delay of [0, world.random.pick([0, 50, 3 * SECOND])]) {
        world.timeline.after(delay, () => this.#trigger(world.random.pick(['scaler', 'scaler', 'reaper'])));
      }
    });
  }

  async #trigger(role, isDry = false, notices = []): Promise<void> {
    const { world, scenario } = this;
    const run = { id: `${role}-${this.runs.length + 1}`, role, isDry, notices, startedAt: world.now, exchanges: [] };
    this.runs.push(run);
    const carrier = (sender) => {
      if (scenario.faults.has('skew')) sender.skew = world.random.between(-60 * MINUTE, 60 * MINUTE);
      this.#processes.push(sender);
      return this.network.carrierFor(run, sender);
    };
    const settings = isDry ? { ...this.settings, 'dry-run': true } : this.settings;
    const request = { role, settings, runId: run.id, timeLimit: TIME_LIMIT, notices };
    this.tell(
      'ended',
      run,
      await invoke(world, { timeLimit: KILLED_AFTER, carrier }, (ports) => this.run(request, ports)),
    );
  }

  #breach(rule, what: string, cause?: Exchange, risk = residualRiskOf(cause, rule, this)): void {
    const when = new Date(this.world.now).toISOString().slice(11, 19);
    const message = `${when}${cause ? ` ${cause.run.id}` : ''}: ${what}`;
    this.breaches.push({ rule, message, risk });
  }
}
