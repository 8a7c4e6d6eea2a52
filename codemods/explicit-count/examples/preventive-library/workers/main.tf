variable "worker_groups" {
  type = list(map(string))
}

resource "null_resource" "group" {
  count    = length(var.worker_groups)
  triggers = var.worker_groups[count.index]
}
