import type { Notice } from '../../../shared/model/notice.ts';
import type { RunResult } from '../../../shared/model/plan.ts';
import type { HistoryStore } from '../../../shared/model/ports/history.ts';
import type { Settings } from '../../../shared/model/settings/settings.ts';
import { MINUTE, type Millis } from '../../../shared/model/time.ts';
import { run } from '../../../shared/run/run.ts';
import { instantCarrier } from '../../../shared/simulation/calls.ts';
import { invoke } from '../../../shared/simulation/platform.ts';
import { Random } from '../../../shared/simulation/random.ts';
import { World } from '../../../shared/simulation/world.ts';
import type { Scenario, Shortage } from './scenario.ts';
import { playWorkloads } from './workloads.ts';

export const MONDAY = Date.parse('2026-01-12T00:00:00Z');
const RECLAIMED_WITHIN = 30 * MINUTE;
const IDLE_TICK = 10 * MINUTE;

function playShortage(world: World, { at, lasts, groups }: Shortage, random: Random): void {
  for (const group of groups.map((name) => world.cloud.group(name))) {
    world.timeline.after(at, () => {
      group.obstruction = { reason: 'Stockout', message: 'There is no spot capacity.' };
      for (const vm of group.members) {
        const reclaim = (): unknown => vm.state === 'Stopping' || world.cloud.interrupt(vm);
        world.timeline.after(random.between(0, RECLAIMED_WITHIN), reclaim);
      }
    });
    world.timeline.after(at + lasts, () => {
      group.obstruction = undefined;
    });
  }
}

/** Whether a run has left anything for the next one to carry on. */
const isUnderWay = ({ outcomes, pods, nodes }: RunResult): boolean =>
  outcomes.length > 0 ||
  pods.some(({ reason }) => reason !== 'NoGroupCanHelp') ||
  nodes.some(({ state }) => state !== 'needed');

interface Options {
  readonly seed?: number;
  readonly warmUp?: Millis;
  readonly history?: HistoryStore;
}

/** A scenario under one set of settings, through the real run loop. */
export class Replay {
  readonly world: World;
  readonly workloadsLeft: () => number;
  readonly #settings: Settings;
  readonly #history: HistoryStore | undefined;
  #runs = 0;
  #stirredAt: number;
  #failure: Error | undefined;

  /** The world begins `warmUp` before the scenario's time does. */
  constructor(scenario: Scenario, settings: Settings, { seed = 1, warmUp = 0, history }: Options = {}) {
    const { groups, daemonSets, workloads, shortages = [], priorities } = scenario;
    const world = new World({ seed, start: MONDAY - warmUp, groups, apps: daemonSets });
    world.cluster.priorities = priorities;
    this.world = world;
    this.#settings = settings;
    this.#history = history;
    this.#stirredAt = world.now;
    this.workloadsLeft = playWorkloads(world, workloads, warmUp);
    const random = new Random(seed);
    for (const shortage of shortages) playShortage(world, { ...shortage, at: warmUp + shortage.at }, random);
    this.#deployDavit();
  }

  /** Lets `duration` pass, or less if `isDone` comes true first. */
  async advance(duration: Millis, isDone?: () => boolean): Promise<void> {
    await this.world.advance(duration, () => this.#failure !== undefined || isDone?.() === true);
    if (this.#failure) throw this.#failure;
  }

  /**
   * The scaler runs every minute and on each spot notice. Every VM joins, so the reaper would have nothing to do.
   * To keep a week short, a world in which nothing has changed and nothing is under way is looked at only every `IDLE_TICK`.
   */
  #deployDavit(): void {
    const { world } = this;
    for (const happening of ['pod', 'node', 'group'] as const) world.on(happening, () => this.#stir());
    // A run without pending pods reads the running ones only every other minute, so two must follow each change.
    const isDue = (): boolean => world.now - this.#stirredAt <= 2 * MINUTE || world.now % IDLE_TICK < MINUTE;
    world.timeline.every(MINUTE, () => isDue() && this.#scale(), MINUTE / 2);
    world.on('interruption', ({ vm }) => this.#scale([{ providerID: vm.providerID, kind: 'Spot' }]));
  }

  #stir(): void {
    this.#stirredAt = this.world.now;
  }

  async #scale(notices?: readonly Notice[]): Promise<void> {
    const runId = `run-${++this.#runs}`;
    const request = { role: 'scaler', runId, timeLimit: MINUTE, settings: this.#settings, notices } as const;
    const platform = { timeLimit: MINUTE, carrier: () => instantCarrier };
    const ending = await invoke(this.world, platform, (ports) => run(request, { ...ports, history: this.#history }));
    if (ending.how !== 'Returned') {
      this.#failure ??= new Error('A simulated run did not return.', { cause: ending.how === 'Threw' && ending.error });
    } else if (isUnderWay(ending.result)) this.#stir();
  }
}
