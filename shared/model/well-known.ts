export const HOSTNAME_LABEL = 'kubernetes.io/hostname';
export const ZONE_LABEL = 'topology.kubernetes.io/zone';
export const REGION_LABEL = 'topology.kubernetes.io/region';
export const INSTANCE_TYPE_LABEL = 'node.kubernetes.io/instance-type';
export const OS_LABEL = 'kubernetes.io/os';
export const ARCH_LABEL = 'kubernetes.io/arch';
export const CAPACITY_TYPE_LABEL = 'karpenter.sh/capacity-type';
export const KARPENTER_POOL_LABEL = 'karpenter.sh/nodepool';
/** The API server labels every namespace with its name. */
export const NAMESPACE_NAME_LABEL = 'kubernetes.io/metadata.name';
export const GKE_ACCELERATOR_LABEL = 'cloud.google.com/gke-accelerator';

export const EKS_GROUP_LABEL = 'eks.amazonaws.com/nodegroup';
export const KOPS_GROUP_LABEL = 'kops.k8s.io/instancegroup';
export const AKS_POOL_LABEL = 'kubernetes.azure.com/agentpool';
export const GKE_POOL_LABEL = 'cloud.google.com/gke-nodepool';

/** The labels by which the managed services and installers name a node's group. */
export const GROUP_NAME_LABELS = [
  EKS_GROUP_LABEL,
  'alpha.eksctl.io/nodegroup-name',
  KOPS_GROUP_LABEL,
  AKS_POOL_LABEL,
  GKE_POOL_LABEL,
];

/** Names a node's pool. Davit sets it together with the pool's other labels and its taints. */
export const POOL_LABEL = 'davit/pool';
/** A pool's launch template registers nodes with this taint, so that no pod lands on one before Davit has labelled it. */
export const UNREGISTERED_TAINT = 'davit/unregistered';

/** The disk drivers of the three clouds each repeat the zone under a label of their own. */
export const CSI_ZONE_LABELS = [
  'topology.ebs.csi.aws.com/zone',
  'topology.disk.csi.azure.com/zone',
  'topology.gke.io/zone',
];

/** The older names that nodes still carry, each with the label that it repeats. */
export const BETA_LABELS: Readonly<Record<string, string>> = {
  'beta.kubernetes.io/os': OS_LABEL,
  'beta.kubernetes.io/arch': ARCH_LABEL,
  'beta.kubernetes.io/instance-type': INSTANCE_TYPE_LABEL,
  'failure-domain.beta.kubernetes.io/zone': ZONE_LABEL,
  'failure-domain.beta.kubernetes.io/region': REGION_LABEL,
};

export const ZONE_ID_LABEL = 'topology.k8s.aws/zone-id';

/** Every well-known label that tells a node's zone. */
export const ZONE_LABELS = [ZONE_LABEL, 'failure-domain.beta.kubernetes.io/zone', ZONE_ID_LABEL, ...CSI_ZONE_LABELS];

const KEPT_ANNOTATION =
  /^(([\w-]+\.)?cluster-autoscaler\.kubernetes\.io\/|davit\/(surge|released-from|ready-replicas)$|kubernetes\.io\/config\.mirror$|davit\/\w+-notice$|karpenter\.sh\/do-not-disrupt$|autoscaling\.x-k8s\.io\/consume-provisioning-request$|scheduling\.k8s\.io\/group-name$)/;

/** Other annotations are never read or printed: `last-applied-configuration`, for one, repeats env values. */
export const isKeptAnnotation = (key: string): boolean => KEPT_ANNOTATION.test(key);

/** EKS's slots for pods with security groups. Drivers declare them, but nodes have them only where the cluster turns that on. */
export const POD_ENI_RESOURCE = 'vpc.amazonaws.com/pod-eni';
