# Written by `npm run docs` from infra/azure/generated.ts.
cloud: azure
grants:
  aks:
    scaler:
      subscription:
        - Microsoft.Compute/skus/read
        - Microsoft.Compute/locations/usages/read
        - Microsoft.ContainerService/locations/operations/read
        - Microsoft.ContainerService/locations/operationresults/read
      cluster:
        - Microsoft.ContainerService/managedClusters/read
        - Microsoft.ContainerService/managedClusters/listClusterUserCredential/action
        - Microsoft.ContainerService/managedClusters/agentPools/read
        - Microsoft.ContainerService/managedClusters/agentPools/write
        - Microsoft.ContainerService/managedClusters/agentPools/deleteMachines/action
      vms:
        - Microsoft.Compute/virtualMachineScaleSets/read
        - Microsoft.Compute/virtualMachineScaleSets/virtualMachines/read
        - Microsoft.Compute/virtualMachineScaleSets/instanceView/read
    reaper:
      subscription:
        - Microsoft.Compute/skus/read
        - Microsoft.Compute/locations/usages/read
        - Microsoft.ContainerService/locations/operations/read
        - Microsoft.ContainerService/locations/operationresults/read
      cluster:
        - Microsoft.ContainerService/managedClusters/read
        - Microsoft.ContainerService/managedClusters/listClusterUserCredential/action
        - Microsoft.ContainerService/managedClusters/agentPools/read
        - Microsoft.ContainerService/managedClusters/agentPools/write
        - Microsoft.ContainerService/managedClusters/agentPools/deleteMachines/action
      vms:
        - Microsoft.Compute/virtualMachineScaleSets/read
        - Microsoft.Compute/virtualMachineScaleSets/virtualMachines/read
        - Microsoft.Compute/virtualMachineScaleSets/instanceView/read
        - Microsoft.Compute/virtualMachineScaleSets/virtualMachines/retrieveBootDiagnosticsData/action
    watcher:
      subscription: []
      cluster:
        - Microsoft.ContainerService/managedClusters/read
        - Microsoft.ContainerService/managedClusters/listClusterUserCredential/action
      vms: []
  locked_down:
    scaler:
      subscription:
        - Microsoft.Compute/skus/read
        - Microsoft.Compute/locations/usages/read
        - Microsoft.ContainerService/locations/operations/read
        - Microsoft.ContainerService/locations/operationresults/read
      cluster:
        - Microsoft.ContainerService/managedClusters/read
        - Microsoft.ContainerService/managedClusters/listClusterUserCredential/action
        - Microsoft.ContainerService/managedClusters/agentPools/read
        - Microsoft.ContainerService/managedClusters/agentPools/write
        - Microsoft.ContainerService/managedClusters/agentPools/deleteMachines/action
      vms:
        - Microsoft.Compute/virtualMachineScaleSets/read
        - Microsoft.Compute/virtualMachineScaleSets/virtualMachines/read
        - Microsoft.Compute/virtualMachineScaleSets/instanceView/read
    reaper:
      subscription:
        - Microsoft.Compute/skus/read
        - Microsoft.Compute/locations/usages/read
        - Microsoft.ContainerService/locations/operations/read
        - Microsoft.ContainerService/locations/operationresults/read
      cluster:
        - Microsoft.ContainerService/managedClusters/read
        - Microsoft.ContainerService/managedClusters/listClusterUserCredential/action
        - Microsoft.ContainerService/managedClusters/agentPools/read
        - Microsoft.ContainerService/managedClusters/agentPools/write
        - Microsoft.ContainerService/managedClusters/agentPools/deleteMachines/action
      vms:
        - Microsoft.Compute/virtualMachineScaleSets/read
        - Microsoft.Compute/virtualMachineScaleSets/virtualMachines/read
        - Microsoft.Compute/virtualMachineScaleSets/instanceView/read
    watcher:
      subscription: []
      cluster:
        - Microsoft.ContainerService/managedClusters/read
        - Microsoft.ContainerService/managedClusters/listClusterUserCredential/action
      vms: []
  self_managed:
    scaler:
      subscription:
        - Microsoft.Compute/skus/read
        - Microsoft.Compute/locations/usages/read
        - Microsoft.Compute/locations/operations/read
      cluster: []
      vms:
        - Microsoft.Compute/virtualMachineScaleSets/read
        - Microsoft.Compute/virtualMachineScaleSets/virtualMachines/read
        - Microsoft.Compute/virtualMachineScaleSets/instanceView/read
        - Microsoft.Compute/virtualMachineScaleSets/write
        - Microsoft.Compute/virtualMachineScaleSets/delete/action
        - Microsoft.Compute/virtualMachineScaleSets/rollingUpgrades/read
        - Microsoft.Compute/virtualMachines/read
        - Microsoft.ContainerService/managedClusters/read
        - Microsoft.Insights/autoscalesettings/read
    reaper:
      subscription:
        - Microsoft.Compute/skus/read
        - Microsoft.Compute/locations/usages/read
        - Microsoft.Compute/locations/operations/read
      cluster: []
      vms:
        - Microsoft.Compute/virtualMachineScaleSets/read
        - Microsoft.Compute/virtualMachineScaleSets/virtualMachines/read
        - Microsoft.Compute/virtualMachineScaleSets/instanceView/read
        - Microsoft.Compute/virtualMachineScaleSets/write
        - Microsoft.Compute/virtualMachineScaleSets/delete/action
        - Microsoft.Compute/virtualMachineScaleSets/rollingUpgrades/read
        - Microsoft.Compute/virtualMachines/read
        - Microsoft.ContainerService/managedClusters/read
        - Microsoft.Insights/autoscalesettings/read
        - Microsoft.Compute/virtualMachineScaleSets/virtualMachines/retrieveBootDiagnosticsData/action
        - Microsoft.Compute/virtualMachines/retrieveBootDiagnosticsData/action
    watcher:
      subscription: []
      cluster: []
      vms: []
