resource "null_resource" "new" {}

locals {
  id = null_resource.new.id
}

resource "terraform_data" "number" { count = sensitive(1) }
resource "terraform_data" "values" { for_each = { a = sensitive(local.id) } }
resource "terraform_data" "cured" { for_each = toset([nonsensitive(sensitive("a"))]) }
resource "terraform_data" "still_unknown" { for_each = toset([nonsensitive(sensitive(local.id))]) } # error
resource "terraform_data" "unknown_number" { count = length(sensitive(local.id)) }                  # error
