resource "google_service_account" "this" {
  for_each   = toset(["api", "worker"])
  account_id = each.key
}

output "members" {
  value = { for name, account in google_service_account.this : name => "serviceAccount:${account.unique_id}" }
}
