################################################################################
# Access logs
################################################################################

#trivy:ignore:AVD-AWS-0089
module "logs_bucket" {
  source  = "terraform-aws-modules/s3-bucket/aws"
  version = "~> 4.1"

  bucket        = "acme-logs"
  force_destroy = false

  # Required by the security baseline.
  attach_deny_insecure_transport_policy = true
  versioning = {
    enabled = true
  }

  lifecycle_rule = [{
    enabled    = true
    expiration = { days = 90 }
  }]
}

################################################################################
# Database backups
################################################################################

#trivy:ignore:AVD-AWS-0089
module "backups_bucket" {
  source  = "terraform-aws-modules/s3-bucket/aws"
  version = "~> 4.1"

  bucket        = "acme-backups"
  force_destroy = false

  # Required by the security baseline.
  attach_deny_insecure_transport_policy = true
  versioning = {
    enabled = true
  }

  lifecycle_rule = [{
    enabled    = true
    expiration = { days = 35 }
  }]
}

################################################################################
# Customer exports
################################################################################

#trivy:ignore:AVD-AWS-0089
module "exports_bucket" {
  source  = "terraform-aws-modules/s3-bucket/aws"
  version = "~> 4.1"

  bucket        = "acme-exports"
  force_destroy = false

  # Required by the security baseline.
  attach_deny_insecure_transport_policy = true
  versioning = {
    enabled = true
  }

  lifecycle_rule = [{
    enabled    = true
    expiration = { days = 7 }
  }]
}
