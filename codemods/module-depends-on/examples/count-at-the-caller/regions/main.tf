data "external" "partition" {
  program = ["echo", "{\"name\": \"eu\"}"]
}

data "external" "regions" {
  program = ["echo", jsonencode({ names = "${data.external.partition.result.name}-1,${data.external.partition.result.name}-2" })]
}

output "names" {
  value = toset(split(",", data.external.regions.result.names))
}
