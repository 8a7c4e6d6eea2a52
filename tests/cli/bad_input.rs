//! Input past the limits ends the run in order, and costs its neighbours nothing.

use crate::fixtures::safe_roots;

/// Runs with `text` as one root and a fixable one beside it.
fn beside_a_fix(text: impl AsRef<[u8]>, status: i32) {
    let tree = safe_roots(&["good/"]);
    tree.write("bad/main.tf", &text);
    let run = tree.tffix(&[]).exits(status);
    if status == 2 {
        run.reports("bad/main.tf");
    }
    assert!(tree.read("good/main.tf").contains("module_depends_on"));
    assert_eq!(std::fs::read(tree.path("bad/main.tf")).unwrap(), text.as_ref());
}

fn refused(text: impl AsRef<[u8]>) {
    beside_a_fix(text, 2);
}

/// Locals `l0` to `l{last}`, each made from the one before, and a count of the last.
fn chain(first: &str, next: &str, last: usize) -> String {
    let local =
        |n| format!("  l{n} = {}\n", next.replace("PREVIOUS", &format!("local.l{}", n - 1)));
    let locals: String = (1..=last).map(local).collect();
    format!("locals {{\n  l0 = {first}\n{locals}}}\n{}", counted(&format!("length(local.l{last})")))
}

fn counted(count: &str) -> String {
    format!("resource \"null_resource\" \"x\" {{\n  count = {count}\n}}\n")
}

#[test]
fn unclosed_brackets_and_templates() {
    refused(format!("a = {}", "1 + 1 + (".repeat(60)));
    refused(format!("a = {}", "\"${".repeat(60)));
}

#[test]
fn a_hundred_thousand_nested_brackets() {
    refused(format!("a = {}{}\n", "[".repeat(100_000), "]".repeat(100_000)));
}

#[test]
fn binary_data() {
    refused((0..=255).cycle().take(4096).collect::<Vec<u8>>());
    refused([0; 4096]);
}

#[test]
fn merge_conflict_markers() {
    refused("locals {\n<<<<<<< HEAD\n  a = 1\n=======\n  a = 2\n>>>>>>> topic\n}\n");
}

#[test]
fn a_cycle_of_locals() {
    refused(chain("local.l2", "PREVIOUS", 2));
}

#[test]
fn a_module_that_calls_itself() {
    refused("module \"again\" {\n  source = \"./\"\n}\n");
}

#[test]
fn a_list_or_string_doubled_sixty_times() {
    refused(chain("[uuid()]", "concat(PREVIOUS, PREVIOUS)", 60));
    refused(chain("[uuid()]", "[PREVIOUS, PREVIOUS]", 60));
    refused(chain("[\"a\", uuid()][0]", "\"${PREVIOUS}${PREVIOUS}\"", 60));
}

#[test]
fn a_huge_setproduct_is_refused_only_if_it_must_be_evaluated() {
    let product =
        |last| counted(&format!("length(setproduct({}{last}))", "range(1000), ".repeat(4)));
    refused(product("[[1, uuid()][0]]"));
    beside_a_fix(product("[1]"), 0);
}

#[test]
fn a_chain_of_fifty_thousand_locals() {
    refused(chain("[1]", "PREVIOUS", 50_000));
}

#[test]
fn a_count_of_a_billion_is_not_expanded() {
    let follower = counted("length(null_resource.x)").replacen("\"x\"", "\"y\"", 1);
    beside_a_fix(counted("1000000000") + &follower, 0);
}
