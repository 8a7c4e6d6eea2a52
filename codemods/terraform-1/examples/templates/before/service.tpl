${name} ${jsonencode(port)} ${hosts}%{ if debug == "true" } --debug%{ endif }
