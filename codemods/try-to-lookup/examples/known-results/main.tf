resource "aws_sqs_queue" "jobs" {}

locals {
  settings = { names = ["a", "b"], queue = aws_sqs_queue.jobs.url }
}

# The part that try returns is wholly known.
resource "aws_ssm_parameter" "name" {
  for_each = toset(try(local.settings.names, []))
  value    = try(local.settings.queue, "")
}

# So is the fallback.
resource "aws_ssm_parameter" "extra" {
  for_each = try(local.settings.extra, {})
}
