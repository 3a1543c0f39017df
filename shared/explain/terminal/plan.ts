import type { GroupSummary, Plan, RunResult } from '../../model/plan.ts';
import { lacksRoom } from '../../model/plan.ts';
import { count, listOf } from '../../model/text.ts';
import type { Replay } from '../history/replay.ts';
import { neediestFirst, podCount, stuckCount } from '../pending.ts';
import { aloneCaveat, boundsOf, groupNotes } from '../summary.ts';
import type { WhatIf } from '../what-if/what-if.ts';
import type { SettingsOrigin } from '../why/explanation.ts';
import { changeLines, changePhrases, outcomeLines } from './changes.ts';
import { costLines, whatIfLines } from './cost.ts';
import { replayBlocks } from './replay.ts';
import { type Line, renderBlocks, section, table } from './style.ts';
import { findingLines, gangLines, instanceReasonLines, nodeReasonLines, originLines, podLines } from './verdicts.ts';
import { type ListOptions, limited, type View, viewOf } from './view.ts';

/** What there is to know about a plan beside the plan. */
export interface Circumstances {
  readonly whatIf?: WhatIf;
  readonly origin?: SettingsOrigin;
  readonly replay?: Replay;
}

export function conclusionOf(plan: Plan | RunResult): Line[] {
  const phrases = changePhrases(plan);
  const isReal = 'dryRun' in plan && !plan.dryRun;
  const intent = `${isReal ? 'Davit set out to' : 'Davit would'} ${listOf(phrases, phrases.length)}.`;
  const lines: Line[] = [{ text: phrases.length > 0 ? intent : 'Nothing to change.', tone: 'heading' }];
  const failed = 'outcomes' in plan ? plan.outcomes.filter(({ status }) => status === 'Failed').length : 0;
  const left = stuckCount(plan.pods);
  const errors = plan.findings.filter(({ severity }) => severity === 'error').length;
  const alone = isReal ? undefined : aloneCaveat(plan);
  if (alone) lines.push({ text: alone, tone: 'warning' });
  if (failed > 0) lines.push({ text: `${count(failed, 'change')} failed.`, tone: 'bad' });
  if (left > 0)
    lines.push({
      text: `${left} of ${count(podCount(plan.pods), 'pending pod')} left without a node.`,
      tone: 'warning',
    });
  const stuck = plan.gangs.filter(lacksRoom).length;
  if (stuck > 0) lines.push({ text: `${count(stuck, 'gang')} left without room.`, tone: 'warning' });
  if (errors > 0) lines.push({ text: `${count(errors, 'error')} under Findings.`, tone: 'bad' });
  if ('dryRun' in plan && plan.dryRun) lines.push({ text: 'This was a dry run: nothing was written.', tone: 'quiet' });
  return lines;
}

function groupRow(summary: GroupSummary): string[] {
  const { group, targetSize, ready } = summary;
  return [group, `${targetSize}`, boundsOf(summary), `${ready}`, groupNotes(summary).join(', ')];
}

function groupLines(groups: readonly GroupSummary[], view: View): Line[] {
  if (groups.length === 0) return [];
  const rows = table([['NAME', 'TARGET', 'BOUNDS', 'READY', 'NOTES'], ...groups.map(groupRow)]);
  return limited(rows, view.most + 1, 1, (row) => [row]);
}

/** A plan, or the result of a run, for a person: the conclusion first, then what needs attention, then the rest. */
export function renderPlan(plan: Plan | RunResult, options: ListOptions & Circumstances = {}): string {
  const view = viewOf(plan.now, options);
  const pods = neediestFirst(plan.pods);
  const nodes = plan.nodes.toSorted((a, b) => Number(a.state === 'needed') - Number(b.state === 'needed'));
  const blocks = [
    ...replayBlocks(options.replay, view),
    conclusionOf(plan),
    section('What if', whatIfLines(options.whatIf, view)),
    section('Changes', changeLines(plan, view)),
    section('Outcomes', outcomeLines('outcomes' in plan ? plan.outcomes : [], view)),
    section('Findings', findingLines(plan.findings, view)),
    section('Gangs', gangLines(plan.gangs, view)),
    section('Pending pods', podLines(pods, view)),
    section('VMs without a node', instanceReasonLines(plan.instances, view)),
    section('Nodes', nodeReasonLines(nodes, view)),
    section('Groups', groupLines(plan.groups, view)),
    section('Cost', costLines(plan, view)),
    originLines(options.origin),
  ];
  return renderBlocks(blocks, options);
}
