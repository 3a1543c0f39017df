import type { NodeVerdict, PodVerdict, Verdict } from '../../model/plan.ts';
import { count } from '../../model/text.ts';
import { isHelped } from '../pending.ts';
import type { Explanation, Placement } from '../why/explanation.ts';
import { entryLines } from './history.ts';
import { type Line, renderBlocks, section } from './style.ts';
import {
  findingLines,
  gangLines,
  groupVerdictLines,
  instanceReasonLines,
  nodeReasonLines,
  originLines,
  verdictLines,
} from './verdicts.ts';
import { type ListOptions, limited, namesOf, type View, viewOf } from './view.ts';

const coded = (verdicts: readonly Verdict<string>[], indent: number, view: View): Line[] =>
  verdicts.flatMap((verdict) => verdictLines(verdict, indent, view, verdict.reason));

function pendingLines(verdict: PodVerdict, view: View): Line[] {
  const { pods, groups } = verdict;
  const ranked = !isHelped(verdict) && groups.length > 1;
  const [nearest, others] = ranked ? [groups.slice(0, 1), groups.slice(1)] : [groups, []];
  const titled = (text: string, lines: Line[]): Line[] => (lines.length > 0 ? [{ text, indent: 1 }, ...lines] : []);
  return [
    { text: `${count(pods.length, 'pending pod')}: ${namesOf(pods, view)}`, tone: 'heading' },
    ...coded([verdict], 1, view),
    ...titled(ranked ? 'Nearest miss' : 'By group', groupVerdictLines(nearest, view.most, view)),
    ...titled('Other groups', groupVerdictLines(others, view.most, view)),
  ];
}

function nodeLines({ node, state, blockers }: NodeVerdict, view: View): Line[] {
  const titles = { needed: `What keeps ${node}`, unneeded: `What ${node} waits for` };
  return section(state === 'needed' || state === 'unneeded' ? titles[state] : `Node ${node}`, coded(blockers, 1, view));
}

function placementLines(placements: readonly Placement[], view: View): Line[] {
  const keepersFirst = placements.toSorted((a, b) => b.blockers.length - a.blockers.length);
  return limited(keepersFirst, view.most, 1, ({ node, pods, blockers }) => [
    { text: `${node}: ${namesOf(pods, view)}`, indent: 1 },
    ...coded(blockers, 2, view),
  ]);
}

/** One node in full, a workload's by what its own pods do to them, and a group's by reason. */
function nodeBlocks({ subject, nodes, placements }: Explanation, view: View): Line[][] {
  if (/^(pod|node)\//.test(subject)) return nodes.map((verdict) => nodeLines(verdict, view));
  if (placements.length > 0) return [section('Where it runs', placementLines(placements, view))];
  return [section('Nodes', nodeReasonLines(nodes, view))];
}

/** The conclusion first. An answer from the history says which run it is from. */
function openingBlocks(explanation: Explanation, view: View): Line[][] {
  const { conclusion, caveat, facts, recorded, gone, history = [] } = explanation;
  const heading: Line[] = [
    { text: conclusion, tone: 'heading' },
    ...(caveat ? [{ text: caveat, tone: 'warning' as const }] : []),
  ];
  const figures = facts.map((text) => ({ text }));
  const entries = section(
    'History',
    limited(history, view.most, 1, (entry) =>
      entryLines(entry, 1, view).filter(({ text }) => !conclusion.includes(text)),
    ),
  );
  if (!recorded) return [[...heading, ...figures], entries];
  const run = `run ${recorded.runId}, at ${recorded.at}`;
  if (!gone) return [[{ text: `As of ${run}:`, tone: 'quiet' }, ...heading, ...figures], entries];
  return [heading, entries, section(`Last seen by ${run}`, [{ text: gone.lastConclusion ?? '' }, ...figures])];
}

export function renderExplanation(explanation: Explanation, options: ListOptions = {}): string {
  const { bars, pods, instances, findings, settings } = explanation;
  const view = viewOf(explanation.now, options);
  const said = new Set(bars.map(({ message }) => message));
  const news = findings.filter(({ message }) => !said.has(message));
  const blocks: Line[][] = [
    ...openingBlocks(explanation, view),
    section('What holds it', coded(bars, 1, view)),
    section('As a gang', gangLines(explanation.gangs, view)),
    limited(pods, view.most, 0, (verdict) => pendingLines(verdict, view)),
    ...nodeBlocks(explanation, view),
    section('VMs that are not working nodes', instanceReasonLines(instances, view)),
    section('Findings', findingLines(news, view)),
    originLines(settings),
  ];
  return renderBlocks(blocks, options);
}
