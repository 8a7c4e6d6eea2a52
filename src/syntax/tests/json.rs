use super::*;

pub const SAMPLE: &str = r#"{
  "//": "a comment",
  "terraform": {"required_version": ">= 1.5", "backend": {"s3": {"key": "${x"}}},
  "provider": {"aws": [{}, {"alias": "west"}]},
  "variable": {"v": {"type": "map(object({a = string}))", "default": {"k": "${x}"}}},
  "locals": [{"a": "${var.v}"}, {"b": {"${local.a}": [1.5, null, true], "//": "kept"}}],
  "resource": [{"t": {
    "n": {
      "//": "another",
      "count": "\u00e9\ud83d\ude00${length(x[\"k\"])}",
      "depends_on": ["t.m"],
      "lifecycle": {"ignore_changes": "all", "precondition": [{"condition": "${x}"}]},
      "dynamic": {"d": {"for_each": "${x}", "content": {"k": "%{if x}y%{endif}"}}}
    }
  }}],
  "module": {"m": {"source": "./m", "providers": {"aws": "aws.west"}, "dynamic": 1}},
  "moved": {"from": "t.a", "to": "t.b[\"k\"]"},
  "check": {"c": {"data": {"t": {"n": {}}}, "assert": {"condition": true}}},
  "output": null
}"#;

#[test]
fn it_gives_the_tree_of_the_native_form() {
    let native = r#"
        terraform {
          required_version = ">= 1.5"
          backend "s3" { key = "$${x" }
        }
        provider "aws" {}
        provider "aws" { alias = "west" }
        variable "v" {
          type    = map(object({ a = string }))
          default = { k = "$${x}" }
        }
        locals { a = "${var.v}" }
        locals { b = { "${local.a}" = [1.5, null, true], "//" = "kept" } }
        resource "t" "n" {
          count      = "é😀${length(x["k"])}"
          depends_on = [t.m]
          lifecycle {
            ignore_changes = all
            precondition { condition = "${x}" }
          }
          dynamic "d" {
            for_each = "${x}"
            content { k = "%{if x}y%{endif}" }
          }
        }
        module "m" {
          source    = "./m"
          providers = { aws = aws.west }
          dynamic   = 1
        }
        moved {
          from = t.a
          to   = t.b["k"]
        }
        check "c" {
          data "t" "n" {}
          assert { condition = true }
        }
    "#;
    for form in FORMS {
        let body = parse_json_body(&form(SAMPLE)).unwrap();
        assert_eq!(shape(&body), shape(&parse_body(native).unwrap()));
    }
}

#[test]
fn spans_lead_to_the_text_past_any_escapes() {
    let body = parse_json_body(SAMPLE).unwrap();
    let resource = body.blocks_of("resource").next().unwrap();
    assert_eq!(&SAMPLE[resource.span.start as usize..=resource.open_brace as usize], r#""n": {"#);
    let count = resource.body.attribute("count").unwrap();
    assert!(SAMPLE[count.span.range()].starts_with(r#""count": "#));
    let mut references = Vec::new();
    count.value.free_references(&mut |expr, _, _| references.push(&SAMPLE[expr.span.range()]));
    assert_eq!(references, [r#"x[\"k\"]"#]);
}

#[test]
fn values_are_not_templates() {
    let body = parse_json_values(r#"{"resource": {"k": "${x}"}}"#).unwrap();
    assert_eq!(outline(&body.attribute("resource").unwrap().value), r#"{"k"="${x}"}"#);
}

#[test]
fn an_error_has_a_place_and_a_plain_cause() {
    for (marked, cause) in [
        ("{\n\"locals\": {},\n‸}", "invalid JSON: key must be a string"),
        (r#"{"resource": {"t": ‸1}}"#, "expected a JSON object"),
        (r#"{"locals": {"a": 1, ‸"a": 2}}"#, "this argument is already set in the block"),
        (r#"{"locals": {"a": "\n‸${x"}}"#, "this `${` is never closed; expected `}`"),
    ] {
        let expected = SyntaxError::new(marked.find('‸').unwrap() as u32, cause);
        assert_eq!(parse_json_body(&marked.replace('‸', "")).unwrap_err(), expected);
    }
    let deep = format!(r#"{{"a": {}{}}}"#, "[".repeat(1000), "]".repeat(1000));
    assert_eq!(parse_json_values(&deep).unwrap_err().cause, "nested more than 64 levels deep");
}
