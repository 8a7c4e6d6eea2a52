resource "random_id" "read" { byte_length = 4 }

module "iam" {
  source = "./iam"
  users  = ["ann", "bo"]
  arns   = [random_id.read.hex, "builtin"]
}

module "old" {
  source = "./iam"
  users  = ["cy"]
  arns   = ["z", "builtin"]
}

output "o" { value = module.iam.names }
