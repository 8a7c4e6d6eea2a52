include "root" {
  path           = find_in_parent_folders("root.hcl")
  merge_strategy = "no_merge"
}

terraform {
  source = "git::file://REMOTE//app?ref=v1&depth=1"
}
