variable "region" {}

resource "aws_iam_role" "batch" {
  name = "batch-${var.region.name}"

  assume_role_policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "batch.amazonaws.com" } }]
  })
}

resource "aws_batch_compute_environment" "this" {
  compute_environment_name = "jobs"
  service_role             = aws_iam_role.batch.arn
  type                     = "UNMANAGED"
}

resource "aws_batch_job_queue" "this" {
  name                 = aws_batch_compute_environment.this.compute_environment_name
  priority             = 1
  state                = "ENABLED"
  compute_environments = [aws_batch_compute_environment.this.arn]
}

output "environment" {
  value = aws_batch_compute_environment.this
}

output "queue" {
  value = aws_batch_job_queue.this.id
}
