terraform {
  required_version = "~> 1.10"
}

variable "names" {
  description = "Comma-separated."
  type        = string
}

resource "google_service_account_iam_member" "user" {
  count = length(compact(split(",", var.names)))

  service_account_id = split(",", var.names)[count.index]
  role               = "roles/iam.serviceAccountUser"
  member             = "group:operators@example.com"
}
