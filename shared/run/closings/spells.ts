// Follows each unschedulable pod from run to run, until it has stopped waiting.

import type { Closing } from '../../model/closing.ts';
import type { Pod } from '../../model/pod.ts';
import { boundPodsOf } from '../../model/snapshot.ts';
import { type Instant, MINUTE, SECOND } from '../../model/time.ts';
import type { FinishedRun } from '../report/finished-run.ts';
import { type EndedSpell, type Ending, spellClosings } from './spell-closings.ts';
import { type Course, readSpells, type Spell, type Spells, writeSpells } from './spell-store.ts';
import { UNOBSERVED, type Wait, waitOf } from './waits.ts';

/** A verdict is taken to hold until the next run, but not through an outage of the scaler. */
const VERDICT_HOLDS = (5 * MINUTE) / SECOND;
/** More would not fit into the status, so no work is spent on them. */
const MOST_PODS = 2000;
const NOT_JUDGED: Wait = { phase: UNOBSERVED };

const inSeconds = (instant: Instant): number => Math.floor(instant / SECOND);

function withTime({ missingFor = 0, ...course }: Course, elapsed: number): Course {
  const phases = new Map(course.phases);
  const held = Math.min(elapsed, VERDICT_HOLDS);
  phases.set(course.phase, (phases.get(course.phase) ?? 0) + missingFor + held);
  if (elapsed > held) phases.set(UNOBSERVED, (phases.get(UNOBSERVED) ?? 0) + elapsed - held);
  return { ...course, phases: [...phases] };
}

/** The pod stopped waiting before the first run that missed it, so only that run adds to its phases. */
const whileMissing = (course: Course, elapsed: number): Course =>
  course.missingFor === undefined
    ? { ...withTime(course, elapsed), missingFor: 0 }
    : { ...course, missingFor: course.missingFor + elapsed };

/** Each step is worked out once for a course, so that pods which have waited alike go on sharing one. */
function stepper(elapsed: number): (course: Course | undefined, wait: Wait | undefined) => Course {
  const known = new Map<Course | undefined, Map<Wait | undefined, Course>>();
  return (course, wait) => {
    const ofCourse = known.get(course) ?? new Map<Wait | undefined, Course>();
    let next = ofCourse.get(wait);
    if (next) return next;
    if (course && !wait) next = whileMissing(course, elapsed);
    else {
      const { phase, group, obstacle = course?.obstacle } = wait ?? NOT_JUDGED;
      next = { phase, phases: course ? withTime(course, elapsed).phases : [], group, obstacle };
    }
    known.set(course, ofCourse.set(wait, next));
    return next;
  };
}

/** What is known of pods that the pending list does not have. Nothing is, if the list may lag and no other shows them. */
function endingsOf(missing: readonly Spell[], run: FinishedRun): (Ending | undefined)[] {
  const { snapshot, pendingMayLag, now } = run;
  if (missing.length === 0) return [];
  const ids = new Set(missing.map(({ id }) => id));
  const bound = new Map(
    boundPodsOf(snapshot).flatMap((pod): [string, Pod][] => (ids.has(pod.id) ? [[pod.id, pod]] : [])),
  );
  const unreadable = new Set(
    snapshot.undecodable.filter(({ kind }) => kind === 'Pod').map(({ namespace, name }) => `${namespace}/${name}`),
  );
  return missing.map(({ id, uid, course }) => {
    const pod = bound.get(id);
    if (pod && (pod.uid ?? '') === uid) return 'Scheduled';
    // A cache may still hold an earlier pod of that name, which says nothing of this one.
    const watched = course.phases.reduce((sum, [, seconds]) => sum + seconds, course.missingFor ?? 0);
    if (pod && inSeconds(pod.createdAt) >= inSeconds(now) - watched) return 'Deleted';
    return pendingMayLag || unreadable.has(id) ? undefined : 'NoLongerPending';
  });
}

