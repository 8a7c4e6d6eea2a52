data "local_file" "steps" {
  filename = "${path.module}/steps.json"
}

resource "terraform_data" "step" {
  count = length(jsondecode(data.local_file.steps.content))
}
