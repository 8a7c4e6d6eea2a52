module "dead_letters" {
  source = "./queue"
  name   = "dead-letters"
  key    = "none"
}

resource "terraform_data" "redrive" {
  input = module.dead_letters.id
}

module "jobs" {
  source = "./queue"
  name   = "jobs"
  key    = terraform_data.redrive.output
}

module "audit" {
  source = "./queue"
  name   = "audit"
  key    = "archive"
}
