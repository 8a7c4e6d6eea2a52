variable "passphrase" {
  default = "sixteen-characters-or-more"
}

terraform {
  backend "local" {}

  encryption {
    key_provider "pbkdf2" "key" {
      passphrase = var.passphrase
    }
    method "aes_gcm" "all" {
      keys = key_provider.pbkdf2.key
    }
    state {
      method = method.aes_gcm.all
    }
  }
}

resource "terraform_data" "a" {}

resource "terraform_data" "att" {
  for_each = toset([terraform_data.a.id])
  input    = each.key
}
