import type {
  Finding,
  GangVerdict,
  GroupVerdict,
  InstanceVerdict,
  NodeVerdict,
  PodVerdict,
  Verdict,
} from '../../model/plan.ts';
import { count } from '../../model/text.ts';
import { formatDuration } from '../../model/time.ts';
import { gravestFirst } from '../summary.ts';
import type { SettingsOrigin } from '../why/explanation.ts';
import type { Line } from './style.ts';
import { capped, limited, MOST_NAMES, namesOf, type View } from './view.ts';

const MOST_WORDINGS = 3;

export const originLines = (origin: SettingsOrigin | undefined): Line[] =>
  origin ? [{ text: origin.message, tone: origin.source === 'Local' ? 'warning' : 'quiet' }] : [];

function waitLines({ until }: Verdict<string>, indent: number, { now }: View): Line[] {
  if (!until) return [];
  const left = Date.parse(until) - now;
  return [{ text: `Until ${until}${left > 0 ? ` (in ${formatDuration(left)})` : ''}`, indent, tone: 'warning' }];
}

const fixLines = (fix: string | undefined, indent: number): Line[] =>
  fix ? [{ text: `Fix: ${fix}`, indent, tone: 'fix' }] : [];

export function verdictLines(verdict: Verdict<string>, indent: number, view: View, label = ''): Line[] {
  const under = label ? indent + 1 : indent;
  return [
    { text: label ? `${label}: ${verdict.message}` : verdict.message, indent },
    ...waitLines(verdict, under, view),
    ...fixLines(verdict.fix, under),
  ];
}

type Named = Verdict<string> & { readonly name: string };

/** Verdicts that say the very same, with the names of their subjects. */
function alike(verdicts: readonly Named[]): { verdict: Named; names: string[] }[] {
  const sets = Map.groupBy(verdicts, ({ message, fix, until }) => JSON.stringify([message, fix, until]));
  return [...sets.values()].flatMap((set) => (set[0] ? [{ verdict: set[0], names: set.map(({ name }) => name) }] : []));
}

export function groupVerdictLines(groups: readonly GroupVerdict[], most: number, view: View): Line[] {
  const sets = alike(groups.map((verdict) => ({ ...verdict, name: verdict.group })));
  return limited(sets, most, 2, ({ verdict, names }) =>
    verdictLines(verdict, 2, view, `${namesOf(names, view)} (${verdict.reason})`),
  );
}

export function podLines(verdicts: readonly PodVerdict[], view: View): Line[] {
  return limited(verdicts, view.most, 1, (verdict) => [
    { text: `${count(verdict.pods.length, 'pod')}, ${verdict.reason}: ${namesOf(verdict.pods, view)}`, indent: 1 },
    ...verdictLines(verdict, 2, view),
    ...groupVerdictLines(verdict.groups, capped(MOST_NAMES, view), view),
  ]);
}

export const gangLines = (verdicts: readonly GangVerdict[], view: View): Line[] =>
  limited(verdicts, view.most, 1, (verdict) => [
    { text: `${verdict.kind} ${verdict.gang}, ${verdict.reason}`, indent: 1 },
    ...verdictLines(verdict.groups.length > 0 ? { ...verdict, fix: undefined, until: undefined } : verdict, 2, view),
    ...groupVerdictLines(verdict.groups, capped(MOST_NAMES, view), view),
  ]);

/** Nodes or VMs under their reason. A fix that they share is said once. */
function reasonLines(verdicts: readonly Named[], noun: string, view: View): Line[] {
  return [...Map.groupBy(verdicts, ({ reason }) => reason)].flatMap(([reason, set]) => {
    const sharedFix = set.every(({ fix }) => fix === set[0]?.fix) ? set[0]?.fix : undefined;
    const wordings = limited(alike(set), capped(MOST_WORDINGS, view), 2, ({ verdict, names }) =>
      verdictLines(sharedFix ? { ...verdict, fix: undefined } : verdict, 2, view, namesOf(names, view)),
    );
    return [{ text: `${count(set.length, noun)}, ${reason}`, indent: 1 }, ...wordings, ...fixLines(sharedFix, 2)];
  });
}

export const nodeReasonLines = (nodes: readonly NodeVerdict[], view: View): Line[] =>
  reasonLines(
    nodes.map((verdict) => ({ ...verdict, name: verdict.node })),
    'node',
    view,
  );

export const instanceReasonLines = (vms: readonly InstanceVerdict[], view: View): Line[] =>
  reasonLines(
    vms.map((verdict) => ({ ...verdict, name: verdict.providerID })),
    'VM',
    view,
  );

const SEVERITY_TONES = { error: 'bad', warning: 'warning', info: 'quiet' } as const;

/** The gravest first. */
export function findingLines(findings: readonly Finding<string>[], view: View): Line[] {
  return limited(gravestFirst(findings), view.most, 1, (finding) => [
    { text: `${finding.severity}, ${finding.reason}`, indent: 1, tone: SEVERITY_TONES[finding.severity] },
    ...verdictLines(finding, 2, view),
  ]);
}
