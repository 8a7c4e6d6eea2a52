data "local_file" "a" {
  filename = "main.tf"
  lifecycle {
    postcondition {
      condition     = self.content != ""
      error_message = "Empty."
    }
  }
}
resource "terraform_data" "reads" { count = length(data.local_file.a.content) > 0 ? 1 : 0 } # error
