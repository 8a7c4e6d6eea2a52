resource "google_service_account" "ci" {
  for_each   = toset(["planner", "applier"])
  account_id = each.key
}

resource "google_project" "app" {
  name       = "app"
  project_id = "app-4821"
}

resource "google_project_iam_member" "robots" {
  for_each = {
    for pair in setproduct(["roles/viewer", "roles/logging.logWriter"], values(google_service_account.ci)[*].unique_id) :
    "${pair[0]} ${pair[1]}" => { role = pair[0], account = pair[1] }
  }

  project = google_project.app.project_id
  role    = each.value.role
  member  = "serviceAccount:${each.value.account}"
}
