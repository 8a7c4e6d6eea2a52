resource "aws_security_group" "bastion" {}

module "firewall" {
  source = "./firewall"
  groups = {
    web   = { rules = { ssh = { port = 22, source = aws_security_group.bastion.id } } }
    batch = {}
  }
}
