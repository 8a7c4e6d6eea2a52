resource "local_file" "inventory" {
  filename = "${path.root}/.out/hosts.json"
  content  = jsonencode(["a", "b"])
}

module "hosts" {
  source     = "./hosts"
  inventory  = "${path.root}/.out/hosts.json"
  depends_on = [local_file.inventory]
}
