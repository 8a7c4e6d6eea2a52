use super::*;

fn add_after_x(name: &str, code: &str) -> impl Fn(&mut ChangeSet, &Arc<SourceFile>) {
    move |changes, file| {
        changes.add_argument(file, block(file), name, code, Some(attribute(file, "x")));
    }
}

#[test]
fn aligned_signs_and_comments_are_realigned() {
    let before = "a {\n  pé = 10 # ten\n  x  = 1  # one\n\n  q = 2\n}\n";
    let after = "a {\n  pé     = 10 # ten\n  x      = 1  # one\n  longer = 3\n\n  q = 2\n}\n";
    check(before, add_after_x("longer", "3"), after);
}

#[test]
fn unaligned_signs_are_left_alone() {
    let before = "a {\n  name = 1\n  x = 1\n\n      q   =   2\n}\n";
    let after = "a {\n  name = 1\n  x = 1\n  longer = 3\n\n      q   =   2\n}\n";
    check(before, add_after_x("longer", "3"), after);
    let wide = "a {\n  p      = 1\n  x      = 1\n";
    check(&format!("{wide}}}\n"), add_after_x("yy", "3"), &format!("{wide}  yy     = 3\n}}\n"));
}

#[test]
fn a_value_of_several_lines_splits_its_chain() {
    let spread = |changes: &mut ChangeSet, file: &Arc<SourceFile>| {
        changes.replace(file, attribute(file, "for_each").value.span, "{\n      k = 1\nkey = 2\n}");
    };
    let joined = "a {\n  p        = 1\n  for_each = 2\n  qq       = 3\n}\n";
    let split = "a {\n  p = 1\n  for_each = {\n    k   = 1\n    key = 2\n  }\n  qq = 3\n}\n";
    check(joined, spread, split);
    let join = |changes: &mut ChangeSet, file: &Arc<SourceFile>| {
        changes.replace(file, attribute(file, "for_each").value.span, "2");
    };
    check(split, join, joined);
}

#[test]
fn new_lines_take_the_indentation_in_use() {
    for unit in ["\t", "    ", "   "] {
        let before = "a {\n>x = 1\n}\n".replace('>', unit);
        let after = "a {\n>x = 1\n>y = f([\n>>1,\n>])\n}\n".replace('>', unit);
        check(&before, add_after_x("y", "f([\n  1,\n])"), &after);
    }
    let after = "a {\n\tx = 1\n\ty = 2\n}\nb {\n\tk = 1\n}\n";
    check("a { x = 1 }\nb {\n\tk = 1\n}\n", add_after_x("y", "2"), after);
}

#[test]
fn old_lines_move_in_with_a_new_bracket() {
    let wrap = |changes: &mut ChangeSet, file: &Arc<SourceFile>| {
        let span = attribute(file, "x").value.span;
        changes.insert(file, span.start, "f(\n");
        changes.insert(file, span.end, "\n)");
    };
    let after = "a {\n  x = f(\n    [\n      1,\n    ]\n  )\n}\n";
    check("a {\n  x = [\n    1,\n  ]\n}\n", wrap, after);
}

#[test]
fn each_place_keeps_its_own_line_ends() {
    let edit = |changes: &mut ChangeSet, file: &Arc<SourceFile>| {
        file.body.blocks.iter().for_each(|block| changes.add_argument(file, block, "x", "1", None));
    };
    assert_eq!(edited("a {\n}\nb {\r\n}\r\n", edit), "a {\n  x = 1\n}\nb {\r\n  x = 1\r\n}\r\n");
}
