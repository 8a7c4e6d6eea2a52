variable "secret" {
  type      = string
  default   = "hunter2"
  sensitive = true
}

resource "terraform_data" "key" {}

# Orders are kept for the auditors.
module "queue_orders" {
  source = "./queue"

  name      = "orders"
  retention = 14 # days
  key       = terraform_data.key.id
}

# Drained every night.
module "queue_billing" {
  source = "./queue"

  name = "billing"
  # Finance pays for this one.
  tags = { team = "finance" }
  key  = var.secret
}

module "queue_mail" { # best effort
  source = "./queue"

  name      = "mail"
  retention = null
  key       = <<-EOT
    plain
  EOT
  # tags = {}
}

resource "terraform_data" "worker" {
  input      = "${module.queue_orders.id},${module.queue_mail.id}"
  depends_on = [module.queue_billing]
}

moved {
  from = module.orders
  to   = module.queue_orders
}

moved {
  from = terraform_data.mail
  to   = module.queue_mail.terraform_data.queue
}

output "billing" {
  value = module.queue_billing
}

output "ids" {
  value = [for queue in [module.queue_orders, module.queue_mail] : queue.id]
}
