terraform {
  required_version = "~> 1.10"
}

variable "emails" {
  description = "Comma-separated."
  type        = string
}

resource "google_project_iam_member" "reader" {
  count = length(compact(split(",", var.emails)))

  project = "shop"
  role    = "roles/viewer"
  member  = "serviceAccount:${split(",", var.emails)[count.index]}"
}
