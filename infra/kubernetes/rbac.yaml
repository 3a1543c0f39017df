# What each function may do in the cluster, bound to the groups davit:scaler, davit:reaper and davit:watcher.
# A deployment may replace those subjects with its own identities. With another `namespace` setting, the Role
# and RoleBinding called davit-state move there.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: davit-common, labels: { app.kubernetes.io/name: davit } }
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, patch, delete]
  - apiGroups: [""]
    resources: [pods, namespaces, persistentvolumes, persistentvolumeclaims]
    verbs: [list]
  - apiGroups: [apps]
    resources: [daemonsets]
    verbs: [list]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes]
    verbs: [list]
  - apiGroups: [scheduling.k8s.io]
    resources: [priorityclasses]
    verbs: [list]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [list]
  # Gangs and buffers. Davit works without these, and whether or not the cluster has their CRDs.
  - apiGroups: [""]
    resources: [podtemplates]
    verbs: [list]
  - apiGroups: [autoscaling.x-k8s.io]
    resources: [provisioningrequests, capacitybuffers]
    verbs: [list]
  - apiGroups: [scheduling.volcano.sh, scheduling.x-k8s.io]
    resources: [podgroups]
    verbs: [list]
  # Dynamic resource allocation. Without these, a pod with a device claim buys no node and keeps its own.
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, resourceslices, resourceclaims, resourceclaimtemplates]
    verbs: [list]
  # Webhooks that would lock a cluster without nodes out.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    verbs: [list]
  # Signs of another autoscaler, in whichever namespace it runs, and the priority expander's list.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [cluster-autoscaler, karpenter-leader-election]
    verbs: [list]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [cluster-autoscaler-status, cluster-autoscaler-priority-expander]
    verbs: [list]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: davit-common, labels: { app.kubernetes.io/name: davit } }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: davit-common }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "davit:scaler" }
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "davit:reaper" }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: { name: davit-state, namespace: kube-system, labels: { app.kubernetes.io/name: davit } }
rules:
  # RBAC cannot limit `create` by name.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [create]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [davit-memory, davit-status]
    verbs: [get, patch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [davit-controls]
    verbs: [get]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [davit]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: { name: davit-state, namespace: kube-system, labels: { app.kubernetes.io/name: davit } }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: davit-state }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "davit:scaler" }
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "davit:reaper" }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: davit-evict, labels: { app.kubernetes.io/name: davit } }
rules:
  - apiGroups: [""]
    resources: [pods/eviction]
    verbs: [create]
  # Only for the setting enable-provisioning-requests.
  - apiGroups: [autoscaling.x-k8s.io]
    resources: [provisioningrequests/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: davit-evict, labels: { app.kubernetes.io/name: davit } }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: davit-evict }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "davit:scaler" }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: { name: davit-watch, labels: { app.kubernetes.io/name: davit } }
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: davit-watch, labels: { app.kubernetes.io/name: davit } }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: davit-watch }
subjects:
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "davit:watcher" }
  # A warm scaler catches up on what has changed, instead of listing all pods again.
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: "davit:scaler" }
