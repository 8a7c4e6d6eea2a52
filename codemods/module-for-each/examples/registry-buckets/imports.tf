import {
  to = module.exports_bucket.aws_s3_bucket.this[0]
  id = "acme-exports"
}
