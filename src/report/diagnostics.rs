//! The text report, in the manner of rustc's: the failing line, why, and the fix.

use std::path::Path;
use std::sync::Arc;

use annotate_snippets::{self as snippets, AnnotationKind, Group, Message, Renderer, Snippet};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::advice::{readable_target_commands, writing_command};
use super::causes::{by_cause, other_blocks};
use super::hunks::{lines_back, lines_on};
use super::names::{self, counted, place};
use super::patch::readable_patch;
use super::terminal::{Palette, printable};
use super::{Action, FixStatus, Report, UnusedIgnore, describe_deployment, relative};
use crate::engine::{Basis, BlockedFix, Finding, Fix, Level};
use crate::rewrite::add_new;
use crate::syntax::Location;
use crate::workspace::Package;

/// A longer trace shows this many steps at each end. JSON has them all.
const TRACE_ENDS: usize = 6;
const NOTES_OF_OTHERS: usize = 5;
const ROOTS_NAMED: usize = 3;
const DEPLOYMENTS_NAMED: usize = 20;

pub fn diagnostics(report: &Report, palette: Palette) -> String {
    let printer = Printer { base: report.base, palette };
    let was_put_to_user =
        |fix: &Fix| !matches!(report.status(fix), FixStatus::HeldBack | FixStatus::WriteFailed);
    let told = report
        .findings()
        .filter(|it| !(report.reviewed && it.fix.as_ref().is_some_and(was_put_to_user)));
    let groups = by_cause(told);
    let mut first_with_fix = FxHashMap::default();
    for (fix, first) in groups.iter().filter_map(|group| Some((group[0].fix.as_ref()?, group[0]))) {
        first_with_fix.entry(fix.id).or_insert(first);
    }

    let render = |group: &Vec<&Finding>| {
        let Some(fix) = &group[0].fix else { return printer.without_fix(group, report) };
        let (status, first) = (report.status(fix), first_with_fix[&fix.id]);
        if !std::ptr::eq(first, group[0]) {
            let text = format!("the same as for {}", place(&first.location, report.base));
            let same = labelled(names::fix_label(fix, status), &text);
            return printer.render(printer.findings(group).element(same)) + "\n";
        }
        let is_in_patch = fix.accepted && matches!(report.action, Action::Preview);
        printer.with_fix(group, fix, status, !is_in_patch)
    };
    let mut text: String = groups.par_iter().map(render).collect();
    text += &printer.upstream_patches(report);
    text += &printer.ways_out(report);
    text.extend(report.unused_ignores.iter().map(|unused| printer.unused_ignore(unused)));
    text
}

/// A finding and its fix, for the user to decide on.
pub fn fix_for_review(finding: &Finding, fix: &Fix, base: &Path, palette: Palette) -> String {
    Printer { base, palette }.with_fix(&[finding], fix, FixStatus::Available, true)
}

/// One line for each.
pub fn problems(report: &Report, palette: Palette) -> String {
    let label = palette.paint(Palette::ERROR, "error");
    let lines = report.outcome.problems.iter().map(|it| it.describe(report.base));
    let text: String = lines.map(|line| format!("{label}: {}\n", printable(&line))).collect();
    if text.is_empty() { text } else { text + "\n" }
}

struct Printer<'a> {
    base: &'a Path,
    palette: Palette,
}

