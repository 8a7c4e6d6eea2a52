# Terraform rejects each of these, for a reason that is not tffix's to report.

resource "null_resource" "new" {}

locals {
  id = null_resource.new.id
}

resource "terraform_data" "sensitive" { for_each = toset([sensitive(local.id)]) }
resource "terraform_data" "tuple" { for_each = [local.id] }
resource "terraform_data" "list" { for_each = split(",", local.id) } # error in 1.5
resource "terraform_data" "bool" { count = local.id == "a" }
resource "terraform_data" "undeclared" { count = local.missing }

resource "aws_acm_certificate" "nested" {
  domain_name               = "a.example"
  subject_alternative_names = [[]]
  validation_method         = "DNS"
}

resource "terraform_data" "nested" { count = length(aws_acm_certificate.nested.domain_validation_options) }
