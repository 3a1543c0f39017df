import type { Closing } from '../../model/closing.ts';
import type { Outcome, PodVerdict } from '../../model/plan.ts';
import type { ClusterEvent } from '../../model/ports/reporting.ts';
import { boundPodsOf } from '../../model/snapshot.ts';
import { harmless } from '../../model/text.ts';
import { endedSpells, foundGone, namesIn, toldOutcomes } from '../closings/telling.ts';
import { unmetGrowth } from '../closings/waits.ts';
import { type FinishedRun, findingFact, ownFindings } from './finished-run.ts';
import type { Journal } from './journal.ts';
import { podFact, podSentence, sentenceOf } from './sentences.ts';

/** A burst of pods must not become a burst of writes. Those left out get theirs in later runs. */
const MOST_POD_EVENTS = 50;
const MOST_PODS_OF_A_VERDICT = 500;

const STATUS: ClusterEvent['about'] = { kind: 'Status', name: 'davit-status' };

/** Cluster Autoscaler's reasons, by action and by whether it succeeded. */
const OUTCOME_REASONS: Partial<Record<Outcome['action'], Partial<Record<Outcome['status'], string>>>> = {
  grow: { Done: 'ScaledUpGroup', Failed: 'FailedToScaleUpGroup' },
  launch: { Done: 'ScaledUpGroup', Failed: 'FailedToScaleUpGroup' },
  withdraw: { Done: 'ScaleUpFailed', Failed: 'FailedToRevertScaleUp' },
  remove: { Done: 'ScaleDown', Waiting: 'ScaleDown', Failed: 'ScaleDownFailed' },
  restore: { Done: 'ScaleDownFailed' },
  reap: { Done: 'DeleteUnregistered', Failed: 'DeleteUnregisteredFailed' },
};

const FINDING_REASONS: Partial<Record<string, string>> = {
  GroupBackedOff: 'ScaleUpFailed',
  ClusterUnhealthy: 'ClusterUnhealthy',
  ReaperDeclined: 'DeleteUnregisteredFailed',
};

function removalEvent(closing: Closing): ClusterEvent {
  const { action, reason, message, uids } = closing;
  if (action === 'reap' || reason === 'NeverJoined')
    return { about: STATUS, type: 'Normal', reason: 'DeleteUnregistered', message };
  const about = { kind: 'Node', name: namesIn(closing)[0] ?? '', uid: uids?.[0] } as const;
  return { about, type: 'Normal', reason: reason === 'VmGone' ? 'DeletedNodeObject' : 'ScaleDown', message };
}

function outcomeEvents(run: FinishedRun, journal: Journal): ClusterEvent[] {
  const { result, snapshot } = run;
  return toldOutcomes(run).flatMap(({ action, status, subject, message, closing }): ClusterEvent[] => {
    if (closing) return [removalEvent(closing)];
    const reason = OUTCOME_REASONS[action]?.[status];
    if (!reason || (status !== 'Done' && !journal.isNews(`event ${action} ${status} ${subject}`))) return [];
    const type = reason.includes('Failed') ? 'Warning' : 'Normal';
    if (action !== 'remove' && action !== 'restore') return [{ about: STATUS, type, reason, message }];
    const about = {
      kind: 'Node',
      name: subject,
      uid: snapshot.nodes.find(({ name }) => name === subject)?.uid,
    } as const;
    const why = action === 'restore' ? result.nodes.find(({ node }) => node === subject) : undefined;
    return [{ about, type, reason, message: why ? sentenceOf(why) : message }];
  });
}

function evictionEvents({ result, snapshot }: FinishedRun, journal: Journal): ClusterEvent[] {
  const underWay = result.outcomes.filter(
    ({ action, status }) => action === 'remove' && (status === 'Done' || status === 'Waiting'),
  );
  const evicted = new Set(
    result.remove.flatMap(({ node, evict }) => (underWay.some(({ subject }) => subject === node) ? evict : [])),
  );
  if (evicted.size === 0) return [];
  return boundPodsOf(snapshot)
    .filter(({ id, uid }) => evicted.has(id) && journal.isNews(`event evict ${id} ${uid}`))
    .map(({ namespace, name, uid, nodeName }) => ({
      about: { kind: 'Pod', namespace, name, uid },
      type: 'Normal',
      reason: 'ScaleDown',
      message: `Davit is moving this pod in order to remove node ${nodeName}.`,
    }));
}

