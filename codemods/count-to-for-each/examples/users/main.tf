variable "user_names" {
  type    = list(string)
  default = ["zoe", "adam", "mia"]
}

resource "terraform_data" "user" {
  count = length(var.user_names) # one each

  input = var.user_names[count.index]
}

# Nothing but the index tells these apart.
resource "random_id" "token" {
  count = length(terraform_data.user)

  byte_length = 4
}

resource "terraform_data" "login" {
  count = length(var.user_names)

  input = {
    name  = element(var.user_names, count.index)
    uid   = 1000 + count.index
    user  = element(terraform_data.user.*.id, count.index)
    token = random_id.token[count.index].hex
  }

  lifecycle {
    replace_triggered_by = [terraform_data.user[count.index]]
  }
}

resource "terraform_data" "owner" {
  input      = terraform_data.user[0].id
  depends_on = [terraform_data.login[0]]
}

output "ids" {
  value = terraform_data.user[*].id
}

output "by_name" {
  value = { for user in terraform_data.user : user.input => user.id }
}

output "logins" {
  value = terraform_data.login
}

output "last" {
  value = terraform_data.user.*.id[length(terraform_data.user) - 1]
}
