locals {
  enabled = true
  ports   = [443, 80]
  queues = [
    { queue_name = "orders", retention = 14 },
    { queue_name = "mail", retention = 1, key = "shared" },
  ]
}

data "local_file" "note" {
  count    = length(split(",", "b.txt,a.txt"))
  filename = "${path.module}/${split(",", "b.txt,a.txt")[count.index]}"
}

module "queue" {
  source = "./queue"
  count  = local.enabled ? length(local.queues) : 0

  name      = local.queues[count.index].queue_name
  retention = local.queues[count.index].retention
  key       = lookup(local.queues[count.index], "key", null)
}

resource "terraform_data" "rule" {
  count = !local.enabled ? 0 : length(local.ports)
  input = local.ports[count.index]
}

output "notes" {
  value = data.local_file.note[*].filename
}

output "queues" {
  value = module.queue[*].id
}

output "first_port" {
  value = try(terraform_data.rule[0].output, null)
}
