terraform {
  required_version = ">= 1.9"
}

variable "policy_arns" {
  description = "Policies to attach to the role."
  type        = list(string)
}

resource "aws_iam_role" "this" {
  name_prefix        = "deployer"
  assume_role_policy = jsonencode({ Statement = [] })
}

resource "aws_iam_role_policy_attachment" "this" {
  count = length(var.policy_arns)

  role       = aws_iam_role.this.name
  policy_arn = var.policy_arns[count.index]
}

output "arn" {
  value = aws_iam_role.this.arn
}
