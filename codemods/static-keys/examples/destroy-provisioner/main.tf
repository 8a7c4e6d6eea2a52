resource "random_id" "node" {
  byte_length = 4
}

resource "null_resource" "registration" {
  for_each = toset([random_id.node.hex])

  provisioner "local-exec" {
    when    = destroy
    command = "echo leave ${each.key}"
  }
}
