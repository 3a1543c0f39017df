import type { ReasonDocs } from './reason.ts';

/** What only `davit doctor` reports. It also reports every finding that a plan would. */
export const DOCTOR_REASONS = {
  ClusterUnreachable: {
    cause: 'Davit cannot reach, sign in to or read the Kubernetes API server.',
    fix: 'Check the kubeconfig or the cluster’s name, the credentials and the network path.',
  },
  ClusterPermissionMissing: {
    cause: 'The identity that was checked lacks a Kubernetes permission that Davit needs.',
    fix: 'Apply `infra/kubernetes/rbac.yaml`, and bind its roles to that identity.',
  },
  KubernetesUntested: {
    cause: 'The cluster runs a newer Kubernetes than Davit was tested with, whose scheduler may have new rules.',
    fix: 'Upgrade Davit. Until then, watch for pods that stay pending although a plan says that they fit.',
  },
  DryRun: {
    cause: 'The setting `dry-run` is on, so Davit plans and changes nothing.',
    fix: 'Once the plans look right, deploy again with `dry-run` off.',
  },
  NeverRan: {
    cause: 'No live run has left its time in the ConfigMap `davit-status`. A dry run leaves none.',
    fix: 'Deploy Davit with `dry-run` off, or read the function’s log.',
  },
  NotRunLately: {
    cause: 'The scaler or the reaper has missed five turns in a row.',
    fix: 'Read the function’s log, and check that its schedule is enabled.',
  },
  HistoryUnreadable: {
    cause: 'The place that the setting `history` names cannot be read. Scaling goes on, but may not be recorded.',
    fix: 'Correct the setting, create the bucket, or grant the right that the message names.',
  },
  PrioritiesInOtherNamespace: {
    cause:
      'The priority expander’s ConfigMap is in a namespace where Davit does not read it, and Davit has no equal copy.',
    fix: 'Copy it to Davit’s namespace, or delete it if it is outdated.',
  },
  GroupSpansZones: {
    cause: 'A group launches in several zones, and the cloud picks the zone of each new VM.',
    fix: 'If pods need a certain zone, use one group per zone, or on AWS set `choose-zones`.',
  },
  GroupNotManaged: {
    cause: 'A group belongs to the cluster, but was not opted in or has no known maximum.',
    fix: 'Tag it, or name it in `nodes`. If it is meant to keep its size, nothing.',
  },
  GroupSizeFixed: {
    cause: 'A managed group’s minimum equals its maximum, so it can neither grow nor shrink.',
    fix: 'Raise the maximum or lower the minimum.',
  },
  NodesWithoutGroup: {
    cause: 'Worker nodes are in no group that Davit sees. They offer room and are never removed.',
    fix: 'Opt their group in. If something else manages them, nothing.',
  },
  NodesWithoutProviderID: {
    cause: 'Nodes have no providerID, so Davit cannot tell their VMs, and the reaper takes no VM at all.',
    fix: 'Run the cloud controller manager, or start the kubelets with `--provider-id`.',
  },
  HintContradictsNodes: {
    cause: 'What a group declares of a new member differs from what its nodes show.',
    fix: 'Correct the template hints, or the launch configuration.',
  },
  QuotaBelowMaximum: {
    cause: 'A cloud quota runs out before the groups reach their maximum sizes.',
    fix: 'Raise the quota, or lower the maximums.',
  },
  RequestNotServed: {
    cause: 'Nobody has answered a ProvisioningRequest, and Davit will not.',
    fix: 'Set `enable-provisioning-requests`, or use a class that something in the cluster serves.',
  },
  BudgetNeverAllows: {
    cause: 'A disruption budget allows no eviction even when all of its pods are healthy.',
    fix: 'Add a replica, lower `minAvailable` or raise `maxUnavailable`.',
  },
  BudgetsOverlap: {
    cause: 'Several disruption budgets select one pod, which the Eviction API then never evicts.',
    fix: 'Make their selectors disjoint.',
  },
  WebhookLockout: {
    cause: 'A webhook that fails closed runs in the cluster. Without nodes it refuses what would bring them back.',
    fix: 'Set its `failurePolicy` to `Ignore`, or exempt what the message names.',
  },
} as const satisfies ReasonDocs;

export type DoctorReason = keyof typeof DOCTOR_REASONS;
