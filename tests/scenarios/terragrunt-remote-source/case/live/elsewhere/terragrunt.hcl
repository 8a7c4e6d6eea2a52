include "root" {
  path           = find_in_parent_folders("root.hcl")
  merge_strategy = "shallow"
}

download_dir = "${get_repo_root()}/downloads"
