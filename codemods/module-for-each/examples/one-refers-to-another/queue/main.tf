variable "name" {
  type = string
}

variable "retention" {
  type    = number
  default = 4
}

variable "tags" {
  type     = map(string)
  default  = { team = "platform" }
  nullable = false
}

variable "key" {
  type    = string
  default = null
}

resource "terraform_data" "queue" {
  input = { name = var.name, retention = var.retention, tags = var.tags, key = var.key }
}

output "id" {
  value = terraform_data.queue.id
}
