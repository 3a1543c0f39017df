import type { Finding, Plan } from '../../model/plan.ts';
import { sentences } from '../../model/text.ts';
import { plan } from '../../planning/plan.ts';
import type { PlanInput } from '../../planning/state/input.ts';
import { aloneCaveat } from '../summary.ts';
import { caveatOn } from './caveat.ts';
import type { Answer, Explanation, SettingsOrigin } from './explanation.ts';
import { withFixes } from './fixes.ts';
import { explainGang } from './gang.ts';
import { explainGroup } from './group.ts';
import { explainNode } from './node.ts';
import { explainPods } from './pods.ts';
import type { Subject } from './subject.ts';

const OWN_EXPLAINERS: Partial<Record<Subject['kind'], typeof explainPods>> = {
  node: explainNode,
  group: explainGroup,
  provisioningrequest: explainGang,
  podgroup: explainGang,
};

/** Those about the whole cluster, and those about a group that the answer names. */
function findingsFor({ groups, nodes, pods, gangs }: Answer, { findings }: Plan): Finding[] {
  const named = new Set(
    [...groups, ...nodes, ...[...pods, ...gangs].flatMap((verdict) => verdict.groups)].map(({ group }) => group),
  );
  return findings.filter(({ group }) => group === undefined || named.has(group));
}

/** One subject's part of a plan, in full. Throws `UnknownSubject` for one that the snapshot does not hold. */
export function explainPlan(subject: Subject, input: PlanInput, given: Plan, settings: SettingsOrigin): Explanation {
  const planned = withFixes(given);
  const answer = (OWN_EXPLAINERS[subject.kind] ?? explainPods)(subject, input, planned);
  const { subject: resolved, conclusion, reason, until, ...lists } = answer;
  const findings = [...new Set([...answer.findings, ...findingsFor(answer, planned)])];
  const heading = { apiVersion: 'davit/v1', kind: 'Explanation', now: planned.now, subject: resolved } as const;
  return { ...heading, conclusion, caveat: undefined, reason, until, ...lists, findings, settings };
}

/** What a run would do about the subject now. */
export function explain(
  subject: Subject,
  given: PlanInput,
  settings: SettingsOrigin,
  status?: Readonly<Record<string, string>>,
): Explanation {
  const input = { ...given, everyBlocker: true, asIfAlone: true };
  const planned = plan(input).plan;
  const caveat = sentences(aloneCaveat(planned), caveatOn(input.settings, input.now, status)) || undefined;
  return { ...explainPlan(subject, input, planned, settings), caveat };
}
