use super::*;

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    for (code, expected) in cases {
        let text = format!("a = {code}\nb = 1\n");
        let value = &parse_body(&text).unwrap().attributes[0].value;
        assert_eq!(outline(value), *expected, "{code}");
        assert_eq!(&text[value.span.range()], *code);
    }
}

#[test]
fn every_sample_parses_in_every_saved_form() {
    for sample in samples() {
        let clean = shape(&parse_body(&sample).unwrap());
        for form in FORMS {
            // As in Terraform, a heredoc's value has the file's line ends.
            assert_eq!(shape(&parse_body(&form(&sample)).unwrap()).replace("\\r", ""), clean);
        }
    }
}

#[test]
fn operators_group_as_in_terraform() {
    check(&[
        ("1 + 2 * 3 - 4", "(Subtract (Add 1 (Multiply 2 3)) 4)"),
        ("!x == y || z && w", "(Or (Equal (Not x) y) (And z w))"),
        (
            "x.a - y - \"1\" - z[0].b - null",
            "(Subtract (Subtract (Subtract (Subtract (x -> a) y) \"1\") (z -> [0] b)) null)",
        ),
        ("x ? 1 : y ? 2 : 3", "(If x 1 (If y 2 3))"),
        ("x -1 < -y.z", "(Less (Subtract x 1) (Negate (y -> z)))"),
        ("(!\n# c\nx\n? -\n1.5e1\n: 2)", "<(If (Not x) -15 2)>"),
        ("123456789012345678901234567890", "123456789012345680000000000000"),
    ]);
}

#[test]
fn traversals_are_flat() {
    check(&[
        ("x.y-z[0].in.b", "(x -> y-z [0] in b)"),
        ("x.*.y.0.e1[*]", "(x -> LegacySplat y LegacyIndex(0) e1 Splat)"),
        ("(x\n.y.z\n[\"k\"])", "<(x -> y z [\"k\"])>"),
        ("provider::p::f(x, y...).z", "(provider::p::f(x y...) -> z)"),
        ("\"x\".y", "(\"x\" -> y)"),
    ]);
}

#[test]
fn objects_keep_every_item() {
    check(&[
        ("{ k = 1, k : 2\n\n null = 3, }", r#"{"k"=1 "k"=2 "null"=3}"#),
        ("{ (k) = x ? 1 : 2 # c\n x ? y : z : {} }", "{<k>=(If x 1 2) (If x y z)={}}"),
        ("{ k = [1]\n[2] = <<E\nE\n p.q = 1 }", r#"{"k"=[1] [2]="" (p -> q)=1}"#),
        (
            "{\nfor\nk, v in { a = 1 } :\nk\n=> v... if !v\n}",
            r#"(For k,v {"a"=1} k v (Not v) grouped)"#,
        ),
        ("[for v in[1]:\"s\"if\"t\"]", r#"(For _,v [1] "s" "t")"#),
        (
            "{\na = 1 # c\nb = [{\nc = x.y\n}]\na = \"\"\nnull = null\nd = true.e\n}[{\nf = 2\n}]",
            r#"({"a"=1 "b"=[{"c"=(x -> y)}] "a"="" "null"=null "d"=(true -> e)} -> [{"f"=2}])"#,
        ),
        ("[format, for_x]", "[format for_x]"),
    ]);
}

#[test]
fn strings_are_decoded() {
    check(&[
        (r#""a\n\"\\\u00e9\U0001F600""#, r#""a\n\"\\é😀""#),
        (r#""$${x} %%{y} $$${z} $ 5% \u0024{w}""#, r#""${x} %{y} $${z} $ 5% ${w}""#),
        (r#""${x}""#, "<x>"),
        (r#"" ${~x~} ""#, r#"`"" x ""`"#),
        (r#""a${"b${x}"}c""#, r#"`"a" `"b" x` "c"`"#),
        (r#""%{if x~} \ta\n%{else}b%{endif}""#, r#"`(If x `"a\n"` `"b"`)`"#),
        (r#""%{for k, v in x}${v},%{endfor}""#, r#"`(For k,v x `v ","`)`"#),
    ]);
}

#[test]
fn heredocs_are_decoded() {
    check(&[
        ("<<E\nE", r#""""#),
        ("<<E\n \\n\"\nE\"\nEE\n  E", r#"" \\n\"\nE\"\nEE\n""#),
        ("<<E\n${x}\nE", r#"`x "\n"`"#),
        ("<<E\n${x~}\n  y\nE", r#"`x "  y\n"`"#),
        ("<<-E\n    a\n\n  ${x} b\n   c\nE", r#"`"  a\n\n" x " b\n c\n"`"#),
        ("<<-E\n  a\n${x}\nE", r#"`"  a\n" x "\n"`"#),
        ("<<-E\n  %{if x~}\n  a\n  %{endif}\nE", r#"`"" (If x `"  a\n"` ``) "\n"`"#),
        ("<<E\n${<<F\nE\nF\n}\nE", r#"`"E\n" "\n"`"#),
    ]);
    assert_eq!(outline(&parse_expression("<<E\r\na\r\nE").unwrap()), r#""a\r\n""#);
}

#[test]
fn a_bare_template_has_no_escapes_or_quotes() {
    for (text, expected) in
        [("", r#""""#), ("\"a\\n\"", r#""\"a\\n\"""#), ("${x}", "<x>"), ("a\n${x}", r#"`"a\n" x`"#)]
    {
        assert_eq!(outline(&parse_template(text).unwrap()), expected);
    }
}

#[test]
fn blocks_know_their_parts() {
    let text = "\u{feff}# {\nkind \"a{\\\"\" b /* { */ { x = 1 } # c\n";
    let block = &parse_body(text).unwrap().blocks[0];
    assert_eq!(*block.labels, ["a{\"", "b"]);
    assert_eq!(&text[block.span.start as usize..][..4], "kind");
    assert_eq!(&text[block.open_brace as usize..block.span.end as usize], "{ x = 1 }");
    assert_eq!(&text[block.body.attributes[0].span.range()], "x = 1");
}

#[test]
fn comments_are_not_found_in_strings() {
    let text = "# a\r\nx = \"# b ${/* c */ 1}\" // d\ny = <<E\n# e\nE\n";
    let found: Vec<_> = comments(text).iter().map(|span| &text[span.range()]).collect();
    assert_eq!(found, ["# a", "/* c */", "// d"]);
}
