run "builds" {
  assert {
    condition     = terraform_data.build.triggers_replace.version == "1"
    error_message = "The version is wrong."
  }
}
