terraform {
  required_version = ">= 1.3"
}

variable "buckets" {
  type = map(object({ location = string, key_id = optional(string) }))
}

resource "google_kms_crypto_key_iam_member" "storage" {
  for_each = { for name, bucket in var.buckets : name => bucket if bucket.key_id != null }

  crypto_key_id = each.value.key_id
  role          = "roles/cloudkms.cryptoKeyEncrypterDecrypter"
  member        = "serviceAccount:storage@example.iam.gserviceaccount.com"
}
