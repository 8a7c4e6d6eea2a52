resource "random_id" "read" { byte_length = 4 }

module "iam" {
  source = "./iam"
  roles  = ["ann", "bo"]
  arns   = [random_id.read.hex, "builtin"]
}
