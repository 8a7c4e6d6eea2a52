variable "module_depends_on" {
  type    = any
  default = []
}

resource "terraform_data" "run" {
  depends_on = [var.module_depends_on]
}
