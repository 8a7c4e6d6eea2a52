# A header.

variable "zones" { default = ["a", "b"] } // On one line.

/* A block
   comment. */
resource "aws_instance" "web" {
  count = length(var.zones) > 0 ? 1 : 0 # Why.
  ami   = data.aws_ami.base.*.id[0]     # Which.

  tags = {
    Name      = "web-${count.index}"
    "a:b"     = -1.5
    (var.key) = { for k, v in var.tags : k => upper(v) if v != null }
  }

  groups = [
    aws_security_group.a.id, # First.
    # Second.
    aws_security_group.b.0.id
  ]

  user_data = <<-EOT
    %{for zone in var.zones~}
    echo ${join(",", [zone])} # Not a comment.
    %{endfor}
  EOT

  lifecycle {
    ignore_changes = []
  }
}
locals {
  empty = {}
  calls = concat([1, /* Inline. */ 2], [{
    deep = provider::aws::arn_parse(var.arn).region,
  }]...)
}

moved {}
