codemod "terraform-1" {
  summary = "Replace template_file with templatefile, and null_resource with terraform_data"
  opt_in  = true
  safe    = true

  # The data source made a string of each variable, which a template can tell.
  data_to_local {
    data      = "template_file"
    attribute = "rendered"
    versions  = { terraform = ">= 0.12" }

    rewrite {
      from = { template = file(_path), vars = _vars }
      to   = templatefile(_path, { for name, value in _vars : name => tostring(value) })
    }

    rewrite {
      from = { template = file(_path) }
      to   = templatefile(_path, {})
    }
  }

  report {
    data    = "template_file"
    message = "Its provider is archived. Put the template in a file and call `templatefile`, or write it as a string in a local."
  }

  # The move makes an object of strings of the old map. Any other type would replace the resource.
  change_type {
    resource = "null_resource"
    to       = "terraform_data"
    moved    = true
    versions = { terraform = ">= 1.9", opentofu = ">= 1.10" }

    rename_argument {
      from  = "triggers"
      to    = "triggers_replace"
      value = { for name, value in _value : name => tostring(value) }
      read  = tomap(_value)
    }
  }
}
