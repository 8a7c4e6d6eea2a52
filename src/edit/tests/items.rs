use super::*;

fn replace_x(code: &str) -> impl Fn(&mut ChangeSet, &Arc<SourceFile>) {
    move |changes, file| changes.replace(file, attribute(file, "x").value.span, code)
}

fn append_to_x(items: &[&str]) -> impl Fn(&mut ChangeSet, &Arc<SourceFile>) {
    move |changes, file| {
        items.iter().for_each(|item| changes.append_item(file, &attribute(file, "x").value, item));
    }
}

fn remove_x(changes: &mut ChangeSet, file: &Arc<SourceFile>) {
    changes.remove_item(file, attribute(file, "x").span);
}

#[test]
fn a_replacement_keeps_comments_above() {
    let before = "a {\n  x = [\n    1, # one\n    # two\n    2, /* three */\n  ]\n}\n";
    check(before, replace_x("y"), "a {\n  # one\n  # two\n  /* three */\n  x = y\n}\n");
    let after = "a {\n  # two\n  /* three */\n  x = [\n    y, # one\n  ]\n}\n";
    check(before, replace_x("[\ny, # one\n]"), after);
}

#[test]
fn a_block_on_one_line_is_opened_for_a_long_replacement() {
    check("a { x = 1 }\n", replace_x("2"), "a { x = 2 }\n");
    check("a { x = 1 }\n", replace_x("[\n2,\n]"), "a {\n  x = [\n    2,\n  ]\n}\n");
}

#[test]
fn kept_comments_stay_out_of_heredocs_and_other_replacements() {
    let before = "a {\n  x = <<E\n${f(/* c */ 1)}\nE\n}\n";
    let edit = |changes: &mut ChangeSet, file: &Arc<SourceFile>| {
        changes.replace(file, span_of(file, "f(/* c */ 1)"), "g");
    };
    check(before, edit, "a {\n  /* c */\n  x = <<E\n${g}\nE\n}\n");
    let edit = |changes: &mut ChangeSet, file: &Arc<SourceFile>| {
        let call = attribute(file, "x").value.as_call().unwrap();
        call.arguments.iter().for_each(|argument| changes.replace(file, argument.span, "y"));
    };
    check(
        "a {\n  x = f([\n    1\n  ], [/* c */])\n}\n",
        edit,
        "a {\n  /* c */\n  x = f(y, y)\n}\n",
    );
}

#[test]
fn a_copied_heredoc_keeps_its_body_and_its_line_ends() {
    let wrap = |changes: &mut ChangeSet, file: &Arc<SourceFile>| {
        let span = attribute(file, "x").value.span;
        changes.replace(file, span, format!("f(\n{}\n)", file.slice(span)));
    };
    let after = "a {\n  x = f(\n    <<-E\n  k   = v \n {\n E\n  )\n}\n";
    check("a {\n  x = <<-E\n  k   = v \n {\n E\n}\n", wrap, after);
    let mixed = edited("a {\r\n  x = <<E\nk\nE\r\n}\r\n", wrap);
    assert_eq!(mixed, "a {\r\n  x = f(\r\n    <<E\nk\nE\r\n  )\r\n}\r\n");
}

#[test]
fn nothing_follows_a_new_heredoc_on_its_line() {
    let edit = |changes: &mut ChangeSet, file: &Arc<SourceFile>| {
        changes.replace(file, span_of(file, "1"), "<<E\nk\nE");
    };
    check("a {\n  x = f(1)\n}\n", edit, "a {\n  x = f(<<E\nk\nE\n  )\n}\n");
}

#[test]
fn an_argument_goes_after_another_or_last() {
    let edit = |changes: &mut ChangeSet, file: &Arc<SourceFile>| {
        changes.add_argument(file, block(file), "last", "[]", None);
        changes.add_argument(file, block(file), "x_count", "2", Some(attribute(file, "x")));
        changes.add_argument(file, block(file), "z", "3", None);
    };
    let tail = "\n  last = []\n  z    = 3\n}\n";
    let after = format!("a {{\n  x       = 1 # why\n  x_count = 2\n  # end\n{tail}");
    check("a {\n  x = 1 # why\n  # end\n}\n", edit, &after);
    check("a { x = 1 }\n", edit, &format!("a {{\n  x       = 1\n  x_count = 2\n{tail}"));
    let after = format!("a {{\n  x       = <<E\nk\nE\n  x_count = 2\n{tail}");
    check("a {\n  x = <<E\nk\nE\n\n}\n", edit, &after);
}

