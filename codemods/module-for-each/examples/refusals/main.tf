resource "terraform_data" "first" {}

module "old" {
  source = "./old"
}

module "waits_a" {
  source = "./waits"

  name = "a"
}

module "waits_b" {
  source = "./waits"

  name = "b"

  depends_on = [terraform_data.first]
}

module "counted_a" {
  source = "./counted"

  name = "a"

  count = 1
}

module "counted_b" {
  source = "./counted"

  name = "b"
}

module "overridden_a" {
  source = "./overridden"

  name = "a"
}

module "overridden_b" {
  source = "./overridden"

  name = "b"
}