impl Printer<'_> {
    /// The first of `group` in full, and the others by name.
    fn findings(&self, group: &[&Finding]) -> Group<'static> {
        let (finding, others) = (group[0], other_blocks(&group[1..], self.base));
        let mut notes = finding.notes.clone();
        group.iter().for_each(|other| add_new(&mut notes, &other.notes));
        notes.truncate(finding.notes.len() + NOTES_OF_OTHERS);
        let level = match finding.level {
            Level::Error => snippets::Level::ERROR,
            Level::Warning => snippets::Level::WARNING,
            Level::Latent => snippets::Level::INFO.with_name("latent"),
            Level::Note => snippets::Level::NOTE,
        };
        let mut title = level.primary_title(printable(&finding.message).into_owned());
        if let Some(codemod) = finding.codemod {
            title = title.id(codemod);
        }
        title
            .element(self.snippet(&finding.location))
            .elements(self.trace(finding))
            .elements((!others.is_empty()).then(|| labelled("also breaks", &others.join("\n"))))
            .elements(self.roots(finding))
            .elements(notes.iter().map(|note| labelled("note", note)))
    }

    /// Only the lines of `location` are handed over, as the renderer scans all that it gets.
    fn snippet(&self, location: &Location) -> Snippet<'static, snippets::Annotation<'static>> {
        let (text, span) = (&*location.file.text, location.span.range());
        let before = printable(&text[lines_back(text, span.start, 0)..span.start]);
        let marked = printable(location.text().trim_end());
        let after = printable(&text[span.end..lines_on(text, span.end, 0)]);
        let mark = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
        Snippet::source([&before, &marked, after.trim_end()].concat())
            .line_start(location.position().0 as usize)
            .path(printable(&relative(&location.file.path, self.base)).into_owned())
            .annotation(mark)
    }

    fn trace(&self, finding: &Finding) -> Option<Message<'static>> {
        let line = |step: &crate::eval::TraceStep| {
            let place = self.palette.paint(Palette::PLACE, &place(&step.location, self.base));
            format!("{place}: {}", printable(&step.message))
        };
        let steps = finding.trace.as_slice();
        let lines: Vec<_> = match steps.len().checked_sub(2 * TRACE_ENDS) {
            Some(hidden @ 2..) => (steps[..TRACE_ENDS].iter().map(line))
                .chain([format!("... {hidden} more steps ...")])
                .chain(steps[TRACE_ENDS + hidden..].iter().map(line))
                .collect(),
            _ => steps.iter().map(line).collect(),
        };
        (!lines.is_empty())
            .then(|| snippets::Level::NOTE.with_name("why").message(lines.join("\n")))
    }

    /// Nothing where the only root is the folder of the failing line, or the current one.
    fn roots(&self, finding: &Finding) -> Option<Message<'static>> {
        let named = finding.roots.iter().take(ROOTS_NAMED).map(|root| relative(root, self.base));
        let named = named.collect::<Vec<_>>().join(", ");
        match finding.roots.as_slice() {
            [] => None,
            [root] if root == self.base || Some(&**root) == finding.location.file.path.parent() => {
                None
            }
            [_] => Some(labelled("root", &named)),
            roots if roots.len() <= ROOTS_NAMED => Some(labelled("roots", &named)),
            roots => {
                Some(labelled("roots", &format!("{named} and {} more", roots.len() - ROOTS_NAMED)))
            }
        }
    }

    /// Those without a state come first, as they are what the reader must act on.
    fn deployments(&self, fix: &Fix) -> Option<Message<'static>> {
        let mut all: Vec<_> = fix.deployments.iter().collect();
        all.sort_by_key(|covered| covered.basis != Basis::Missing);
        let describe = |it| describe_deployment(it, &|path| relative(path, self.base));
        let mut lines: Vec<_> = all.iter().take(DEPLOYMENTS_NAMED).copied().map(describe).collect();
        lines.extend(
            all.get(DEPLOYMENTS_NAMED)
                .map(|_| format!("and {} more", all.len() - DEPLOYMENTS_NAMED)),
        );
        let label = if all.len() == 1 { "deployment" } else { "deployments" };
        (!all.is_empty()).then(|| labelled(label, &lines.join("\n")))
    }

    /// For each root, the one sequence of applies that its findings share.
    fn ways_out(&self, report: &Report) -> String {
        let (mut sequences, mut seen) = (Vec::new(), FxHashSet::default());
        let advised = report.findings().filter(|finding| !finding.targets.is_empty());
        for finding in advised.filter(|it| seen.insert(Arc::as_ptr(&it.targets))) {
            add_new(&mut sequences, &[readable_target_commands(finding, self.base)]);
        }
        let way_out = |commands: &Vec<String>| {
            let what =
                if commands.len() == 1 { "run this first" } else { "run these first, in order" };
            let title = format!("to get a plain apply through as it is, {what}:");
            self.help(&title) + &indented(&printable(&commands.join("\n"))) + "\n"
        };
        sequences.iter().map(way_out).collect()
    }

    /// For each download, all that the fixes would change in it.
    fn upstream_patches(&self, report: &Report) -> String {
        let mut shown = Vec::new();
        for upstream in
            report.findings().filter_map(|it| it.blocked_fix.as_ref()?.upstream.as_ref())
        {
            let Package { source, version, dir, .. } = &*upstream.package;
            let name = Vec::from_iter([source].into_iter().chain(version).cloned()).join(" ");
            let patch = readable_patch(&upstream.changes, dir, self.palette);
            let title = self.help(&format!("a patch to send to {name}:"));
            add_new(&mut shown, &[title + &indented(&patch) + "\n"]);
        }
        shown.concat()
    }

    fn help(&self, title: &str) -> String {
        self.render(Group::with_title(snippets::Level::HELP.primary_title(printable(title))))
    }

    fn without_fix(&self, group: &[&Finding], report: &Report) -> String {
        let (mut lines, mut commands, mut diffs) = (Vec::new(), Vec::new(), Vec::new());
        for blocked in group.iter().filter_map(|finding| finding.blocked_fix.as_ref()) {
            let BlockedFix { fix, upstream, .. } = blocked;
            add_new(&mut lines, &[(names::blocked_label(blocked), fix.summary.clone())]);
            fix.risks
                .iter()
                .for_each(|it| add_new(&mut lines, &[("risk".to_owned(), it.reason.clone())]));
            add_new(&mut commands, &[writing_command(blocked, report)]);
            if upstream.is_none() {
                add_new(&mut diffs, &[self.diff(fix)]);
            }
        }
        // The one with the most flags writes them all.
        let command = commands.into_iter().max_by_key(String::len);
        lines.extend(command.map(|it| ("help".to_owned(), format!("to write it, run:\n  {it}"))));
        let messages = lines.iter().map(|(label, text)| labelled(label, text));
        self.render(self.findings(group).elements(messages)) + &diffs.concat() + "\n"
    }

    fn diff(&self, fix: &Fix) -> String {
        "\n".to_owned() + &indented(&readable_patch(&fix.changes, self.base, self.palette))
    }

    fn with_fix(&self, group: &[&Finding], fix: &Fix, status: FixStatus, diff: bool) -> String {
        let mut messages = vec![labelled(names::fix_label(fix, status), &fix.summary)];
        messages.extend(names::grounds(fix).map(|it| labelled("safe", &it)));
        messages.extend(fix.risks.iter().map(|risk| labelled("risk", &risk.reason)));
        messages.extend(self.deployments(fix));
        if let Some(first) = fix.secret_moves.first() {
            let text = format!(
                "{} must move by `{} state mv`, and not by a `moved` block.\n\
                 The commands go to a private file when tffix writes this fix; a patch lacks them.",
                counted(fix.secret_moves.len(), "instance"),
                first.invocation.program.name()
            );
            messages.push(labelled("note", &text));
        }
        if status == FixStatus::HeldBack {
            messages.push(labelled("help", &how_to_release(fix)));
        }
        let text = self.render(self.findings(group).elements(messages));
        if diff { text + &self.diff(fix) + "\n" } else { text + "\n" }
    }

    fn unused_ignore(&self, unused: &UnusedIgnore) -> String {
        let title = snippets::Level::WARNING.primary_title(printable(&unused.message));
        self.render(title.element(self.snippet(&unused.location))) + "\n"
    }

    fn render(&self, group: Group) -> String {
        let renderer = if self.palette.color { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group]) + "\n"
    }
}

/// So that it is not taken for part of the patch if the streams are joined.
fn indented(text: &str) -> String {
    text.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n").collect()
}

fn how_to_release(fix: &Fix) -> String {
    let mut flags: Vec<_> =
        fix.risks.iter().filter_map(|risk| risk.resolved_by_flag.as_deref()).collect();
    flags.sort_unstable();
    flags.dedup();
    match flags.join("` and `").as_str() {
        "" => "pass `--unsafe-fixes` to apply it".to_owned(),
        flags => format!(
            "pass `{flags}` to let tffix check this, or `--unsafe-fixes` to apply it as it is"
        ),
    }
}

fn labelled(label: impl Into<String>, text: &str) -> Message<'static> {
    snippets::Level::NOTE.with_name(label.into()).message(printable(text).into_owned())
}
