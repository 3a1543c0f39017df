import { hash } from 'node:crypto';
import type { Memory } from '../../../model/memory.ts';
import type { Settings } from '../../../model/settings/settings.ts';
import { DAY, HOUR, type Instant, type Millis } from '../../../model/time.ts';
import { needsEviction } from '../../simulation/occupants.ts';
import type { SimulationScope } from '../../simulation/simulation.ts';
import type { Fleet, PlanContext } from '../../state/fleet.ts';
import { wasInterruptedLately } from '../../state/notices.ts';
import { hourlyCostOf, spotDiscountOf } from '../../state/prices.ts';
import type { Candidate } from '../candidates.ts';
import { lastGrowthOf, workloadNow } from './workload.ts';

/** Prices move, so a promise cannot bind for ever. */
const PROMISE_TIME = 7 * DAY;
/** Consolidations that may follow a broken promise without beating it, to clear up what that one left. */
const MOST_RETRIES = 2;
/** In a steady cluster, a search that found nothing is repeated this often. */
const SEARCH_AGAIN_AFTER = HOUR;
const ROUNDING = 1e-5;

/** How far ahead a changing workload can be judged. One that has not changed for so long is taken to stay. */
export const horizonOf = (settings: Settings): Millis => 8 * settings['consolidate-after'];

/** What the cluster would cost an hour on demand, for each of its pods. An eviction hurts no less on a spot node. */
export const hourlyPerPod = (fleet: Fleet, pods: number): number =>
  (hourlyCostOf(fleet) + spotDiscountOf(fleet)) / pods;

type Stored = Pick<Memory, 'workload' | 'consolidation' | 'nothingToSwap'>;

/** A promise that the cloud has broken since, by refusing or taking VMs, says nothing about the next consolidation. */
export function standingPromise({ memory: { consolidation }, fleet, now }: PlanContext): Memory['consolidation'] {
  if (!consolidation || now >= consolidation.at + PROMISE_TIME) return undefined;
  const isVoid = fleet.groups.some(({ memory: { interruptedAt = 0, backoff, offeringBackoffs = {} } }) => {
    const failures = [backoff, ...Object.values(offeringBackoffs)].map((each) => each?.failedAt ?? 0);
    return Math.max(interruptedAt, ...failures) >= consolidation.at;
  });
  return isVoid ? undefined : consolidation;
}

/** What earlier searches have shown. A consolidation can end with a node bought back, and must not be tried for ever. */
export class ConsolidationHistory {
  /** The workload is steady, or has only fallen for some time, so no new pod has wanted the free room. */
  readonly isRoomSpare: boolean;
  /** How long free room is likely to stay free. */
  readonly roomLasts: Millis;
  /** The workload has stayed the same for so long that a saving can be expected to last. */
  readonly isSteady: boolean;
  readonly hourlyPerPod: number;
  readonly hasFoundNothingLately: boolean;
  /** The memory after a run that does not search. */
  readonly unchanged: Stored;
  readonly #hourly: number;
  readonly #state: { state: string; at: Instant };

  constructor(candidates: readonly Candidate[], scope: SimulationScope) {
    const { simulation, fleet, memory, settings, snapshot, now } = scope;
    const pods = [...simulation.podsOn.values(), simulation.pendingPods].flat().filter(needsEviction);
    const workload = workloadNow(pods, memory, now);
    const { key } = workload;
    this.#hourly = hourlyCostOf(fleet);
    this.hourlyPerPod = hourlyPerPod(fleet, pods.length);
    const [unchangedFor, notGrownFor] = [now - workload.since, now - lastGrowthOf(workload)];
    this.isSteady = unchangedFor >= horizonOf(settings);
    const isEbbing = notGrownFor > unchangedFor && notGrownFor >= 2 * settings['consolidate-after'];
    this.isRoomSpare = this.isSteady || isEbbing;
    this.roomLasts = Math.min(isEbbing ? notGrownFor : unchangedFor, horizonOf(settings));

    // A promise ends once it is kept, or with the workload that it was made for.
    const promise = standingPromise(scope);
    const isOpen =
      promise?.workload === key &&
      (this.#hourly >= promise.hourly + ROUNDING ||
        simulation.pendingPods.some(({ createdAt }) => createdAt >= promise.at));
    this.unchanged = { workload, consolidation: isOpen ? promise : undefined };

    const facts = [
      [key, this.isSteady],
      candidates.map(({ member, share }) => [member.node.name, share]),
      fleet.groups.map((group) => [
        [group.target, group.minimum.size, group.cloud.maxSize, group.hourlyPrice],
        [group.blockers.grow?.kind, group.backoff?.reason, wasInterruptedLately(group, now)],
        ...(group.offerings ? [group.offerings.all.filter((each) => !group.backoffOf(each)).length] : []),
      ]),
      [fleet.readiness.headroom, snapshot.priorities, settings, ...(snapshot.capacityBuffers ?? [])],
    ];
    this.#state = { state: hash('sha1', JSON.stringify(facts), 'base64url'), at: now };
    const last = memory.nothingToSwap;
    // Searches are dear, and a busy cluster differs on every run. Age alone can make a saving worth having, though.
    const whileSame = this.isSteady ? SEARCH_AGAIN_AFTER : 2 * settings['consolidate-after'];
    const pause = last?.state === this.#state.state ? whileSame : settings['consolidate-after'] / 2;
    this.hasFoundNothingLately = last !== undefined && now < last.at + pause;
  }

  allows(saving: number): boolean {
    const excess = this.#excessOf(saving);
    return excess < -ROUNDING || (excess > ROUNDING && (this.unchanged.consolidation?.retries ?? 0) < MOST_RETRIES);
  }

  /** The memory after a search that promises this saving, or that found nothing. */
  after(saving: number | undefined): Stored {
    const { workload, consolidation: broken } = this.unchanged;
    if (saving === undefined) return { ...this.unchanged, nothingToSwap: this.#state };
    const retries = (broken?.retries ?? 0) + Number(this.#excessOf(saving) > 0);
    const hourly = Math.min(this.#hourly - saving, broken?.hourly ?? Number.POSITIVE_INFINITY);
    const consolidation = { workload: workload?.key ?? '', hourly, at: this.#state.at, retries };
    return { workload, consolidation, nothingToSwap: undefined };
  }

  /** How far a consolidation would leave the cost above the broken promise. */
  #excessOf(saving: number): number {
    return this.#hourly - saving - (this.unchanged.consolidation?.hourly ?? Number.POSITIVE_INFINITY);
  }
}
