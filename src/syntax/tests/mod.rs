mod errors;
mod json;
mod native;
mod properties;

use std::path::Path;

use proptest::test_runner::{Config, RngSeed};

use super::*;

/// The ways that people save a file, each from the clean form.
pub const FORMS: [fn(&str) -> String; 4] = [
    str::to_owned,
    |text| text.replace('\n', "\r\n"),
    |text| format!("\u{feff}{text}"),
    |text| text.strip_suffix('\n').unwrap_or(text).to_owned(),
];

/// The valid files in `tests/data/syntax`.
pub fn samples() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/syntax");
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

/// `PROPTEST_RNG_SEED` and `PROPTEST_CASES` make another or a longer run.
pub fn seeded() -> Config {
    let mut config = Config { failure_persistence: None, ..Config::default() };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config
}

/// A tree without its spans.
pub fn shape(tree: &impl std::fmt::Debug) -> String {
    static SPANS: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
        regex::Regex::new(r"span: Span \{ start: [0-9]+, end: [0-9]+ \}|open_brace: [0-9]+")
            .unwrap()
    });
    SPANS.replace_all(&format!("{tree:?}"), "").into_owned()
}

/// An expression with its grouping made plain, and strings as Rust writes them.
fn outline(expr: &Expr) -> String {
    let list = |items: &[Expr]| items.iter().map(outline).collect::<Vec<_>>().join(" ");
    match &expr.kind {
        ExprKind::Null => "null".into(),
        ExprKind::Bool(value) => value.to_string(),
        ExprKind::Number(value) => value.to_string(),
        ExprKind::String(text) => format!("{text:?}"),
        ExprKind::Name(name) => name.to_string(),
        ExprKind::Template(parts) => template_outline(parts),
        ExprKind::Wrapped(inner) => format!("<{}>", outline(inner)),
        ExprKind::Tuple(items) => format!("[{}]", list(items)),
        ExprKind::Object(items) => {
            let item =
                |item: &ObjectItem| format!("{}={}", outline(&item.key), outline(&item.value));
            format!("{{{}}}", items.iter().map(item).collect::<Vec<_>>().join(" "))
        }
        ExprKind::Traversal(base, steps) => {
            let step = |step: &Step| match &step.kind {
                StepKind::Attribute(name) => name.to_string(),
                StepKind::Index(index) => format!("[{}]", outline(index)),
                other => format!("{other:?}"),
            };
            format!(
                "({} -> {})",
                outline(base),
                steps.iter().map(step).collect::<Vec<_>>().join(" ")
            )
        }
        ExprKind::Call(call) => {
            format!(
                "{}({}{})",
                call.name,
                list(&call.arguments),
                if call.expands { "..." } else { "" }
            )
        }
        ExprKind::Unary(operator, inner) => format!("({operator:?} {})", outline(inner)),
        ExprKind::Binary(operator, operands) => format!("({operator:?} {})", list(&**operands)),
        ExprKind::Conditional(parts) => format!("(If {})", list(&**parts)),
        ExprKind::For(each) => {
            let parts = each.key.iter().chain([&each.value]).chain(&each.condition).map(outline);
            let (head, rest) = (iteration_outline(&each.clause), parts.collect::<Vec<_>>());
            format!("({head} {}{})", rest.join(" "), if each.groups { " grouped" } else { "" })
        }
    }
}

fn template_outline(parts: &[TemplatePart]) -> String {
    let part = |part: &TemplatePart| match part {
        TemplatePart::Literal(text) => format!("{text:?}"),
        TemplatePart::Interpolation(expr) => outline(expr),
        TemplatePart::If(it) => {
            let [then, otherwise] = [&it.then, &it.otherwise].map(|parts| template_outline(parts));
            format!("(If {} {then} {otherwise})", outline(&it.condition))
        }
        TemplatePart::For(it) => {
            format!("({} {})", iteration_outline(&it.clause), template_outline(&it.body))
        }
    };
    format!("`{}`", parts.iter().map(part).collect::<Vec<_>>().join(" "))
}

fn iteration_outline(ForClause { key_name, value_name, collection, .. }: &ForClause) -> String {
    format!("For {},{value_name} {}", key_name.as_deref().unwrap_or("_"), outline(collection))
}
