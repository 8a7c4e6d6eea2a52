module "sa" {
  for_each = toset(["ci", "cd"])
  source   = "./sa"
}
resource "null_resource" "m" {
  for_each = toset(flatten([[for s in module.sa : "serviceAccount:${s.email}"], "user:a@example.test"]))
  triggers = { member = each.key }
}
resource "null_resource" "f" {
  for_each = toset(formatlist("sa:%s", values(module.sa)[*].email))
  triggers = { member = each.key }
}
