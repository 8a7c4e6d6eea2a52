variable "region" {}

resource "aws_iam_role" "batch" {
  name = "batch-${var.region.region}"

  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "batch.amazonaws.com" } }]
  })
}

resource "aws_batch_compute_environment" "this" {
  name         = "jobs"
  service_role = aws_iam_role.batch.arn
  type         = "UNMANAGED"
}

resource "aws_batch_job_queue" "this" {
  name     = aws_batch_compute_environment.this.name
  priority = 1
  state    = "ENABLED"

  compute_environment_order {
    compute_environment = aws_batch_compute_environment.this.arn
    order               = 0
  }
}

output "environment" {
  value = aws_batch_compute_environment.this
}

output "queue" {
  value = aws_batch_job_queue.this.arn
}
