//! Writes the call and the files of its module.

use std::path::PathBuf;
use std::sync::Arc;

use super::Extraction;
use super::providers::{self, Providers, requirement};
use crate::edit::{FileChange, free_name};
use crate::rewrite::{Code, NewBlock, Risk, make};
use crate::syntax::{ExprKind, SourceFile};
use crate::workspace::{Argument, Declaration, Module, passed_provider};

impl<'a> Extraction<'a> {
    pub(super) fn write(mut self) -> Result<(Vec<FileChange>, Vec<Risk>), String> {
        let (providers, first) =
            (self.providers()?, self.moving.first_block().ok_or("nothing would move")?);
        let variables = Vec::from_iter(self.inputs.iter().map(|it| self.declare_input(it).print()));
        let outputs = Vec::from_iter(self.outputs.iter().map(|it| it.block.print()));
        self.add_blocks("variable", "variables", &variables, first);
        self.add_blocks("output", "outputs", &outputs, first);
        match self.destination.existing {
            Some((call, called)) => {
                self.extend_call(call, &providers);
                self.extend_requirements(called, &providers, first);
            }
            None => {
                let (call, settings) = (
                    self.new_call(&providers).print(),
                    self.settings(providers.all().collect(), true),
                );
                self.outside.changes.add_block_before(self.module, first, &call);
                self.add_blocks("terraform", "versions", settings.as_slice(), first);
            }
        }

        let edited = std::mem::take(&mut self.inside).into_files()?;
        let latest = |file: &Arc<SourceFile>| {
            Arc::clone(edited.iter().find(|it| it.path == file.path).unwrap_or(file))
        };
        let path = self.path_of("main", first);
        let existing = self.destination.module().and_then(|it| it.file(&path));
        self.moving.carry(&mut self.outside, &latest, &path, existing)?;
        Ok((self.outside.finish()?, self.risks))
    }

    /// A file of the module that can take new code, with the ending that the moving code has.
    fn path_of(&self, stem: &str, first: &Declaration) -> PathBuf {
        let path = |stem: &str| {
            self.destination
                .dir
                .join(stem)
                .with_extension(first.file.path.extension().unwrap_or_default())
        };
        let is_unfit = |stem: &str| {
            let path = path(stem);
            self.destination
                .module()
                .is_some_and(|it| !it.would_take_new_code(&path) || it.twin_of(&path).is_some())
        };
        path(&free_name(stem, is_unfit))
    }

    /// After the last block of that kind, or else in the usual file.
    fn add_blocks(&mut self, kind: &str, stem: &str, blocks: &[String], first: &Declaration) {
        let (code, path, module) =
            (blocks.join("\n\n"), self.path_of(stem, first), self.destination.module());
        let last = module.and_then(|it| {
            it.declarations_of(kind).filter(|last| it.would_take_new_code(&last.file.path)).last()
        });
        match last {
            _ if blocks.is_empty() => {}
            Some(last) => self.outside.changes.add_block_after(last, &code),
            None => self.outside.changes.append_to_path(
                &path,
                module.and_then(|it| it.file(&path)),
                &first.file,
                &code,
            ),
        }
    }

    fn new_call(&self, providers: &Providers<'_>) -> NewBlock {
        let source = make::string(&self.destination.source_in(&self.module.dir));
        let mut call =
            NewBlock::new("module", &[self.destination.name]).argument("source", &source);
        if let passed @ [_, ..] = &providers.passed(self.module)[..] {
            call = call.blank_line().lines(
                "providers",
                &passed_lines(passed.iter().map(|&it| providers::reference(it))),
            );
        }
        if !self.inputs.is_empty() {
            call = self
                .inputs
                .iter()
                .fold(call.blank_line(), |call, it| call.argument(&it.name, &it.value));
        }
        if !self.depends_on.is_empty() {
            call = call.blank_line().argument("depends_on", &make::tuple(self.depends_on.clone()));
        }
        call
    }

