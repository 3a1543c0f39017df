// A NodePool's requirements and labels. Karpenter treats the two alike, and Davit keeps them apart.
import { OFFERING_LABELS, traitLabel } from '../../../model/settings/pools.ts';
import { BETA_LABELS, CSI_ZONE_LABELS, HOSTNAME_LABEL, ZONE_LABEL } from '../../../model/well-known.ts';
import type { NodePool } from './objects.ts';
import type { Remarks } from './remarks.ts';

export interface Requirement {
  readonly key: string;
  readonly operator: string;
  readonly values?: readonly string[];
}

const AUTO_MODE_TRAIT = /^eks\.amazonaws\.com\/instance-(.+)$/;
/** Such a label tells a fact about a VM, so it cannot just be put on every node. */
const FACT =
  /^(karpenter\.(sh|k8s\.aws)\/|eks\.amazonaws\.com\/(instance-|compute-type$)|node\.kubernetes\.io\/windows-build$)/;

function davitKeyOf(key: string, remarks: Remarks): string {
  if (CSI_ZONE_LABELS.includes(key)) return ZONE_LABEL;
  const trait = AUTO_MODE_TRAIT.exec(key)?.[1];
  if (trait && OFFERING_LABELS.includes(traitLabel(trait))) {
    remarks.note(
      'Nodes get karpenter.k8s.aws/instance-* for eks.amazonaws.com/instance-*. Change pods that select those.',
    );
    return traitLabel(trait);
  }
  return Object.hasOwn(BETA_LABELS, key) ? (BETA_LABELS[key] ?? key) : key;
}

export function requirementsOf(
  { metadata, spec: { template } }: NodePool,
  remarks: Remarks,
): { requirements: Requirement[]; labels: Record<string, string> } {
  const given = [
    ...Object.entries(template.metadata.labels ?? {}).map(([key, value]) => ({ key, operator: 'In', values: [value] })),
    ...(template.spec.requirements ?? []),
  ];
  const requirements: Requirement[] = [];
  const labels = new Map<string, string>();
  for (const { key: written, operator, values, ...rest } of given) {
    const where = `NodePool ${metadata.name}: requirement ${written}`;
    const key = davitKeyOf(written, remarks);
    const only = operator === 'In' && values?.length === 1 ? values[0] : undefined;
    if ('minValues' in rest && rest.minValues)
      remarks.drop(`${where}: minValues`, 'A launch offers several types where it can, and insists on no number.');
    if (OFFERING_LABELS.includes(key)) requirements.push({ key, operator, ...(values?.length && { values }) });
    else if (FACT.test(key) || key === HOSTNAME_LABEL)
      remarks.drop(where, 'Davit does not know this label, so the pool may launch types that it ruled out.');
    else if (labels.has(key)) continue;
    else if (only !== undefined) labels.set(key, only);
    else remarks.drop(where, 'A pool’s own label has one value. Make a pool for each value that pods select.');
  }
  return { requirements, labels: Object.fromEntries(labels) };
}

/** Those of the values that a label may still have. */
export const allowedOf = (requirements: readonly Requirement[], label: string, all: readonly string[]): string[] =>
  all.filter((value) =>
    requirements.every(
      ({ key, operator, values = [] }) =>
        key !== label || operator === 'Exists' || values.includes(value) === (operator !== 'NotIn'),
    ),
  );
