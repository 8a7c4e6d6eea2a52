output "vpc_id" {
  value = aws_vpc.this.id
}

output "zones" {
  value = data.aws_availability_zones.available.names
}
