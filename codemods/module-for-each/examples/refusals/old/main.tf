terraform {
  required_version = ">= 0.13"
}

module "old_a" {
  source = "../waits"

  name = "a"
}

module "old_b" {
  source = "../waits"

  name = "b"
}
