import { nearestName } from '../../kubernetes/objects/faults.ts';
import { SETTINGS } from '../../model/settings/settings.ts';

/** By reason, the flags that it holds for. A name that ends in `*` stands for all that start so. */
const REASONS: Record<string, string> = {
  'Davit logs JSON lines to the cloud’s log service.':
    'v v1 v2 v3 v4 v5 vmodule stderrthreshold logtostderr alsologtostderr log-* logging-format skip-headers skip-log-headers add-dir-header one-output',
  'Davit serves nothing. Its metrics go to the cloud’s monitoring.': 'address emit-per-nodegroup-metrics profiling',
  'The cloud starts every run afresh, and alarms tell of runs that fail.':
    'max-inactivity max-failing-time max-startup-time',
  'Davit’s runs always take turns through its own Lease.': 'leader-elect*',
  'Davit runs every minute and, with the watcher, as soon as a pod is unschedulable.':
    'scan-interval frequent-loops-enabled',
  'Davit signs in with the function’s identity, or with the setting kubeconfig-secret.':
    'kubeconfig kubernetes cloud-config',
  'Davit’s API client has nothing to tune.': 'kube-api-content-type kube-client-* user-agent',
  'Davit keeps its objects in kube-system, where its RBAC expects them. If the priority expander’s ConfigMap is elsewhere, copy it there.':
    'namespace',
  'Davit always writes the ConfigMap davit-status, in the same layout.':
    'write-status-configmap status-config-map-name',
  'Davit repeats an Event only when it changes or has grown old.': 'record-duplicated-events',
  '`davit snapshot` is always there.': 'debugging-snapshot-enabled',
  'Davit has one way of packing pods, with nothing to tune.':
    'estimator max-binpacking-time max-nodegroup-binpacking-duration predicate-parallelism cluster-snapshot-parallelism',
  'Davit grows as many groups in one run as the pods need.': 'parallel-scale-up salvo-scale-up*',
  'Davit chooses candidates for removal by itself.':
    'scale-down-non-empty-candidates-count scale-down-candidates-pool-* scale-down-simulation-timeout',
  'Davit drains with the taint ToBeDeletedByClusterAutoscaler, and never cordons.': 'cordon-node-before-terminating',
  'Davit always marks unneeded nodes, as the taint holds their clock.':
    'max-bulk-soft-taint-* node-deletion-candidate-ttl',
  'Davit drains in parallel up to max-drain-parallelism, and deletes each node when it is ready.':
    'parallel-drain node-deletion-batcher-interval',
  'Davit always waits for node-delete-delay-after-taint.': 'dynamic-node-delete-delay-after-taint-enabled',
  'Davit reaps a VM that never joined at any group size, and replaces it if the minimum needs it.':
    'force-delete-unregistered-nodes force-delete-failed-nodes',
  'Davit always leaves room for the DaemonSets that would land on a new node.': 'force-ds',
  'Davit never expects a cordon on a new node.': 'scale-from-unschedulable',
  'Davit keeps what it learned of a group until its launch configuration changes.': 'node-info-cache-expire-time',
  'Davit always counts each node’s limit on attached disks.': 'enable-csi-node-aware-scheduling',
  'Davit asks AWS for the sizes of instance types.': 'aws-use-static-instance-list',
  'Davit reads the groups of the whole region in every run.': 'regional gce-* bulk-mig-instances-listing-enabled',
  'Not supported: Davit follows the default scheduler’s rules, and waits for its verdict on a pod.':
    'scheduler-config-file bypassed-scheduler-names allowed-scheduler-names feature-gates',
  'Not supported: Davit calls no outside expander.': 'grpc-expander-*',
  'Davit tries every ProvisioningRequest in every run.':
    'provisioning-request-* check-capacity-batch-* check-capacity-provisioning-request-*',
  'Not supported: Davit leaves a request that names a processorInstance alone.': 'check-capacity-processor-instance',
  'Davit always keeps room for CapacityBuffers.': 'capacity-buffer-*',
  'Not supported: Davit grows only for pods that exist. The setting headroom keeps room free.':
    'enable-proactive-scaleup pod-injection-limit',
  'Not supported: Davit does not read CapacityQuotas. See cores-total, memory-total and gpu-total.':
    'capacity-quotas-enabled',
  'Davit always judges device claims.': 'enable-dynamic-resource-allocation',
  'Not supported: Davit never creates or deletes a group.':
    'node-autoprovisioning-enabled max-autoprovisioned-node-group-count async-node-groups',
  'Not supported: Davit does not use Cluster API.': 'clusterapi-*',
};

const ENTRIES = Object.entries(REASONS).flatMap(([why, names]) => names.split(' ').map((name) => ({ name, why })));

export function whyNoEffect(flag: string): string {
  const entry = ENTRIES.find(({ name }) => (name.endsWith('*') ? flag.startsWith(name.slice(0, -1)) : flag === name));
  if (entry) return entry.why;
  const nearest = nearestName(flag, Object.keys(SETTINGS));
  return `Davit does not know this flag.${nearest ? ` Its nearest setting is ${nearest}.` : ''}`;
}
