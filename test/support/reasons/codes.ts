import { REASONS } from '../../../shared/model/reasons/catalogue.ts';
import { CLOUD_FINDING_REASONS } from '../../../shared/model/reasons/cloud.ts';

const named = (subject, verdicts = []) => verdicts.map(({ reason }) => `${subject}/${reason}`);

/** The codes in a plan, a run's result or a diagnosis, as `SUBJECT/Reason`. */
export function codesIn({ pods = [], gangs, nodes = [], instances, findings }) {
  // A plan only passes a driver's advice on, and a test may have made that up.
  const own = findings.filter(({ reason }) => !(reason in CLOUD_FINDING_REASONS));
  return [
    ...named('pods', pods),
    ...pods.flatMap(({ groups }) => named('groups', groups)),
    ...nodes.flatMap((node) => named('nodes', [node, ...node.blockers])),
    ...named('gangs', gangs),
    ...named('instances', instances),
    ...named('findings', own),
  ];
}

export const codesFromDriver = (findings) => named('findings', findings);

export function codesNotAmong(produced) {
  const seen = new Set(produced);
  return Object.entries(REASONS)
    .flatMap(([subject, reasons]) =>
      Object.keys(reasons).map((reason) => `${subject === 'doctor' ? 'findings' : subject}/${reason}`),
    )
    .filter((code) => !seen.has(code));
}