/** What to tell a verdict's pods. Growth is claimed only once the cloud has accepted it. */
function podNews(
  verdict: PodVerdict,
  { result }: FinishedRun,
): (Omit<ClusterEvent, 'about'> & { fact: string }) | undefined {
  if (verdict.reason === 'FitsExistingNode') return undefined;
  if (verdict.reason !== 'TriggeredGrowth' && verdict.reason !== 'WaitingForNode') {
    return { type: 'Warning', reason: 'NotTriggerScaleUp', message: podSentence(verdict), fact: podFact(verdict) };
  }
  const unmet = unmetGrowth(verdict, result);
  if (!unmet) return { type: 'Normal', reason: 'TriggeredScaleUp', message: podSentence(verdict), fact: 'growing' };
  return {
    type: 'Warning',
    reason: 'NotTriggerScaleUp',
    message: `Group ${unmet.subject} could not be grown: ${unmet.message}`,
    fact: `unmet ${unmet.subject}`,
  };
}

/** Goes round the verdicts, so that a large workload cannot crowd a small one out. */
function waitingEvents(run: FinishedRun, journal: Journal, most: number): ClusterEvent[] {
  const waiting = new Map(
    run.snapshot.pendingPods.filter(({ unschedulable }) => unschedulable).map((pod) => [pod.id, pod]),
  );
  const turns = run.result.pods.flatMap((verdict) => {
    const news = podNews(verdict, run);
    return news
      ? verdict.pods.slice(0, MOST_PODS_OF_A_VERDICT).map((id, turn) => ({ pod: waiting.get(id), turn, news }))
      : [];
  });
  const events: ClusterEvent[] = [];
  for (const { pod, news } of turns.sort((a, b) => a.turn - b.turn)) {
    const { fact, ...event } = news;
    if (!pod || !journal.isNews(`event ${pod.id} ${pod.uid} ${fact}`, { mayTell: events.length < most })) continue;
    events.push({ about: { kind: 'Pod', namespace: pod.namespace, name: pod.name, uid: pod.uid }, ...event });
  }
  return events;
}

/** Goes round the closing records in the same way. */
function spellEvents(run: FinishedRun): ClusterEvent[] {
  const turns = endedSpells(run)
    .filter(({ reason }) => reason !== 'Deleted')
    .flatMap((closing) =>
      namesIn(closing)
        .slice(0, MOST_POD_EVENTS)
        .map((id, turn) => ({ id, turn, closing })),
    );
  return turns
    .sort((a, b) => a.turn - b.turn)
    .map(({ id, turn, closing: { uids, message } }) => {
      const [namespace, name = ''] = id.split('/');
      const about = { kind: 'Pod', namespace, name, uid: uids?.[turn] || undefined } as const;
      return { about, type: 'Normal', reason: 'PendingEnded', message };
    });
}

/** A spell ends only once, so those that have ended are sure of half of the Events. */
function podEvents(run: FinishedRun, journal: Journal): ClusterEvent[] {
  const ended = spellEvents(run);
  const waiting = waitingEvents(run, journal, MOST_POD_EVENTS - Math.min(ended.length, MOST_POD_EVENTS / 2));
  return [...waiting, ...ended].slice(0, MOST_POD_EVENTS);
}

function findingEvents(run: FinishedRun, journal: Journal): ClusterEvent[] {
  return ownFindings(run).flatMap((finding): ClusterEvent[] => {
    const reason = FINDING_REASONS[finding.reason];
    return reason && journal.isNews(`event ${findingFact(finding)}`)
      ? [{ about: STATUS, type: 'Warning', reason, message: sentenceOf(finding) }]
      : [];
  });
}

export function eventsOf(run: FinishedRun, journal: Journal): ClusterEvent[] {
  const aboutPods = run.role === 'scaler' ? [...evictionEvents(run, journal), ...podEvents(run, journal)] : [];
  const events = [
    ...outcomeEvents(run, journal),
    ...foundGone(run).map(removalEvent),
    ...findingEvents(run, journal),
    ...aboutPods,
  ];
  return events.map((event) => ({ ...event, message: harmless(event.message) }));
}
