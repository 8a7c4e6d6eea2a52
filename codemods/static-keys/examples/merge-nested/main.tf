resource "random_id" "t" {
  count       = 2
  byte_length = 4
}
variable "cidrs" { default = ["10.0.0.0/8", "172.16.0.0/12"] }
resource "null_resource" "r" {
  for_each = merge([for t in random_id.t[*].hex : { for c in var.cidrs : "${t}_${c}" => { table = t, cidr = c } }]...)
  triggers = each.value
}
