variable "tables" {
  type = any
}

variable "peers" {
  type = any
}

resource "terraform_data" "table" {
  for_each = { for name, table in var.tables : name => table if can(table.routes.default) }
  input    = each.value
}

resource "terraform_data" "route" {
  for_each = merge([for table in var.tables : try(table.routes, {})]...)
  input    = each.value
}

resource "terraform_data" "peer" {
  count = length(try(tolist(var.peers), [var.peers]))
  input = count.index
}
