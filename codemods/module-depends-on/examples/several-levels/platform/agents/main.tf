data "local_file" "agents" {
  filename = "${path.module}/agents.json"
}

# Only a value of the map, so it can wait.
data "local_file" "index" {
  filename = "${path.module}/index.txt"
}

locals {
  agents = { for name in jsondecode(data.local_file.agents.content) : name => data.local_file.index.content }
}

resource "terraform_data" "agent" {
  for_each = local.agents
  input    = "${var.pool}/${each.key}: ${each.value}"
}
