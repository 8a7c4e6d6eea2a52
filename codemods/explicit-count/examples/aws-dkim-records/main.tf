resource "aws_ses_domain_dkim" "mail" {
  domain = "example.com"
}

resource "aws_route53_record" "dkim" {
  count = length(aws_ses_domain_dkim.mail.dkim_tokens)

  zone_id = "Z0"
  name    = "${aws_ses_domain_dkim.mail.dkim_tokens[count.index]}._domainkey"
  type    = "CNAME"
  records = ["${aws_ses_domain_dkim.mail.dkim_tokens[count.index]}.dkim.amazonses.com"]
}
