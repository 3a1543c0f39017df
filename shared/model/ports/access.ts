import type { FunctionName } from '../trigger.ts';

/** One thing that RBAC can grant. */
export interface Permission {
  readonly verb: string;
  readonly group: string;
  /** With its subresource, such as `pods/eviction`. */
  readonly resource: string;
  readonly name?: string;
  /** Absent: in every namespace. */
  readonly namespace?: string;
  readonly neededBy: readonly FunctionName[];
}

export interface ClusterAccess {
  /** Who the API server takes these credentials for. Absent when it does not say. */
  readonly identity?: string;
  /** Such as `v1.34.1-eks-113cf36`. Absent when it does not say. */
  readonly version?: string;
  readonly missing: readonly Permission[];
  /** What is missing of the opt-in role for `surge-before-eviction`. */
  readonly missingToSurge?: readonly Permission[];
  /** What is missing for `enable-provisioning-requests`. */
  readonly missingForRequests?: readonly Permission[];
}

export interface Reviewing {
  /** Asks the API server what these credentials may do. Nothing is stored. */
  checkAccess(signal: AbortSignal): Promise<ClusterAccess>;
}
