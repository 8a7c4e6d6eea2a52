variable "module_depends_on" {
  type    = list(any)
  default = []
}

resource "terraform_data" "gate" {
  count = length(var.module_depends_on) > 0 ? 1 : 0
}

data "local_file" "jobs" {
  filename = "${path.module}/jobs.json"
}

resource "terraform_data" "job" {
  for_each = toset(jsondecode(data.local_file.jobs.content))

  depends_on = [terraform_data.gate]
}

resource "terraform_data" "forgotten" {}
