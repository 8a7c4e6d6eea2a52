resource "google_service_account" "job" {
  for_each   = toset(["import", "export"])
  account_id = each.key
}

module "readers" {
  source = "./readers"
  names  = join(",", [for account in google_service_account.job : account.name])
}
