# The history's bucket, and the rights on it. history.ts does the same for the Serverless stack.

locals {
  own_buckets = var.history_days == null ? 0 : 1
  # A bucket's name is global, in lower case, and at most 63 long.
  own_bucket = join("-", [
    substr(lower(local.name), 0, 20), substr(sha256(local.name), 0, 8), data.aws_caller_identity.current.account_id, data.aws_region.current.region,
  ])

  named_history = trimspace(lookup(local.given, "history", ""))
  history       = var.history_days == null ? local.named_history : "s3://${aws_s3_bucket.history[0].bucket}"
  named_buckets = [for parts in regexall("(?i)${local.fixed.history.pattern}", local.named_history) :
    { name = lower(parts[0]), prefix = trimprefix(replace("${parts[1]}/", "/[/]+/", "/"), "/") }
  ]

  history_statements = flatten([for bucket in var.history_days == null ? local.named_buckets : [{ name = local.own_bucket, prefix = "" }] : [
    merge(local.stack.history.list, { Resource = format(local.stack.history.list.Resource, bucket.name) }),
    merge(local.stack.history.objects, { Resource = format(local.stack.history.objects.Resource, bucket.name, bucket.prefix) }),
    [for key in compact([var.kms_key]) : merge(local.stack.history.key, { Resource = key })],
  ]])
}

resource "aws_s3_bucket" "history" {
  count         = local.own_buckets
  region        = var.region
  bucket        = local.own_bucket
  force_destroy = true
  tags          = var.tags
}

resource "aws_s3_bucket_public_access_block" "history" {
  count                   = local.own_buckets
  region                  = var.region
  bucket                  = aws_s3_bucket.history[0].id
  block_public_acls       = true
  block_public_policy     = true
  ignore_public_acls      = true
  restrict_public_buckets = true
}

resource "aws_s3_bucket_policy" "history" {
  count  = local.own_buckets
  region = var.region
  bucket = aws_s3_bucket_public_access_block.history[0].bucket
  policy = replace(jsonencode(local.stack.history.policy), "%s", local.own_bucket)
}

resource "aws_s3_bucket_server_side_encryption_configuration" "history" {
  count  = local.own_buckets
  region = var.region
  bucket = aws_s3_bucket.history[0].id

  rule {
    bucket_key_enabled = var.kms_key != null
    apply_server_side_encryption_by_default {
      sse_algorithm     = var.kms_key == null ? "AES256" : "aws:kms"
      kms_master_key_id = var.kms_key
    }
  }
}

resource "aws_s3_bucket_lifecycle_configuration" "history" {
  count  = local.own_buckets
  region = var.region
  bucket = aws_s3_bucket.history[0].id

  rule {
    id     = "expiry"
    status = "Enabled"
    filter {}
    expiration {
      days = var.history_days
    }
  }
}