    fn extend_call(&mut self, call: &Declaration, providers: &Providers<'_>) {
        let (changes, block) = (&mut self.outside.changes, call.block());
        let last = call.inputs().last().map(|it| it.attribute);
        for input in &self.inputs {
            changes.add_argument(&call.file, block, &input.name, &input.value.print(), last);
        }
        let missing = providers
            .passed(self.module)
            .into_iter()
            .filter(|&it| passed_provider(call, it).is_none());
        let missing = Vec::from_iter(missing.map(providers::reference));
        match call.argument("providers") {
            _ if missing.is_empty() => {}
            Some(passed) => missing.iter().for_each(|it| {
                changes.append_item(passed.file, passed.value(), &format!("{it} = {it}"))
            }),
            None => changes.add_argument(
                &call.file,
                block,
                "providers",
                &passed_lines(missing.into_iter()),
                None,
            ),
        }
    }

    fn extend_requirements(
        &mut self,
        called: &Module,
        providers: &Providers<'a>,
        first: &Declaration,
    ) {
        let (known, missing): (Vec<_>, Vec<_>) =
            providers.all().partition(|(name, _)| called.required_provider(name).is_some());
        for (name, aliases) in known.into_iter().filter(|(_, aliases)| !aliases.is_empty()) {
            called
                .required_provider(name)
                .into_iter()
                .for_each(|it| self.add_aliases(it, aliases.clone()));
        }
        let mut nested = called.declarations_of("terraform").flat_map(Declaration::nested_blocks);
        let required = nested.find(|(_, it)| it.kind == "required_providers");
        match (required, called.declarations_of("terraform").next()) {
            _ if missing.is_empty() => {}
            (Some((file, block)), _) => {
                for (name, aliases) in missing {
                    let code = requirement(self.module, name, aliases);
                    self.outside.changes.add_argument(
                        file,
                        block,
                        name,
                        &code,
                        block.body.attributes.last(),
                    );
                }
            }
            (None, Some(settings)) => {
                let code = self.required_providers(missing).print();
                self.outside.changes.add_nested_block(&settings.file, settings.block(), &code);
            }
            (None, None) => self.add_blocks(
                "terraform",
                "versions",
                self.settings(missing, false).as_slice(),
                first,
            ),
        }
    }

    fn add_aliases(&mut self, required: Argument<'_>, mut aliases: Vec<Code>) {
        let (changes, file) = (&mut self.outside.changes, required.file);
        let ExprKind::Object(items) = &required.value().kind else {
            return self.risks.push(Risk::new(format!(
                "The module's entry for `{}` has the old form, which cannot declare an alias.",
                required.name()
            )));
        };
        let Some(list) = items.iter().find(|it| it.key.as_str() == Some("configuration_aliases"))
        else {
            return changes.append_item(
                file,
                required.value(),
                &format!("configuration_aliases = {}", make::tuple(aliases)),
            );
        };
        list.value.free_references(&mut |declared, _, _| {
            aliases.retain(|it| it.to_string() != file.slice(declared.span))
        });
        aliases.iter().for_each(|alias| changes.append_item(file, &list.value, &alias.to_string()));
    }

    fn required_providers(&self, providers: Vec<(&str, Vec<Code>)>) -> NewBlock {
        let add = |block: NewBlock, (name, aliases)| {
            block.lines(name, &requirement(self.module, name, aliases))
        };
        providers.into_iter().fold(NewBlock::new("required_providers", &[]), add)
    }

    /// The `terraform` block, if it has anything to say.
    fn settings(&self, providers: Vec<(&str, Vec<Code>)>, with_version: bool) -> Option<String> {
        let version = self
            .module
            .declarations_of("terraform")
            .find_map(|it| it.argument("required_version")?.value().as_str());
        let (version, mut block) =
            (version.filter(|_| with_version), NewBlock::new("terraform", &[]));
        if let Some(version) = version {
            block = block.argument("required_version", &make::string(version)).blank_line();
        }
        match providers.is_empty() {
            true => version.map(|_| block.print()),
            false => Some(block.nested(&self.required_providers(providers)).print()),
        }
    }
}

fn passed_lines(providers: impl Iterator<Item = Code>) -> String {
    format!("{{\n{}}}", String::from_iter(providers.map(|it| format!("{it} = {it}\n"))))
}
