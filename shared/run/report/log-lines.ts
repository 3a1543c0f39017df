import type { NodeVerdict, Outcome, Plan } from '../../model/plan.ts';
import { lacksRoom } from '../../model/plan.ts';
import type { LogLine } from '../../model/ports/telemetry.ts';
import { count, listOf, sentences } from '../../model/text.ts';
import { describeLaunch, describeResize } from '../../planning/verdicts/growth.ts';
import { type FinishedRun, findingFact, ownFindings } from './finished-run.ts';
import type { Journal } from './journal.ts';
import { podFact, podSentence, sentenceOf } from './sentences.ts';

const MOST_NAMES = 20;
const MOST_LINES_OF_A_KIND = 200;
const NEVER_AGAIN = Number.POSITIVE_INFINITY;

/** A node that is simply in use, or on its way to being so, is no decision worth a line. */
const UNREMARKABLE: readonly NodeVerdict['reason'][] = [
  'Utilized',
  'NotChecked',
  'Starting',
  'WantedByPendingPods',
  'HeldForRequest',
];

const SEVERITIES = { Done: 'info', Waiting: 'info', Skipped: 'warning', Failed: 'error' } as const;

/** Marking shows in the node's own verdict. */
const isWorthALine = ({ action, status }: Outcome): boolean => status === 'Failed' || action !== 'mark';

function outcomeLines({ result }: FinishedRun): LogLine[] {
  return result.outcomes.filter(isWorthALine).map(({ message, evidence: _loggedBefore, ...fields }) => ({
    severity: SEVERITIES[fields.status],
    message: fields.status === 'Failed' ? `Could not ${fields.action} ${fields.subject}: ${message}` : message,
    fields,
  }));
}

function intentions({ grow, launch, withdraw, remove, restore, reap, forget }: Plan): string[] {
  return [
    ...grow.map((resize) => `grow group ${resize.group} ${describeResize(resize)}`),
    ...launch.map((each) => `launch ${describeLaunch(each)}`),
    ...withdraw.map(({ group, from, to }) => `lower the target of group ${group} from ${from} to ${to}`),
    ...remove.map(({ node, evict }) => `remove node ${node}, evicting ${count(evict.length, 'pod')}`),
    ...restore.map(({ node }) => `give node ${node} back`),
    ...reap.map(({ providerID, replace }) => `${replace ? 'replace' : 'delete'} VM ${providerID}`),
    ...forget.map(({ node }) => `delete the Node object ${node}`),
  ];
}

function dryRunLines({ result }: FinishedRun, journal: Journal): LogLine[] {
  const news = result.dryRun ? intentions(result).filter((intention) => journal.isNews(intention)) : [];
  return news.map((intention) => ({
    severity: 'info',
    message: `Dry run: would ${intention}.`,
    fields: { dryRun: true },
  }));
}

function podLines({ result }: FinishedRun, journal: Journal): LogLine[] {
  let told = 0;
  return result.pods.flatMap((verdict): LogLine[] => {
    const { pods, reason } = verdict;
    if (!journal.isNews(`${podFact(verdict)} ${pods.join()}`, { mayTell: told < MOST_LINES_OF_A_KIND })) return [];
    told++;
    const message = `${pods.length === 1 ? 'Pod' : 'Pods'} ${listOf(pods, 3)}: ${podSentence(verdict)}`;
    const fields = { reason, pods: pods.slice(0, MOST_NAMES), podCount: pods.length };
    return [{ severity: reason === 'NoGroupCanHelp' ? 'warning' : 'info', message, fields }];
  });
}

function gangLines({ result }: FinishedRun, journal: Journal): LogLine[] {
  return result.gangs
    .filter(({ reason }) => reason !== 'RequestEnded')
    .slice(0, MOST_LINES_OF_A_KIND)
    .filter(({ kind, gang, reason, groups }) => journal.isNews(`${kind} ${gang} ${reason} ${groups[0]?.reason}`))
    .map(({ kind, gang, reason, missing, message, groups: [miss] }) => ({
      severity: lacksRoom({ reason, missing }) ? 'warning' : 'info',
      message: sentences(message, miss?.message),
      fields: { reason, kind, gang, missing },
    }));
}

function nodeLines({ result, snapshot }: FinishedRun, journal: Journal): LogLine[] {
  if (snapshot.workloads === 'NotRead') {
    journal.carryOver('node');
    return [];
  }
  const news = result.nodes.filter(
    ({ node, state, reason }) =>
      !UNREMARKABLE.includes(reason) &&
      journal.isNews(`${node} ${state} ${reason}`, { topic: 'node', repeatAfter: NEVER_AGAIN }),
  );
  return [...Map.groupBy(news, sentenceOf)].map(([sentence, alike]) => {
    const nodes = alike.map(({ node }) => node);
    const fields = {
      reason: alike[0]?.reason,
      state: alike[0]?.state,
      nodes: nodes.slice(0, MOST_NAMES),
      nodeCount: nodes.length,
    };
    return {
      severity: 'info',
      message: `${nodes.length === 1 ? 'Node' : 'Nodes'} ${listOf(nodes, 3)}: ${sentence}`,
      fields,
    };
  });
}

function instanceLines({ result }: FinishedRun, journal: Journal): LogLine[] {
  const longUnregistered = result.instances.filter(
    ({ reason }) => reason !== 'Booting' && reason !== 'Parked' && reason !== 'Stopping',
  );
  return longUnregistered
    .filter(({ providerID, reason }) => journal.isNews(`${providerID} ${reason}`))
    .map((verdict) => {
      const { providerID, group, reason } = verdict;
      return {
        severity: 'warning',
        message: `VM ${providerID} of group ${group}: ${sentenceOf(verdict)}`,
        fields: { reason, providerID, group },
      };
    });
}

function findingLines(run: FinishedRun, journal: Journal): LogLine[] {
  return ownFindings(run)
    .filter((finding) => journal.isNews(findingFact(finding)))
    .map((finding) => ({
      severity: finding.severity,
      message: sentenceOf(finding),
      fields: { reason: finding.reason, group: finding.group },
    }));
}

/** One line for each decision that is new. */
export function decisionLines(run: FinishedRun, journal: Journal): LogLine[] {
  const verdicts =
    run.role === 'scaler'
      ? [...gangLines(run, journal), ...podLines(run, journal), ...nodeLines(run, journal)]
      : instanceLines(run, journal);
  return [...findingLines(run, journal), ...verdicts, ...dryRunLines(run, journal), ...outcomeLines(run)];
}