/** A pod is refused moments after it is made, unless the last run saw it wait behind a scheduling gate or in a queue. */
function leadOf({ createdAt }: Pod, earlier: Spells | undefined, at: number): number {
  const [oldest, newest] = earlier?.untried ?? [1, 0];
  const since = earlier && oldest <= createdAt && createdAt <= newest ? earlier.at : inSeconds(createdAt);
  return createdAt > 0 ? Math.max(0, at - since) : 0;
}

function untriedOf(pods: readonly Pod[]): Spells['untried'] {
  const times = pods.filter(({ unschedulable }) => !unschedulable).map(({ createdAt }) => createdAt);
  return times.length > 0
    ? [times.reduce((a, b) => Math.min(a, b)), times.reduce((a, b) => Math.max(a, b))]
    : undefined;
}

/** Workloads take turns, so that a large one cannot crowd a small one out of the status. */
function inTurns(pods: readonly Pod[]): Pod[] {
  const turns: Pod[][] = [];
  for (const ofNamespace of Map.groupBy(pods, ({ namespace }) => namespace).values())
    for (const workload of Map.groupBy(ofNamespace, ({ controller }) => controller?.name).values())
      for (const [turn, pod] of workload.slice(0, MOST_PODS).entries()) {
        turns[turn] ??= [];
        turns[turn].push(pod);
      }
  return turns.flat().slice(0, MOST_PODS);
}

function waitsOf(pods: readonly Pod[], { result }: FinishedRun): Map<string, Wait> {
  const waits = new Map(pods.map(({ id }) => [id, NOT_JUDGED]));
  for (const verdict of result.pods) {
    const wait = waitOf(verdict, result);
    for (const id of verdict.pods) if (waits.has(id)) waits.set(id, wait);
  }
  return waits;
}

/** Undefined if there is nothing to close or to keep. */
export function closeSpells(
  run: FinishedRun,
  stored: string | undefined,
): { closings: Closing[]; text: string } | undefined {
  const { snapshot } = run;
  if (!stored && snapshot.pendingPods.length === 0) return undefined;
  const at = inSeconds(run.now);
  const earlier = readSpells(stored);
  const step = stepper(Math.max(0, at - (earlier?.at ?? at)));
  const known = new Map(earlier?.spells.map((spell) => [spell.id, spell]));
  const listed = new Map(snapshot.pendingPods.filter(({ id }) => known.has(id)).map((pod) => [pod.id, pod]));
  const goesOn = ({ id, uid = '', deletionDeadline }: Pod): boolean =>
    known.get(id)?.uid === uid && deletionDeadline === undefined;

  const ended: EndedSpell[] = [];
  const missing: Spell[] = [];
  for (const spell of known.values()) {
    const pod = listed.get(spell.id);
    if (pod && goesOn(pod)) continue;
    const last = { ...spell, course: step(spell.course, undefined) };
    if (pod) ended.push({ ...last, ending: 'Deleted' });
    else missing.push(last);
  }
  const endings = endingsOf(missing, run);
  const inDoubt: Spell[] = [];
  for (const [index, spell] of missing.entries()) {
    const ending = endings[index];
    if (ending) ended.push({ ...spell, ending });
    else inDoubt.push(spell);
  }

  const fresh = snapshot.pendingPods.filter(
    (pod) => pod.unschedulable && pod.deletionDeadline === undefined && !goesOn(pod),
  );
  const followed = inTurns([...listed.values().filter(goesOn), ...fresh]);
  const waits = waitsOf(followed, run);
  const waiting = followed.map((pod): Spell => {
    const { id, uid = '' } = pod;
    const { lead = leadOf(pod, earlier, at), course } = (goesOn(pod) && known.get(id)) || {};
    return { id, uid, lead, course: step(course, waits.get(id)) };
  });
  const spells = [...inDoubt, ...waiting];
  return {
    closings: spellClosings(ended),
    text: writeSpells({ at, untried: untriedOf(snapshot.pendingPods), spells }),
  };
}
