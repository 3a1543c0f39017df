import type { Closing } from '../../model/closing.ts';
import type { NodeVerdict, Outcome } from '../../model/plan.ts';
import { lacksRoom } from '../../model/plan.ts';
import type { LogLine } from '../../model/ports/telemetry.ts';
import { listOf, sentences } from '../../model/text.ts';
import { endedSpells, foundGone, namesIn, toldOutcomes } from '../closings/telling.ts';
import { type FinishedRun, findingFact, longUnregisteredIn, ownFindings } from './finished-run.ts';
import { intentionsOf } from './intentions.ts';
import type { Journal } from './journal.ts';
import { failureSentence, podFact, podSentence, sentenceOf } from './sentences.ts';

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

function closingFields(closing: Closing): LogLine['fields'] {
  const { kind, reason, group, providerID, hourlyCost, podsToMove, seconds, phases } = closing;
  const names = namesIn(closing);
  return kind === 'Node'
    ? { closing: kind, subject: names[0], reason, group, providerID, hourlyCost, podsToMove }
    : { closing: kind, reason, group, pods: names.slice(0, MOST_NAMES), podCount: names.length, seconds, phases };
}

function outcomeLines(run: FinishedRun): LogLine[] {
  return toldOutcomes(run)
    .filter(isWorthALine)
    .map(({ message, closing, evidence: _loggedBefore, ...fields }) => ({
      severity: SEVERITIES[fields.status],
      message: fields.status === 'Failed' ? failureSentence({ ...fields, message }) : message,
      fields: closing ? { ...closingFields(closing), ...fields } : fields,
    }));
}

const aboutPods = (pods: readonly string[], sentence: string): string =>
  `${pods.length === 1 ? 'Pod' : 'Pods'} ${listOf(pods, 3)}: ${sentence}`;

/** For those that no outcome tells of. */
function closingLines(run: FinishedRun): LogLine[] {
  return [...foundGone(run), ...endedSpells(run)].map((closing) => ({
    severity: 'info',
    message: closing.kind === 'Node' ? closing.message : aboutPods(namesIn(closing), closing.message),
    fields: closingFields(closing),
  }));
}

function differenceLines({ differences = [] }: FinishedRun): LogLine[] {
  return differences.map(({ reason, subject, message }) => ({
    severity: 'info',
    message,
    fields: { reason, subject, dryRun: true },
  }));
}

function dryRunLines({ result }: FinishedRun, journal: Journal): LogLine[] {
  const news = result.dryRun ? intentionsOf(result).filter(({ words }) => journal.isNews(words)) : [];
  return news.map(({ words }) => ({
    severity: 'info',
    message: `Dry run: would ${words}.`,
    fields: { dryRun: true },
  }));
}

function podLines({ result }: FinishedRun, journal: Journal): LogLine[] {
  let told = 0;
  return result.pods.flatMap((verdict): LogLine[] => {
    const { pods, reason } = verdict;
    if (!journal.isNews(`${podFact(verdict)} ${pods.join()}`, { mayTell: told < MOST_LINES_OF_A_KIND })) return [];
    told++;
    const message = aboutPods(pods, podSentence(verdict));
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

function instanceLines({ result, closings = [] }: FinishedRun, journal: Journal): LogLine[] {
  // A closing record quotes its VM's verdict.
  const closed = new Set(closings.map(({ providerID }) => providerID));
  return longUnregisteredIn(result)
    .filter(({ providerID, reason }) => journal.isNews(`${providerID} ${reason}`) && !closed.has(providerID))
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
  return [
    ...findingLines(run, journal),
    ...closingLines(run),
    ...verdicts,
    ...dryRunLines(run, journal),
    ...differenceLines(run),
    ...outcomeLines(run),
  ];
}
