resource "null_resource" "new" {}

locals {
  id = null_resource.new.id
}

resource "random_integer" "imported" {
  min = 1
  max = 2
}

import {
  to = random_integer.imported
  id = "1,1,2"
}

resource "random_integer" "some" {
  count = 2
  min   = 1
  max   = 2
}

import {
  for_each = [0]
  to       = random_integer.some[each.value]
  id       = "1,1,2"
}

resource "random_integer" "keyed" {
  for_each = { a = 1 }
  min      = 1
  max      = 2
}

import {
  for_each = { a = local.id } # error
  to       = random_integer.keyed[each.key]
  id       = "1,1,2"
}

ephemeral "random_password" "a" {
  count  = length(local.id) # error
  length = 4
}

resource "terraform_data" "imported" { count = random_integer.imported.result }
resource "terraform_data" "imported_instance" { count = random_integer.some[0].result }
resource "terraform_data" "new_instance" { count = random_integer.some[1].result } # error
