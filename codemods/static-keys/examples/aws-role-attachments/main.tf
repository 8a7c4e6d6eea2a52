resource "aws_iam_role" "app" {
  name               = "app"
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [] })
}

resource "aws_iam_policy" "logs" {
  name   = "app-logs"
  policy = jsonencode({ Version = "2012-10-17", Statement = [] })
}

resource "aws_iam_role_policy_attachment" "app" {
  for_each = toset([
    aws_iam_policy.logs.arn,
    "arn:aws:iam::aws:policy/ReadOnlyAccess", # for the support console
  ])

  role       = aws_iam_role.app.name
  policy_arn = each.key
}
