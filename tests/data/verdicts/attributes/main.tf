resource "null_resource" "new" { triggers = { n = 1, arn = "arn:${terraform_data.bare.id}" } }
resource "terraform_data" "bare" {}
resource "terraform_data" "text" { input = "arn:${null_resource.new.id}" }
resource "terraform_data" "object" { input = { a = 1 } }
resource "terraform_data" "list" { input = tolist(["a"]) }
resource "random_string" "new" { length = 4 }
resource "random_shuffle" "new" { input = ["a"] }
resource "time_static" "now" {}
resource "time_static" "then" { rfc3339 = "2020-02-03T04:05:06Z" }

data "external" "deferred" {
  program = ["true"]
  query   = { known = "a", id = null_resource.new.id }
}

resource "tls_cert_request" "written" {
  private_key_pem = null_resource.new.id
  subject { common_name = "a" }
}

resource "tls_cert_request" "absent" {
  private_key_pem = null_resource.new.id
}

resource "tls_cert_request" "dynamic" {
  private_key_pem = null_resource.new.id
  dns_names       = ["a"]
  dynamic "subject" {
    for_each = random_shuffle.new.result
    content { common_name = subject.value }
  }
}

resource "terraform_data" "converted" { count = null_resource.new.triggers.n == "1" ? 1 : length(null_resource.new.id) }
resource "terraform_data" "unset_null" { count = random_string.new.override_special == null ? 1 : 0 }
resource "terraform_data" "unset_default" { count = random_string.new.special ? 1 : length(null_resource.new.id) }
resource "terraform_data" "unset_unknown" { count = time_static.now.rfc3339 == "" ? 1 : 0 } # error
resource "terraform_data" "follows" { count = time_static.then.day }
resource "terraform_data" "does_not_follow" { count = time_static.now.day }                      # error
resource "terraform_data" "computed_list" { count = length(random_shuffle.new.result) }          # error
resource "terraform_data" "id_is_set" { count = null_resource.new.id != null ? 1 : 0 }           # error
resource "terraform_data" "own_id_is_set" { count = terraform_data.bare.id != null ? 1 : 0 }     # error in 1.5
resource "terraform_data" "prefix_lost" { count = null_resource.new.triggers.arn != "" ? 1 : 0 } # error
resource "terraform_data" "prefix_kept" { count = terraform_data.text.input != "" ? 1 : 0 }      # error in 1.5
resource "terraform_data" "output_keys" { for_each = toset(keys(terraform_data.object.output)) }
resource "terraform_data" "output_object" { for_each = terraform_data.object.output }  # error
resource "terraform_data" "output_list" { count = length(terraform_data.list.output) } # error
resource "terraform_data" "no_output" { count = terraform_data.bare.output == null ? 1 : 0 }
resource "terraform_data" "written_block" { count = length(tls_cert_request.written.subject[0].common_name) }
resource "terraform_data" "absent_block" { count = length(tls_cert_request.absent.subject) }
resource "terraform_data" "dynamic_block" { count = length(tls_cert_request.dynamic.subject) } # error
resource "terraform_data" "beside_dynamic" { count = length(tls_cert_request.dynamic.dns_names) }
resource "terraform_data" "read_configured" { count = length(data.external.deferred.query.known) }
resource "terraform_data" "read_unset" { count = data.external.deferred.working_dir == null ? 1 : 0 }
resource "terraform_data" "read_computed" { count = length(data.external.deferred.result) } # error
resource "terraform_data" "read_object" { count = data.external.deferred != null ? 1 : 0 }
