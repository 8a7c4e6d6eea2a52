variable "create_accounts" {
  type    = bool
  default = true
}

module "accounts" {
  source = "./accounts"
  count  = var.create_accounts ? 1 : 0
}

resource "google_project_iam_member" "logging" {
  for_each = try(module.accounts[0].members, {})

  role   = "roles/logging.logWriter"
  member = each.value
}
