//! Nested blocks as the value of an argument, and the other way around.

use std::sync::Arc;

use super::Edit;
use super::site::{Site, content_of};
use crate::edit::{ChangeSet, free_name, with_comments};
use crate::rewrite::{Code, Kind, NewBlock, code, make};
use crate::rules::language::AttributeToBlocks;
use crate::rules::pattern::{Pattern, VALUE};
use crate::rules::values::with;
use crate::syntax::{Block, SourceFile, Span, comments, is_identifier};
use crate::workspace::Argument;

const KEY: &str = "_key";

pub fn to_attribute(site: Site<'_>, name: &str, is_single: bool) -> Result<Edit, String> {
    let (file, blocks, target) = (site.file(), site.blocks(), site.beside(name));
    if target.argument().is_some() {
        return Err(format!("The argument `{name}` is set as well."));
    }
    let mut changes = ChangeSet::default();
    let (value, first) = match &blocks[..] {
        [only] if is_single && only.kind != "dynamic" => (as_object(file, only)?, only.span),
        all => {
            let list = as_objects(file, site.parent, all)?;
            let first =
                if all.len() == 1 { all[0].span } else { commented(file, site.parent, all[0]) };
            (if is_single { make::call("one", [list]).around_lines() } else { list }, first)
        }
    };
    changes.replace(file, first, format!("{name} = {}", value.print()));
    blocks[1..].iter().for_each(|it| changes.remove_item(file, commented(file, site.parent, it)));
    Ok(Edit { claims: vec![target.claim()], ..changes.into() })
}

/// The span of `block` with its comments, from the first thing written.
fn commented(file: &SourceFile, parent: &Block, block: &Block) -> Span {
    let whole = with_comments(file, Some(parent), block.span);
    Span::new(whole.end - file.slice(whole).trim_start().len() as u32, whole.end)
}

/// What is between its braces is an object already, comments and all.
pub fn as_object(file: &SourceFile, block: &Block) -> Result<Code, String> {
    match block.body.blocks.first() {
        Some(inner) => {
            let kind = inner.labels.first().unwrap_or(&inner.kind);
            Err(format!("No rule says what the nested `{kind}` blocks become."))
        }
        None => parsed(file.slice(Span::new(block.open_brace, block.span.end))),
    }
}

fn parsed(text: &str) -> Result<Code, String> {
    let code = Pattern::parse(text).map(|it| it.code());
    code.ok_or_else(|| "Its arguments do not make an object as they are written.".to_owned())
}

/// A list with an object for each block. Where there are several, each keeps the comments around it.
pub fn as_objects(
    file: &Arc<SourceFile>,
    parent: &Block,
    blocks: &[&Block],
) -> Result<Code, String> {
    let around = |block: &Block| match blocks.len() {
        1 => ["", ""],
        _ => {
            let whole = commented(file, parent, block);
            [Span::new(whole.start, block.span.start), Span::new(block.span.end, whole.end)]
                .map(|it| file.slice(it))
        }
    };
    let line = |block: &Block, code: String| {
        let [above, beside] = around(block);
        format!("{above}{}{code},{beside}\n", comments_besides(file, block.span, &code))
    };
    let mut lists = Vec::new();
    for run in blocks.chunk_by(|a, b| a.kind != "dynamic" && b.kind != "dynamic") {
        lists.push(match run {
            [only] if only.kind == "dynamic" => (Some(*only), generated(file, only)?.to_string()),
            _ => {
                let lines = run.iter().map(|it| Ok(line(it, as_object(file, it)?.to_string())));
                (None, format!("[\n{}]", lines.collect::<Result<String, String>>()?))
            }
        });
    }
    if let [(_, only)] = &lists[..] {
        return parsed(only);
    }
    let argument = |(dynamic, list): (Option<&Block>, String)| match dynamic {
        Some(block) => line(block, list),
        None => list + ",\n",
    };
    parsed(&format!("concat(\n{})", String::from_iter(lists.into_iter().map(argument))))
}

