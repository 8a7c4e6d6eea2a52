output "logs_arn" {
  value = module.logs_bucket.s3_bucket_arn
}
