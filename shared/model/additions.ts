import type { Devices } from './devices.ts';
import type { Pod } from './pod.ts';
import type { DaemonSet, Workloads } from './snapshot.ts';
import type { Claim, StorageClass } from './storage.ts';

export interface AddedWorkload {
  readonly kind: string;
  /** `namespace/name` */
  readonly id: string;
  /** As its controller would create them. */
  readonly pods: readonly Pod[];
}

/** What applying some manifests would put into a cluster. */
export interface Additions {
  readonly workloads: readonly AddedWorkload[];
  readonly daemonSets: readonly DaemonSet[];
  readonly claims: readonly Claim[];
  readonly storageClasses: readonly StorageClass[];
  readonly devices?: Devices;
  readonly namespaces: Workloads['namespaces'];
  /** Objects that would start pods but are left out, each with why, such as `CronJob shop/report (runs on a schedule)`. */
  readonly skipped: readonly string[];
  /** The kinds among those that Davit does not know, and for which an operator may start pods. */
  readonly unknownKinds: readonly string[];
}