group_writes:
  aks:
    - Microsoft.ContainerService/managedClusters/agentPools/write
    - Microsoft.ContainerService/managedClusters/agentPools/deleteMachines/action
  self-managed:
    - Microsoft.Compute/virtualMachineScaleSets/write
    - Microsoft.Compute/virtualMachineScaleSets/delete/action
linked_actions:
  (?i)\/subnets\/[^/]+$: Microsoft.Network/virtualNetworks/subnets/join/action
  (?i)\/publicIPPrefixes\/[^/]+$: Microsoft.Network/publicIPPrefixes/join/action
  (?i)\/proximityPlacementGroups\/[^/]+$: Microsoft.Compute/proximityPlacementGroups/write
  (?i)\/capacityReservationGroups\/[^/]+$: Microsoft.Compute/capacityReservationGroups/write
secret_url: ^https:\/\/([^/.]+)\.([^/?#@]+)\/secrets\/([\w-]+)(\/\w+)?\/?$
alarms:
  scaler-failing:
    description: Davit's scaler has had no successful run.
    window: PT15M
    query: customMetrics | where name == 'RunSucceeded' and customDimensions['function'] == 'scaler' | summarize runs = sum(value) | where runs < 1
    warm_up_minutes: 30
  reaper-failing:
    description: Davit's reaper has had no successful run.
    window: PT30M
    query: customMetrics | where name == 'RunSucceeded' and customDimensions['function'] == 'reaper' | summarize runs = sum(value) | where runs < 1
    warm_up_minutes: 30
  pods-pending:
    description: A pod has been pending for over 15 minutes.
    window: PT5M
    query: customMetrics | where name == 'OldestPendingSeconds' and customDimensions['function'] == 'scaler' | summarize lowest = min(value) | where lowest >= 900
    warm_up_minutes: 5
  group-backed-off:
    description: A group is backed off after failed launches.
    window: PT5M
    query: customMetrics | where name == 'GroupsBackedOff' and customDimensions['function'] == 'scaler' | summarize lowest = min(value) | where lowest >= 1
    warm_up_minutes: 5
  reaper-declining:
    description: The reaper declines to take long-unregistered VMs.
    window: PT10M
    query: customMetrics | where name == 'ReaperDeclined' and customDimensions['function'] == 'reaper' | summarize lowest = min(value) | where lowest >= 1
    warm_up_minutes: 10
  held-back:
    description: A pause or another autoscaler has held Davit back for six hours.
    window: PT6H
    query: customMetrics | where name == 'HeldBack' and customDimensions['function'] == 'scaler' | summarize lowest = min(value) | where lowest >= 1
    warm_up_minutes: 360
history:
  pattern: ^(https://[a-z0-9]+\.(?:blob\.core\.(?:windows\.net|usgovcloudapi\.net|chinacloudapi\.cn)|z\d+\.blob\.storage\.azure\.net)/[a-z0-9][a-z0-9-]+[a-z0-9])((?:/+[\w=+@-][\w=+@.-]*)*)/*$
  form: https://ACCOUNT.blob.core.windows.net/CONTAINER/PREFIX
most_settings_bytes: 100000
settings:
  - cloud
  - cluster
  - namespace
  - dry-run
  - nodes
  - node-group-auto-discovery
  - hourly-price
  - currency
  - coexist-with-other-autoscaler
  - notification-webhook
  - notification-webhook-secret
  - kubeconfig-secret
  - azure-subscription
  - azure-resource-group
  - gcp-project
  - gcp-location
  - gcp-private-endpoint
  - expander
  - balance-similar-node-groups
  - balancing-ignore-label
  - balancing-label
  - memory-difference-ratio
  - max-allocatable-difference-ratio
  - max-free-difference-ratio
  - max-nodes-total
  - max-nodes-per-scaleup
  - max-planning-steps
  - cores-total
  - memory-total
  - gpu-total
  - check-quotas
  - enforce-node-group-min-size
  - scale-up-from-zero
  - enable-provisioning-requests
  - new-pod-scale-up-delay
  - expendable-pods-priority-cutoff
  - startup-taint
  - startup-taint-prefix
  - status-taint
  - choose-zones
  - pools
  - prepaid
  - scale-down-enabled
  - scale-down-utilization-threshold
  - scale-down-gpu-utilization-threshold
  - scale-down-unneeded-time
  - scale-down-unready-enabled
  - scale-down-unready-time
  - scale-down-delay-after-add
  - scale-down-delay-after-delete
  - scale-down-delay-after-failure
  - scale-down-delay-type-local
  - unremovable-node-recheck-timeout
  - ignore-daemonsets-utilization
  - ignore-mirror-pods-utilization
  - skip-nodes-with-system-pods
  - blocking-system-pod-distruption-timeout
  - skip-nodes-with-local-storage
  - skip-nodes-with-custom-controller-pods
  - min-replica-count
  - keep-jobs-after
  - max-scale-down-parallelism
  - max-drain-parallelism
  - max-graceful-termination-sec
  - max-pod-eviction-time
  - node-delete-delay-after-taint
  - surge-before-eviction
  - volume-detach-timeout
  - node-deletion-delay-timeout
  - daemonset-eviction-for-empty-nodes
  - daemonset-eviction-for-occupied-nodes
  - max-node-provision-time
  - max-node-startup-time
  - reap-confirm-time
  - max-reap-rounds
  - ok-total-unready-count
  - max-total-unready-percentage
  - repair-nodes
  - repair-after
  - max-unhealthy-percentage
  - initial-node-group-backoff-duration
  - max-node-group-backoff-duration
  - node-group-backoff-reset-timeout
  - headroom
  - extra-nodes-per-growth
  - schedules
  - schedule-lead-time
  - sleep-evicts-unmovable-pods
  - consolidate
  - consolidation-min-saving
  - consolidate-after
  - consolidate-empty-after
  - max-node-age
  - rotate-outdated-nodes
  - drain-on-interruption
  - maintenance-lead-time
  - disruption-budget
  - quiet-hours
  - history
  - prometheus-remote-write
  - prometheus-labels
  - prometheus-bearer-token
  - prometheus-username
  - prometheus-password
  - prometheus-credentials-secret
  - prometheus-sigv4-region
rbac:
  groups: |
    metadata:
      name: davit-common
      labels:
        app.kubernetes.io/name: davit
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    rules:
      - apiGroups:
          - ''
        resources:
          - nodes
        verbs:
          - get
          - list
          - patch
          - delete
      - apiGroups:
          - ''
        resources:
          - pods
          - namespaces
          - persistentvolumes
          - persistentvolumeclaims
        verbs:
          - list
      - apiGroups:
          - apps
        resources:
          - daemonsets
        verbs:
          - list
      - apiGroups:
          - policy
        resources:
          - poddisruptionbudgets
        verbs:
          - list
      - apiGroups:
          - storage.k8s.io
        resources:
          - storageclasses
          - csinodes
        verbs:
          - list
      - apiGroups:
          - scheduling.k8s.io
        resources:
          - priorityclasses
        verbs:
          - list
      - apiGroups:
          - node.k8s.io
        resources:
          - runtimeclasses
        verbs:
          - list
      - apiGroups:
          - ''
        resources:
          - podtemplates
        verbs:
          - list
      - apiGroups:
          - autoscaling.x-k8s.io
        resources:
          - provisioningrequests
          - capacitybuffers
        verbs:
          - list
      - apiGroups:
          - scheduling.volcano.sh
          - scheduling.x-k8s.io
        resources:
          - podgroups
        verbs:
          - list
      - apiGroups:
          - resource.k8s.io
        resources:
          - deviceclasses
          - resourceslices
          - resourceclaims
          - resourceclaimtemplates
        verbs:
          - list
      - apiGroups:
          - admissionregistration.k8s.io
        resources:
          - validatingwebhookconfigurations
          - mutatingwebhookconfigurations
        verbs:
          - list
      - apiGroups:
          - coordination.k8s.io
        resources:
          - leases
        resourceNames:
          - cluster-autoscaler
          - karpenter-leader-election
        verbs:
          - list
      - apiGroups:
          - ''
        resources:
          - configmaps
        resourceNames:
          - cluster-autoscaler-status
          - cluster-autoscaler-priority-expander
        verbs:
          - list
      - apiGroups:
          - events.k8s.io
        resources:
          - events
        verbs:
          - create
    ---
    metadata:
      name: davit-common
      labels:
        app.kubernetes.io/name: davit
    subjects:
      - name: davit:scaler
        apiGroup: rbac.authorization.k8s.io
        kind: Group
      - name: davit:reaper
        apiGroup: rbac.authorization.k8s.io
        kind: Group
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: davit-common
    ---
    metadata:
      name: davit-state
      namespace: NAMESPACE
      labels:
        app.kubernetes.io/name: davit
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    rules:
      - apiGroups:
          - ''
        resources:
          - configmaps
        verbs:
          - create
      - apiGroups:
          - ''
        resources:
          - configmaps
        resourceNames:
          - davit-memory
          - davit-status
        verbs:
          - get
          - patch
      - apiGroups:
          - ''
        resources:
          - configmaps
        resourceNames:
          - davit-controls
        verbs:
          - get
      - apiGroups:
          - coordination.k8s.io
        resources:
          - leases
        verbs:
          - create
      - apiGroups:
          - coordination.k8s.io
        resources:
          - leases
        resourceNames:
          - davit
        verbs:
          - get
          - patch
    ---
    metadata:
      name: davit-state
      namespace: NAMESPACE
      labels:
        app.kubernetes.io/name: davit
    subjects:
      - name: davit:scaler
        apiGroup: rbac.authorization.k8s.io
        kind: Group
      - name: davit:reaper
        apiGroup: rbac.authorization.k8s.io
        kind: Group
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: davit-state
    ---
    metadata:
      name: davit-evict
      labels:
        app.kubernetes.io/name: davit
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    rules:
      - apiGroups:
          - ''
        resources:
          - pods/eviction
        verbs:
          - create
      - apiGroups:
          - autoscaling.x-k8s.io
        resources:
          - provisioningrequests/status
        verbs:
          - patch
    ---
    metadata:
      name: davit-evict
      labels:
        app.kubernetes.io/name: davit
    subjects:
      - name: davit:scaler
        apiGroup: rbac.authorization.k8s.io
        kind: Group
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: davit-evict
    ---
    metadata:
      name: davit-watch
      labels:
        app.kubernetes.io/name: davit
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    rules:
      - apiGroups:
          - ''
        resources:
          - pods
        verbs:
          - list
          - watch
    ---
    metadata:
      name: davit-watch
      labels:
        app.kubernetes.io/name: davit
    subjects:
      - name: davit:watcher
        apiGroup: rbac.authorization.k8s.io
        kind: Group
      - name: davit:scaler
        apiGroup: rbac.authorization.k8s.io
        kind: Group
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: davit-watch
  users: |
    metadata:
      name: davit-common
      labels:
        app.kubernetes.io/name: davit
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    rules:
      - apiGroups:
          - ''
        resources:
          - nodes
        verbs:
          - get
          - list
          - patch
          - delete
      - apiGroups:
          - ''
        resources:
          - pods
          - namespaces
          - persistentvolumes
          - persistentvolumeclaims
        verbs:
          - list
      - apiGroups:
          - apps
        resources:
          - daemonsets
        verbs:
          - list
      - apiGroups:
          - policy
        resources:
          - poddisruptionbudgets
        verbs:
          - list
      - apiGroups:
          - storage.k8s.io
        resources:
          - storageclasses
          - csinodes
        verbs:
          - list
      - apiGroups:
          - scheduling.k8s.io
        resources:
          - priorityclasses
        verbs:
          - list
      - apiGroups:
          - node.k8s.io
        resources:
          - runtimeclasses
        verbs:
          - list
      - apiGroups:
          - ''
        resources:
          - podtemplates
        verbs:
          - list
      - apiGroups:
          - autoscaling.x-k8s.io
        resources:
          - provisioningrequests
          - capacitybuffers
        verbs:
          - list
      - apiGroups:
          - scheduling.volcano.sh
          - scheduling.x-k8s.io
        resources:
          - podgroups
        verbs:
          - list
      - apiGroups:
          - resource.k8s.io
        resources:
          - deviceclasses
          - resourceslices
          - resourceclaims
          - resourceclaimtemplates
        verbs:
          - list
      - apiGroups:
          - admissionregistration.k8s.io
        resources:
          - validatingwebhookconfigurations
          - mutatingwebhookconfigurations
        verbs:
          - list
      - apiGroups:
          - coordination.k8s.io
        resources:
          - leases
        resourceNames:
          - cluster-autoscaler
          - karpenter-leader-election
        verbs:
          - list
      - apiGroups:
          - ''
        resources:
          - configmaps
        resourceNames:
          - cluster-autoscaler-status
          - cluster-autoscaler-priority-expander
        verbs:
          - list
      - apiGroups:
          - events.k8s.io
        resources:
          - events
        verbs:
          - create
    ---
    metadata:
      name: davit-common
      labels:
        app.kubernetes.io/name: davit
    subjects:
      - name: SCALER_USER
        apiGroup: rbac.authorization.k8s.io
        kind: User
      - name: REAPER_USER
        apiGroup: rbac.authorization.k8s.io
        kind: User
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: davit-common
    ---
    metadata:
      name: davit-state
      namespace: NAMESPACE
      labels:
        app.kubernetes.io/name: davit
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    rules:
      - apiGroups:
          - ''
        resources:
          - configmaps
        verbs:
          - create
      - apiGroups:
          - ''
        resources:
          - configmaps
        resourceNames:
          - davit-memory
          - davit-status
        verbs:
          - get
          - patch
      - apiGroups:
          - ''
        resources:
          - configmaps
        resourceNames:
          - davit-controls
        verbs:
          - get
      - apiGroups:
          - coordination.k8s.io
        resources:
          - leases
        verbs:
          - create
      - apiGroups:
          - coordination.k8s.io
        resources:
          - leases
        resourceNames:
          - davit
        verbs:
          - get
          - patch
    ---
    metadata:
      name: davit-state
      namespace: NAMESPACE
      labels:
        app.kubernetes.io/name: davit
    subjects:
      - name: SCALER_USER
        apiGroup: rbac.authorization.k8s.io
        kind: User
      - name: REAPER_USER
        apiGroup: rbac.authorization.k8s.io
        kind: User
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: davit-state
    ---
    metadata:
      name: davit-evict
      labels:
        app.kubernetes.io/name: davit
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    rules:
      - apiGroups:
          - ''
        resources:
          - pods/eviction
        verbs:
          - create
      - apiGroups:
          - autoscaling.x-k8s.io
        resources:
          - provisioningrequests/status
        verbs:
          - patch
    ---
    metadata:
      name: davit-evict
      labels:
        app.kubernetes.io/name: davit
    subjects:
      - name: SCALER_USER
        apiGroup: rbac.authorization.k8s.io
        kind: User
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: davit-evict
    ---
    metadata:
      name: davit-watch
      labels:
        app.kubernetes.io/name: davit
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    rules:
      - apiGroups:
          - ''
        resources:
          - pods
        verbs:
          - list
          - watch
    ---
    metadata:
      name: davit-watch
      labels:
        app.kubernetes.io/name: davit
    subjects:
      - name: SCALER_USER
        apiGroup: rbac.authorization.k8s.io
        kind: User
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: davit-watch
  users_with_watcher: |
    metadata:
      name: davit-common
      labels:
        app.kubernetes.io/name: davit
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    rules:
      - apiGroups:
          - ''
        resources:
          - nodes
        verbs:
          - get
          - list
          - patch
          - delete
      - apiGroups:
          - ''
        resources:
          - pods
          - namespaces
          - persistentvolumes
          - persistentvolumeclaims
        verbs:
          - list
      - apiGroups:
          - apps
        resources:
          - daemonsets
        verbs:
          - list
      - apiGroups:
          - policy
        resources:
          - poddisruptionbudgets
        verbs:
          - list
      - apiGroups:
          - storage.k8s.io
        resources:
          - storageclasses
          - csinodes
        verbs:
          - list
      - apiGroups:
          - scheduling.k8s.io
        resources:
          - priorityclasses
        verbs:
          - list
      - apiGroups:
          - node.k8s.io
        resources:
          - runtimeclasses
        verbs:
          - list
      - apiGroups:
          - ''
        resources:
          - podtemplates
        verbs:
          - list
      - apiGroups:
          - autoscaling.x-k8s.io
        resources:
          - provisioningrequests
          - capacitybuffers
        verbs:
          - list
      - apiGroups:
          - scheduling.volcano.sh
          - scheduling.x-k8s.io
        resources:
          - podgroups
        verbs:
          - list
      - apiGroups:
          - resource.k8s.io
        resources:
          - deviceclasses
          - resourceslices
          - resourceclaims
          - resourceclaimtemplates
        verbs:
          - list
      - apiGroups:
          - admissionregistration.k8s.io
        resources:
          - validatingwebhookconfigurations
          - mutatingwebhookconfigurations
        verbs:
          - list
      - apiGroups:
          - coordination.k8s.io
        resources:
          - leases
        resourceNames:
          - cluster-autoscaler
          - karpenter-leader-election
        verbs:
          - list
      - apiGroups:
          - ''
        resources:
          - configmaps
        resourceNames:
          - cluster-autoscaler-status
          - cluster-autoscaler-priority-expander
        verbs:
          - list
      - apiGroups:
          - events.k8s.io
        resources:
          - events
        verbs:
          - create
    ---
    metadata:
      name: davit-common
      labels:
        app.kubernetes.io/name: davit
    subjects:
      - name: SCALER_USER
        apiGroup: rbac.authorization.k8s.io
        kind: User
      - name: REAPER_USER
        apiGroup: rbac.authorization.k8s.io
        kind: User
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: davit-common
    ---
    metadata:
      name: davit-state
      namespace: NAMESPACE
      labels:
        app.kubernetes.io/name: davit
    apiVersion: rbac.authorization.k8s.io/v1
    kind: Role
    rules:
      - apiGroups:
          - ''
        resources:
          - configmaps
        verbs:
          - create
      - apiGroups:
          - ''
        resources:
          - configmaps
        resourceNames:
          - davit-memory
          - davit-status
        verbs:
          - get
          - patch
      - apiGroups:
          - ''
        resources:
          - configmaps
        resourceNames:
          - davit-controls
        verbs:
          - get
      - apiGroups:
          - coordination.k8s.io
        resources:
          - leases
        verbs:
          - create
      - apiGroups:
          - coordination.k8s.io
        resources:
          - leases
        resourceNames:
          - davit
        verbs:
          - get
          - patch
    ---
    metadata:
      name: davit-state
      namespace: NAMESPACE
      labels:
        app.kubernetes.io/name: davit
    subjects:
      - name: SCALER_USER
        apiGroup: rbac.authorization.k8s.io
        kind: User
      - name: REAPER_USER
        apiGroup: rbac.authorization.k8s.io
        kind: User
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: Role
      name: davit-state
    ---
    metadata:
      name: davit-evict
      labels:
        app.kubernetes.io/name: davit
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    rules:
      - apiGroups:
          - ''
        resources:
          - pods/eviction
        verbs:
          - create
      - apiGroups:
          - autoscaling.x-k8s.io
        resources:
          - provisioningrequests/status
        verbs:
          - patch
    ---
    metadata:
      name: davit-evict
      labels:
        app.kubernetes.io/name: davit
    subjects:
      - name: SCALER_USER
        apiGroup: rbac.authorization.k8s.io
        kind: User
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: davit-evict
    ---
    metadata:
      name: davit-watch
      labels:
        app.kubernetes.io/name: davit
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    rules:
      - apiGroups:
          - ''
        resources:
          - pods
        verbs:
          - list
          - watch
    ---
    metadata:
      name: davit-watch
      labels:
        app.kubernetes.io/name: davit
    subjects:
      - name: WATCHER_USER
        apiGroup: rbac.authorization.k8s.io
        kind: User
      - name: SCALER_USER
        apiGroup: rbac.authorization.k8s.io
        kind: User
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: davit-watch
surge_rbac:
  groups: |
    ---
    metadata:
      name: davit-surge
      labels:
        app.kubernetes.io/name: davit
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    rules:
      - apiGroups:
          - ''
        resources:
          - pods
        verbs:
          - get
          - patch
      - apiGroups:
          - apps
        resources:
          - deployments
        verbs:
          - list
    ---
    metadata:
      name: davit-surge
      labels:
        app.kubernetes.io/name: davit
    subjects:
      - name: davit:scaler
        apiGroup: rbac.authorization.k8s.io
        kind: Group
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: davit-surge
  users: |
    ---
    metadata:
      name: davit-surge
      labels:
        app.kubernetes.io/name: davit
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    rules:
      - apiGroups:
          - ''
        resources:
          - pods
        verbs:
          - get
          - patch
      - apiGroups:
          - apps
        resources:
          - deployments
        verbs:
          - list
    ---
    metadata:
      name: davit-surge
      labels:
        app.kubernetes.io/name: davit
    subjects:
      - name: SCALER_USER
        apiGroup: rbac.authorization.k8s.io
        kind: User
    apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    roleRef:
      apiGroup: rbac.authorization.k8s.io
      kind: ClusterRole
      name: davit-surge
