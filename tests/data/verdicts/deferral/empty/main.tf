variable "unused" { default = null }

resource "null_resource" "a" { count = 0 }
