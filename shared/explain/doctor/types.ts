import type { Memory } from '../../model/memory.ts';
import type { Finding } from '../../model/plan.ts';
import type { ClusterAccess } from '../../model/ports/access.ts';
import type { DoctorReason } from '../../model/reasons/doctor.ts';
import type { FindingReason } from '../../model/reasons/findings.ts';
import type { Settings } from '../../model/settings/settings.ts';
import type { CloudView, Snapshot } from '../../model/snapshot.ts';
import type { Instant } from '../../model/time.ts';
import type { FunctionName } from '../../model/trigger.ts';

export type DoctorFinding = Finding<FindingReason | DoctorReason>;

export type ClusterView = Omit<Snapshot, keyof CloudView>;

/** What could be learned. A part that is absent could not be read, or a snapshot does not hold it. */
export interface Evidence {
  readonly settings: Settings;
  readonly now: Instant;
  /** The function whose identity was used. Absent: a person's, which is held to the needs of all three. */
  readonly role?: FunctionName;
  readonly cluster?: ClusterView;
  readonly memory?: Memory;
  readonly clusterAccess?: ClusterAccess;
  /** The data of the status ConfigMap, empty when there is none. */
  readonly status?: Readonly<Record<string, string>>;
  /** Why the rest of the cluster's side is absent. */
  readonly clusterFault?: string;
  readonly cloud?: CloudView;
  /** What the driver's own check found. */
  readonly cloudAccess?: readonly Finding[];
  /** Why the rest of the cloud's side is absent. */
  readonly cloudFault?: string;
  /** What came of reading the store that `history` names. */
  readonly history?: { readonly fault?: string };
}

export interface Diagnosis {
  readonly apiVersion: 'davit/v1';
  readonly kind: 'Diagnosis';
  readonly now: string;
  /** Whose Kubernetes permissions were checked. */
  readonly identity?: string;
  readonly kubernetesVersion?: string;
  /** The gravest first. */
  readonly findings: readonly DoctorFinding[];
  readonly checked: readonly string[];
  /** Checks that lacked their evidence. They say nothing, good or bad. */
  readonly notChecked: readonly string[];
}

export const hasErrors = ({ findings }: Diagnosis): boolean => findings.some(({ severity }) => severity === 'error');