/// A `dynamic` block as a `for`.
fn generated(file: &Arc<SourceFile>, block: &Block) -> Result<Code, String> {
    let parts = (block.dynamic_iterator(), block.body.attribute("for_each"), content_of(block));
    let (Some(iterator), Some(for_each), Some(content)) = parts else {
        return Err("The `dynamic` block lacks its `for_each` or its `content`.".to_owned());
    };
    let object = as_object(file, content)?;
    let key = make::name(&free_name("key", |name| {
        name == iterator || object.any(&|it| it.is_name(name) || it.binds(name))
    }));
    let element = make::name(iterator);
    let object = object.replacing(&|part| match part.as_named(iterator) {
        _ if part.as_for().is_some_and(|it| it.names.binds(iterator)) => Some(part.clone()),
        Some("key") => Some(key.clone()),
        Some("value") => Some(element.clone()),
        _ => {
            part.is_name(iterator).then(|| code!("{ key = _key, value = _element }", key, element))
        }
    });
    let collection = Code::of_argument(Argument { file, attribute: for_each });
    Ok(match object.any(&|it| *it == key) {
        true => code!(
            "[\nfor _key, _element in _collection : _object\n]",
            key,
            element,
            collection,
            object
        ),
        false => code!("[\nfor _element in _collection : _object\n]", element, collection, object),
    })
}

/// Those in `span` that `code` lacks, a line each.
fn comments_besides(file: &SourceFile, span: Span, code: &str) -> String {
    let written = file.slice(span);
    let all = comments(written).into_iter().map(|it| &written[it.range()]);
    all.filter(|comment| !code.contains(comment)).flat_map(|it| [it, "\n"]).collect()
}

/// Where the code in `block` names the iterator `name` of a `dynamic` block around it.
pub fn uses_of(block: &Block, name: &str) -> Vec<Span> {
    let own =
        block.body.attributes.iter().filter(|it| block.kind != "dynamic" || it.name != "iterator");
    let inner = block.body.blocks.iter().filter(|_| block.dynamic_iterator() != Some(name));
    let own = own.flat_map(|it| it.value.spans_of_name(name));
    own.chain(inner.flat_map(|it| uses_of(it, name))).collect()
}

pub fn from_attribute(
    site: Site<'_>,
    argument: Argument<'_>,
    AttributeToBlocks { to, for_each, content, .. }: &AttributeToBlocks,
) -> Result<Edit, String> {
    if !site.beside(to).blocks().is_empty() {
        return Err(format!("There are `{to}` blocks as well."));
    }
    let (values, old) = (site.values(), Code::of_argument(argument));
    let collection = match for_each {
        Some(pattern) => values.build(pattern, &with(&site.holes(pattern), VALUE, &old)),
        None => old.unwrapped(),
    };
    let block = |kind: &str, key: &Code, element: &Code| {
        let object = content.as_ref().map_or_else(
            || element.clone(),
            |it| values.build(it, &with(&with(&site.holes(it), KEY, key), VALUE, element)),
        );
        let items = (*object.kind() == Kind::Object).then(|| object.parts().chunks(2));
        let add = |block: NewBlock, item: &[Code]| {
            Some(block.argument(item[0].as_str().filter(|it| is_identifier(it))?, &item[1]))
        };
        let block = items.and_then(|mut items| items.try_fold(NewBlock::new(kind, &[]), add));
        block.ok_or_else(|| {
            "Its elements are not written as objects, so tffix cannot tell their arguments."
                .to_owned()
        })
    };
    let may_be_null = !values.is_never_null(&old);
    let blocks = match collection.kind() {
        _ if *old.kind() == Kind::Null => Vec::new(),
        Kind::Tuple if !may_be_null => {
            let elements = collection.parts().iter().enumerate();
            elements.map(|(at, it)| block(to, &make::count(at), it)).collect::<Result<_, _>>()?
        }
        _ => {
            let iterator = make::name(to);
            let content =
                block("content", &iterator.attribute("key"), &iterator.attribute("value"))?;
            let guarded = code!("_old == null ? [] : _collection", old, collection);
            let dynamic = NewBlock::new("dynamic", &[to]);
            vec![
                dynamic
                    .argument("for_each", if may_be_null { &guarded } else { &collection })
                    .blank_line()
                    .nested(&content),
            ]
        }
    };
    let (file, span, mut changes) = (site.file(), argument.attribute.span, ChangeSet::default());
    if blocks.is_empty() {
        changes.remove_item(file, span);
    } else {
        let whole = with_comments(file, Some(site.parent), span);
        let code = Vec::from_iter(blocks.iter().map(NewBlock::print)).join("\n\n");
        changes.remove_item(file, whole);
        changes.add_own_block(file, site.parent, &(comments_besides(file, whole, &code) + &code));
    }
    Ok(Edit { claims: vec![site.beside(to).claim()], ..changes.into() })
}
