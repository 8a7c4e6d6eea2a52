module "legacy_a" {
  source = "./legacy"

  name = "a"
}

module "legacy_b" {
  source = "./legacy"

  name = "b"
}

module "logs_eu" {
  source    = "terraform-aws-modules/s3-bucket/aws"
  version   = "4.1.0"
  providers = { aws = aws.eu }

  bucket = "logs-eu"
}

module "logs_us" {
  source    = "terraform-aws-modules/s3-bucket/aws"
  version   = "4.1.0"
  providers = { aws = aws.us }

  bucket = "logs-us"
}

module "topic_alarms" {
  source = "github.com/terraform-aws-modules/terraform-aws-sns?ref=v5.0.0"
  name   = "alarms"
}

module "topic_events" {
  source = "github.com/terraform-aws-modules/terraform-aws-sns?ref=v6.0.0"
  name   = "events"
}
