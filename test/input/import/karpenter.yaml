apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: general
spec:
  weight: 10
  limits:
    cpu: 1000
    memory: 4000Gi
  disruption:
    consolidationPolicy: WhenEmptyOrUnderutilized
    consolidateAfter: 15m
    budgets:
      - nodes: 20%
      - nodes: "5"
      - nodes: "0"
        schedule: 0 9 * * mon-fri
        duration: 8h
  template:
    metadata:
      labels:
        team: shop
      annotations:
        example.com/token: hunter2
    spec:
      nodeClassRef:
        group: karpenter.k8s.aws
        kind: EC2NodeClass
        name: default
      expireAfter: 336h
      terminationGracePeriod: 48h
      taints:
        - key: example.com/team
          value: shop
          effect: NoSchedule
      startupTaints:
        - key: node.cilium.io/agent-not-ready
          effect: NoExecute
      requirements:
        - key: karpenter.sh/capacity-type
          operator: In
          values: [spot, on-demand]
        - key: karpenter.k8s.aws/instance-category
          operator: In
          values: [c, m, r]
          minValues: 2
        - key: karpenter.k8s.aws/instance-generation
          operator: Gt
          values: ["5"]
---
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: default
spec:
  role: KarpenterNodeRole-prod
  amiSelectorTerms:
    - alias: al2023@latest
  subnetSelectorTerms:
    - tags:
        karpenter.sh/discovery: prod
  securityGroupSelectorTerms:
    - tags:
        karpenter.sh/discovery: prod
  kubelet:
    maxPods: 110
    kubeReserved:
      cpu: 200m
  userData: |
    #!/bin/bash
    echo hunter2 > /etc/token
status:
  subnets:
    - id: subnet-0b2
      zone: eu-west-1b
    - id: subnet-0a1
      zone: eu-west-1a
