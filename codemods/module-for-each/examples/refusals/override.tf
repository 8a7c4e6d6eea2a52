module "overridden_b" {
  name = "c"
}
