data "local_file" "template" {
  filename = "${path.module}/main.tf"
}
