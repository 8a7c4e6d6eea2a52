//! One Terragrunt file, and what its references mean.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use smol_str::SmolStr;

use super::inputs::Inputs;
use super::{Config, Reading, functions, label, opaque};
use crate::eval::expression::{Bindings, Context, Environment, evaluate};
use crate::eval::functions::cleaned;
use crate::eval::plan::{Memo, undeclared};
use crate::eval::value::{Result, Value};
use crate::eval::{Attributes, step_name};
use crate::syntax::{Attribute, Block, Expr, SourceFile, Step};
use crate::workspace::Version;

pub(super) struct File<'a> {
    pub reading: &'a Reading<'a>,
    source: Arc<SourceFile>,
    /// Its own folder or, for an included file, that of the one that includes it.
    pub dir: PathBuf,
    /// The label and the folder of each include.
    pub parents: Vec<(SmolStr, PathBuf)>,
    /// What each include says, by its label.
    pub exposed: Attributes,
    context: Context,
    locals: Memo<SmolStr, Value>,
}

impl<'a> File<'a> {
    pub fn new(reading: &'a Reading<'a>, source: Arc<SourceFile>, dir: &Path) -> Self {
        let context = Context::new(Version::CURRENT, dir.to_owned(), reading.host.clone(), None);
        let (parents, exposed, locals) = Default::default();
        Self { reading, source, dir: dir.to_owned(), parents, exposed, context, locals }
    }

    pub fn value(&self, expr: &Expr) -> Value {
        let value = self.context.deeper(|| evaluate(expr, self, &Bindings::default()));
        value.unwrap_or_else(|_| opaque("inputs"))
    }

    pub fn path(&self, path: &str) -> PathBuf {
        cleaned(&self.dir.join(path))
    }

    fn all_locals(&self) -> impl Iterator<Item = &Attribute> {
        self.source.body.blocks_of("locals").flat_map(|block| &block.body.attributes)
    }

    fn local(&self, local: &Attribute) -> Value {
        let value = self.locals.get_or(local.name.clone(), || self.value(&local.value));
        value.unwrap_or_else(|| opaque(&local.name))
    }

    /// Without its includes.
    pub fn config(&self) -> Config {
        let body = &self.source.body;
        let entry = |it: &Attribute| (it.name.clone(), self.value(&it.value));
        let settings = || body.blocks_of("terraform").map(|block| &block.body);
        let attributes = settings().filter_map(|it| it.attribute("source"));
        let arguments = |it: &Block| (label(it), it.body.attributes.iter().map(entry).collect());
        let generated = body.blocks_of("generate").filter_map(|it| it.body.attribute("path"));
        let mut generated = generated.map(|path| self.value(&path.value));
        Config {
            files: vec![Arc::clone(&self.source)],
            locals: self.all_locals().map(|it| (it.name.clone(), self.local(it))).collect(),
            inputs: body
                .attribute("inputs")
                .map(|it| Inputs::of(&self.value(&it.value)))
                .unwrap_or_default(),
            attributes: attributes.chain(body.attribute("download_dir")).map(entry).collect(),
            extra_arguments: settings()
                .flat_map(|it| it.blocks_of("extra_arguments"))
                .map(arguments)
                .collect(),
            may_generate_values: generated
                .any(|it| it.as_str().is_none_or(|it| it.contains(".tfvars"))),
        }
    }
}

impl Environment for File<'_> {
    fn resolve(&self, root: &str, steps: &[Step]) -> Result<(Value, usize)> {
        match (root, steps.first().and_then(step_name)) {
            ("local", Some(name)) => {
                let local = self.all_locals().find(|it| it.name == *name);
                Ok((self.local(local.ok_or_else(undeclared)?), 1))
            }
            ("include", _) if !self.exposed.is_empty() => {
                let bare = self.exposed.get("").cloned();
                Ok((bare.unwrap_or_else(|| Value::object(self.exposed.clone())), 0))
            }
            _ => Ok((opaque(root), 0)),
        }
    }

    fn context(&self) -> &Context {
        &self.context
    }

    fn call(&self, name: &str, arguments: &[Value]) -> Option<Result<Value>> {
        functions::call(self, name, arguments)
    }
}
