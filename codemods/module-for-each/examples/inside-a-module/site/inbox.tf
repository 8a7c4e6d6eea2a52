module "inbox" {
  source = "../queue"

  name      = "${var.region}-in"
  retention = 7 # The provider's limit.
  tags      = { region = var.region }
}
