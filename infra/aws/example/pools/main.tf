# Davit with a pool on an EKS cluster: the nodes' role, and a launch template for each architecture.
# Copy this file beside your package.json.

terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

variable "cluster" {
  description = "The name of an EKS cluster whose authentication mode is API or API_AND_CONFIG_MAP."
  type        = string
}

variable "subnets" {
  description = "Ids of the nodes' subnets, one for each zone."
  type        = list(string)
}

data "aws_partition" "current" {}

data "aws_eks_cluster" "this" {
  name = var.cluster
}

resource "aws_iam_role" "node" {
  name_prefix = "davit-node-"
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = "ec2.${data.aws_partition.current.dns_suffix}" }
    }]
  })
}

# Leave the last one out if the VPC CNI has a role of its own.
resource "aws_iam_role_policy_attachment" "node" {
  for_each   = toset(["AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryPullOnly", "AmazonEKS_CNI_Policy"])
  role       = aws_iam_role.node.name
  policy_arn = "arn:${data.aws_partition.current.partition}:iam::aws:policy/${each.key}"
}

resource "aws_iam_instance_profile" "node" {
  name_prefix = "davit-node-"
  role        = aws_iam_role.node.name
}

# Without this, a VM starts and never becomes a node.
resource "aws_eks_access_entry" "node" {
  cluster_name  = var.cluster
  principal_arn = aws_iam_role.node.arn
  type          = "EC2_LINUX"
}

# Each apply takes the newest image. With rotate-outdated-nodes, Davit then replaces the nodes.
data "aws_ssm_parameter" "image" {
  for_each = { amd64 = "x86_64", arm64 = "arm64" }
  name     = "/aws/service/eks/optimized-ami/${data.aws_eks_cluster.this.version}/amazon-linux-2023/${each.value}/standard/recommended/image_id"
}

locals {
  network = data.aws_eks_cluster.this.kubernetes_network_config[0]
  node_config = {
    apiVersion = "node.eks.aws/v1alpha1"
    kind       = "NodeConfig"
    spec = {
      cluster = {
        name                 = var.cluster
        apiServerEndpoint    = data.aws_eks_cluster.this.endpoint
        certificateAuthority = data.aws_eks_cluster.this.certificate_authority[0].data
        cidr                 = coalesce(local.network.service_ipv6_cidr, local.network.service_ipv4_cidr)
      }
      # No pod lands on the node until Davit has given it the pool's labels and taints, and removed this one.
      kubelet = { config = { registerWithTaints = [{ key = "davit/unregistered", effect = "NoExecute" }] } }
    }
  }
}

# No instance type, subnet or purchase option: Davit chooses those for each launch.
resource "aws_launch_template" "node" {
  for_each               = data.aws_ssm_parameter.image
  name_prefix            = "davit-${each.key}-"
  image_id               = nonsensitive(each.value.value)
  vpc_security_group_ids = [data.aws_eks_cluster.this.vpc_config[0].cluster_security_group_id]
  user_data              = base64encode(yamlencode(local.node_config))
  update_default_version = true

  iam_instance_profile {
    arn = aws_iam_instance_profile.node.arn
  }

  # IMDSv2 only. One hop keeps the node's role from pods that are not on its network.
  metadata_options {
    http_endpoint               = "enabled"
    http_tokens                 = "required"
    http_put_response_hop_limit = 1
  }

  block_device_mappings {
    device_name = "/dev/xvda"
    ebs {
      volume_type           = "gp3"
      volume_size           = 50
      encrypted             = true
      delete_on_termination = true
    }
  }

  depends_on = [aws_iam_role_policy_attachment.node, aws_eks_access_entry.node]
}

module "davit" {
  source = "./node_modules/davit/infra/aws"

  cluster    = var.cluster
  node_roles = [aws_iam_role.node.arn]
  settings   = { "drain-on-interruption" = true }

  pools = [{
    name               = "general"
    "launch-templates" = { for arch, template in aws_launch_template.node : arch => template.id }
    subnets            = var.subnets
    requirements = [
      { key = "karpenter.sh/capacity-type", operator = "In", values = ["spot", "on-demand"] },
      { key = "karpenter.k8s.aws/instance-category", operator = "In", values = ["c", "m", "r"] },
      { key = "karpenter.k8s.aws/instance-generation", operator = "Gte", values = ["6"] },
    ]
    limits = { cpu = 1000 }
  }]
}

# tofu output -raw rbac | kubectl apply -f -
output "rbac" {
  value = module.davit.rbac
}
