resource "aws_efs_file_system" "this" {
  encrypted = true
}

resource "aws_efs_mount_target" "this" {
  for_each = toset(var.subnet_ids)

  file_system_id = aws_efs_file_system.this.id
  subnet_id      = each.key
}

output "addresses" {
  value = { for subnet, target in aws_efs_mount_target.this : subnet => target.ip_address }
}
