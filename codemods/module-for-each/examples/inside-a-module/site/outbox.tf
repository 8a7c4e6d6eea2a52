module "outbox" {
  source = "../queue"

  name      = "${var.region}-out"
  retention = 7
  tags      = { region = var.region }
}
