variable "run_steps" {
  type    = bool
  default = false
}

data "local_file" "steps" {
  filename = "${path.module}/steps.json"
}

resource "terraform_data" "step" {
  count = var.run_steps ? length(jsondecode(data.local_file.steps.content)) : 0
}
