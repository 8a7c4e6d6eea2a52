locals {
  on = ["parent"]
}
