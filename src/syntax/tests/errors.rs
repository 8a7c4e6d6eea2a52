use super::*;

#[test]
fn an_error_has_a_place_and_a_plain_cause() {
    for (marked, cause) in [
        ("a ‸{\n  b = 1\n", "this `{` is never closed; expected `}`"),
        ("a = [\n(1\n‸]", "expected `)` to close the `(` of line 2, found `]`"),
        ("a = 1\n‸}", "this `}` closes nothing"),
        ("a = ‸\"b\nc\"", "this string is never closed; expected `\"` on the same line"),
        ("a = \"‸${b", "this `${` is never closed; expected `}`"),
        ("a = ‸<<E\nb\n", "this heredoc is never closed; expected `E`"),
        ("a = ‸<<E \nE\n", "expected a heredoc's delimiter, then a new line, after `<<`"),
        ("‸/* a", "this comment is never closed; expected `*/`"),
        ("a {\n‸<<<<<<< HEAD\n}", "unresolved merge conflict"),
        ("PK‸\0", "the file holds binary data; expected text"),
        ("a = ‸'b'", "unexpected '; expected `\"` around a string"),
        ("a =‸\u{a0}1", "unexpected character `\\u{a0}`"),
        ("a = b ‸& c", "unexpected `&`; expected `&&`"),
        ("a = 1\n‸a = 2", "this argument is already set in the block"),
        ("a = 1\n‸a = 2\n", "this argument is already set in the block"),
        ("b {\na = [1]\nc = 1\n‸a = 2\n}", "this argument is already set in the block"),
        ("a =‸\nb = 1", "expected an expression"),
        ("a = [1] +‸\n2", "expected an expression"),
        ("a = [1]\n‸[2]", "expected the name of an argument or a block"),
        ("a = 1 ‸b = 2", "expected a new line"),
        ("a = [1\n  ‸2]", "expected `,` or the closing bracket"),
        ("a = { b‸\n}", "expected `=` after the key"),
        ("a = { b = ‸}", "expected an expression"),
        ("a = { b = 1 c ‸= 2 }", "expected `,` or a new line between the items of an object"),
        ("a = b ‸{}", "unexpected `{`; expected an operator or `,`"),
        ("a = b[0].‸\"c\"", "expected an attribute name after `.`"),
        ("a = ‸b.c(1)", "expected a plain name"),
        ("a = { ‸for = 1 }", "expected a name after `for`"),
        ("a = ‸1.2.3", "expected a number"),
        ("a { b = 1‸, c = 2 }", "expected `}`, or each argument on a line of its own"),
        ("a = \"%{if b}‸\"", "expected `%{ endif }`"),
        ("a = \"‸%{endfor}\"", "this `endfor` matches no open directive"),
        ("a = \"b‸\\d\"", r#"invalid escape; expected \n, \r, \t, \", \\, \uNNNN or \UNNNNNNNN"#),
    ] {
        let expected = SyntaxError::new(marked.find('‸').unwrap() as u32, cause);
        assert_eq!(parse_body(&marked.replace('‸', "")).unwrap_err(), expected, "{marked}");
    }
}

/// Each of these would take hcl-edit 2^30 steps.
#[test]
fn an_error_deep_in_operators_is_found_at_once() {
    let nest = "1 + 1 + (".repeat(30);
    assert!(parse_expression(&nest).is_err());
    for inner in [
        "a ! b",
        "a[for !b]",
        "[for!b]",
        "a & b",
        "< a",
        "\"%{a}\"",
        "\"%{if a}\"",
        "a.1x",
        "a ? b",
        "{ a }",
        "",
    ] {
        assert!(parse_expression(&format!("{nest}{inner}{}", ")".repeat(30))).is_err(), "{inner}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    for (open, close) in [
        ("[", "]"),
        ("{ k = ", "}"),
        ("f(", ")"),
        ("\"${", "}\""),
        ("!", ""),
        ("x ? 1 : ", ""),
        ("x ? ", " : 1"),
    ] {
        let nested = |depth| format!("a = {}1{}", open.repeat(depth), close.repeat(depth));
        parse_body(&nested(MAX_DEPTH - 1)).unwrap();
        let error = parse_body(&nested(100_000)).unwrap_err();
        assert_eq!(error.cause, "nested more than 64 levels deep", "{open}");
    }
    let error = parse_expression(&format!("1{}", " + 1".repeat(100_000))).unwrap_err();
    assert_eq!(error.cause, "more than 128 operators in one expression");
}

#[test]
fn width_is_no_trouble() {
    let items: String = (0..50_000).map(|number| format!("a{number} = 1\n")).collect();
    let body = parse_body(&format!("locals {{\n{items}}}\nobject = {{\n{items}}}")).unwrap();
    assert_eq!(body.blocks[0].body.attributes.len(), 50_000);
    assert!(matches!(&body.attributes[0].value.kind, ExprKind::Object(all) if all.len() == 50_000));
    let chain = parse_expression(&format!("a{}", "[0]".repeat(100_000))).unwrap();
    assert_eq!(chain.as_reference().unwrap().1.len(), 100_000);
}

#[test]
fn a_huge_file_is_refused() {
    let text = " ".repeat(MAX_FILE_BYTES + 1);
    for parse in [parse_body, parse_json_body] {
        assert_eq!(parse(&text).unwrap_err().cause, "the file is larger than 16 MiB");
    }
    let error = parse_body(&",".repeat(MAX_TOKENS + 1)).unwrap_err();
    assert_eq!(error.cause, "the file has more than 4000000 tokens");
}