#[test]
fn an_empty_block_is_opened() {
    let edit = |changes: &mut ChangeSet, file: &Arc<SourceFile>| {
        changes.add_argument(file, block(file), "x", "1", None);
    };
    check("a {} # c\nb {}\n", edit, "a {\n  x = 1\n} # c\nb {}\n");
    check("a { # c\n}\n", edit, "a { # c\n  x = 1\n}\n");
    check("a \"#\" { }\n", edit, "a \"#\" {\n  x = 1\n}\n");
}

#[test]
fn items_follow_the_style_of_their_tuple() {
    for (before, after) in [
        ("[]", "[p, q]"),
        ("[1]", "[1, p, q]"),
        ("[1, ]", "[1, p, q, ]"),
        ("[1 /* c */]", "[1 /* c */, p, q]"),
        ("[\n  ]", "[\n    p,\n    q,\n  ]"),
        ("[\n    1, # c\n  ]", "[\n    1, # c\n    p,\n    q,\n  ]"),
        ("[\n    1 # c\n  ]", "[\n    1, # c\n    p,\n    q\n  ]"),
        ("[\n    <<E\nE\n  ]", "[\n    <<E\nE\n    ,\n    p,\n    q\n  ]"),
        ("[<<E\nE\n  , ]", "[<<E\nE\n  , p, q, ]"),
        ("[{\n    k = 1\n  }]", "[{\n    k = 1\n  }, p, q]"),
    ] {
        let [before, after] = [before, after].map(|value| format!("a {{\n  x = {value}\n}}\n"));
        check(&before, append_to_x(&["p", "q", "p"]), &after);
    }
}

#[test]
fn items_follow_the_style_of_their_object() {
    for (before, after) in [
        ("{}", "{ p = 1, qq = 2 }"),
        ("{ k = 0 }", "{ k = 0, p = 1, qq = 2 }"),
        ("{\n    k = 0 # c\n  }", "{\n    k  = 0 # c\n    p  = 1\n    qq = 2\n  }"),
        ("{\n    k = 0,\n  }", "{\n    k  = 0,\n    p  = 1,\n    qq = 2,\n  }"),
    ] {
        let [before, after] = [before, after].map(|value| format!("a {{\n  x = {value}\n}}\n"));
        check(&before, append_to_x(&["p = 1", "qq = 2"]), &after);
    }
    let after = "a {\n  x = {\n    k = 0\n    p = [\n      1,\n    ]\n  }\n}\n";
    check("a {\n  x = { k = 0 }\n}\n", append_to_x(&["p = [\n1,\n]"]), after);
}

#[test]
fn a_removal_leaves_no_stray_blank_line() {
    for (before, after) in [
        ("a {\n  p = 1\n\n  x = 2\n\n  q = 3\n}\n", "a {\n  p = 1\n\n  q = 3\n}\n"),
        ("a {\n  x = 2\n\n  q = 3\n}\n", "a {\n  q = 3\n}\n"),
        ("a {\n  p = 1\n\n  x = [\n  ]\n}\n", "a {\n  p = 1\n}\n"),
        ("a {\n  p = 1\n  x = 2\n\n  q = 3\n}\n", "a {\n  p = 1\n\n  q = 3\n}\n"),
        ("a {\n  x = 2 # stays\n}\n", "a {\n  # stays\n}\n"),
        ("a { x = 2 }\n", "a {}\n"),
    ] {
        check(before, remove_x, after);
    }
}

#[test]
fn neighbouring_blocks_are_removed_together() {
    let remove = |indexes: [usize; 2]| {
        move |changes: &mut ChangeSet, file: &Arc<SourceFile>| {
            indexes
                .iter()
                .for_each(|&index| changes.remove_item(file, file.body.blocks[index].span));
        }
    };
    let before = "a {}\n\nb {}\n\nc {}\n\nd {}\n";
    check(before, remove([0, 1]), "c {}\n\nd {}\n");
    check(before, remove([1, 2]), "a {}\n\nd {}\n");
    check(before, remove([2, 3]), "a {}\n\nb {}\n");
}

#[test]
fn an_argument_can_take_the_place_of_a_removed_one() {
    let edit = |changes: &mut ChangeSet, file: &Arc<SourceFile>| {
        remove_x(changes, file);
        changes.add_argument(file, block(file), "y", "2", None);
    };
    check("a {\n  p = 1\n\n  x = 2\n}\n", edit, "a {\n  p = 1\n\n  y = 2\n}\n");
    check("a { x = 2 }\n", edit, "a {\n  y = 2\n}\n");
}
