from_tfvars = true
overridden  = true
