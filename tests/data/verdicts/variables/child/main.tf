variable "list" { type = list(string) }
variable "set" { type = set(string) }
variable "single" { type = set(string) }
variable "from_set" { type = list(string) }
variable "objects" { type = set(object({ k = string, id = string })) }
variable "map" { type = map(string) }
variable "narrow" { type = object({ k = string }) }
variable "wrapped" { type = object({ id = string }) }
variable "prefixed" { type = string }
variable "filled" { type = object({ id = optional(string, "d"), n = optional(number, 1) }) }
variable "required" { nullable = false }

variable "replaced" {
  default  = 0
  nullable = false
}

resource "terraform_data" "list" { count = length(var.list) }
resource "terraform_data" "set_length" { count = length(var.set) } # error
resource "terraform_data" "set_iterated" { count = length([for it in var.set : it]) }
resource "terraform_data" "single_length" { count = length(var.single) }
resource "terraform_data" "single_keys" { for_each = var.single }                 # error
resource "terraform_data" "from_set" { count = length(var.from_set) > 0 ? 1 : 0 } # error
resource "terraform_data" "objects" { for_each = { for it in var.objects : it.k => it } }
resource "terraform_data" "map" { for_each = var.map }
resource "terraform_data" "narrow" { for_each = try(var.narrow, {}) }
resource "terraform_data" "wrapped" { count = var.wrapped != null ? 1 : 0 }
resource "terraform_data" "prefixed" { count = var.prefixed != "" ? 1 : 0 } # error in 1.5
resource "terraform_data" "filled" { count = var.filled.n }
resource "terraform_data" "optional_is_set" { count = var.filled.id != null ? 1 : 0 } # error in 1.5
resource "terraform_data" "required" { count = var.required != null ? 1 : 0 }         # error
resource "terraform_data" "replaced" { count = var.replaced == null ? length(var.set) : 0 }
