run "builds" {
  assert {
    condition     = null_resource.build.triggers.version == "1"
    error_message = "The version is wrong."
  }
}
