//! Code that reads an element, or gives a default where there is none.

use super::rewriter::{Rewriter, Style};
use super::traversal::{Traversal, TypedStep};
use crate::eval::value::Type;
use crate::eval::{one_line, step_name};
use crate::rewrite::names::free_binding;
use crate::rewrite::{Code, code, make};
use crate::semantic::{Defaults, StaticType, TypeKind};
use crate::syntax::{Step, StepKind, is_identifier};

impl<'p> Rewriter<'_, 'p> {
    /// What `traversal` leads to, or else `default`.
    pub fn read(&self, traversal: &Traversal<'p>, default: &Code) -> Option<Code> {
        let (first, later) = traversal.steps.split_first().filter(|_| !traversal.has_splat())?;
        let is_there = first.container.is_infallible && !first.container.is_nullable;
        if is_there && traversal.fallible_steps().len() == 1 && !later.is_empty() {
            return Some(self.element_of_each(&traversal.start, first, Some(traversal), default));
        }
        let is_short = later.len() <= 1 || self.is_before_1_6;
        is_short.then(|| self.chain(traversal, &traversal.steps, default)).flatten().or_else(|| {
            let last = traversal.steps.last().filter(|last| self.may_list_keys(last.step))?;
            Some(code!(
                "lookup({ for _each in try(keys(_it), []) : _each => _it[_each] }, _key, _default)",
                each = self.binding("key"),
                it = traversal.before(last),
                key = self.key(last.step),
                default,
            ))
        })
    }

    /// Whether `try(keys(...), [])` may tell if `step` succeeds.
    pub fn may_list_keys(&self, step: &'p Step) -> bool {
        !self.is_position(step) && !self.is_before_1_6 && self.style == Style::Idiomatic
    }

    /// Takes `steps` one at a time, where each container is known to be a mapping or a list.
    pub fn chain(
        &self,
        traversal: &Traversal<'p>,
        steps: &[TypedStep<'p>],
        last_default: &Code,
    ) -> Option<Code> {
        let mut code = traversal.start_type.is_infallible.then(|| traversal.start.clone())?;
        for (place, typed) in steps.iter().enumerate() {
            let TypedStep { step, container, result, .. } = typed;
            let default = &match steps.get(place + 1) {
                None => last_default.clone(),
                Some(next) if self.is_position(next.step) => code!("[]"),
                Some(_) if result.is_nullable => make::null(),
                Some(_) => code!("{}"),
            };
            code = match container.kind {
                TypeKind::List(_) if !container.is_nullable => {
                    self.element_of_each(&code, typed, None, default)
                }
                TypeKind::Any if self.is_before_1_6 && !self.is_position(step) => {
                    let container = StaticType { is_nullable: true, ..container.clone() };
                    self.entry(&code, &container, step, default)
                        .at_risk(risk_of_other_type(&traversal.before(typed)))
                }
                TypeKind::Nothing if !self.is_position(step) => {
                    self.entry(&code, container, step, default)
                }
                _ if container.is_mapping() => self.entry(&code, container, step, default),
                _ => return None,
            };
        }
        Some(code)
    }

    fn entry(&self, mapping: &Code, ty: &StaticType, step: &'p Step, default: &Code) -> Code {
        let takes_default = match &ty.kind {
            _ if *default == make::null() => true,
            TypeKind::Mapping(_, Defaults::Of(element)) => match element {
                Type::List(_) => *default == code!("[]"),
                Type::Map(_) => *default == code!("{}"),
                Type::String => default.as_str() == Some(""),
                _ => false,
            },
            _ => true,
        };
        let key = self.key(step);
        // `merge` skips a null, and with an object among its arguments gives an object.
        match step_name(step).filter(|name| is_identifier(name)) {
            _ if takes_default && !ty.is_nullable => {
                code!("lookup(_mapping, _key, _default)", mapping, key, default)
            }
            Some(name) => {
                let defaults = make::object([(make::string(name), default.clone())]);
                code!("merge(_defaults, _mapping)", defaults, mapping).attribute(name)
            }
            None => code!("lookup(merge({}, _mapping), _key, _default)", mapping, key, default),
        }
    }

    /// `collection[step]`, and then the later steps of `whole`, which every element can take.
    fn element_of_each(
        &self,
        collection: &Code,
        step: &TypedStep<'p>,
        whole: Option<&Traversal<'p>>,
        default: &Code,
    ) -> Code {
        let key = self.key(step.step);
        if matches!(step.container.kind, TypeKind::List(_)) && key == make::count(0) {
            let splat = whole.map(|it| it.with_later_steps(&code!("_collection[*]", collection)));
            let list = splat.unwrap_or_else(|| collection.clone());
            return code!("concat(_list, [_default])[0]", list, default);
        }
        let (each, item) = (self.binding("key"), self.binding("item"));
        code!(
            "lookup({ for _each, _item in _collection : _each => _value }, _key, _default)",
            value = whole.map_or_else(|| item.clone(), |it| it.with_later_steps(&item)),
            each,
            item,
            collection,
            key,
            default,
        )
    }

    /// The key of `step`. One that is null or fails found nothing, and must not raise an error now.
    pub fn key(&self, step: &'p Step) -> Code {
        let node = match &step.kind {
            StepKind::Index(key) => self.call.child(key),
            StepKind::LegacyIndex(index) => return make::count(*index as usize),
            _ => return make::string(step.attribute().map_or("", |name| name)),
        };
        let (key, ty) = (Code::of(&node), self.type_of(&node));
        let is_given = node.scope.caller().is_none()
            && matches!(node.expr.as_reference(), Some(("var", _)))
            && node.value().is_ok_and(|value| !value.is_null());
        match (ty.is_infallible, ty.is_nullable) {
            (false, true) => code!(r#"try(coalesce(_key), "")"#, key),
            (false, false) => code!(r#"try(_key, "")"#, key),
            (true, true) if !is_given => code!(r#"_key == null ? "" : _key"#, key),
            (true, _) => key,
        }
    }

    pub fn is_position(&self, step: &'p Step) -> bool {
        match &step.kind {
            StepKind::Index(key) => {
                matches!(self.type_of(&self.call.child(key)).kind, TypeKind::NumberOrBool)
            }
            kind => matches!(kind, StepKind::LegacyIndex(_)),
        }
    }

    fn binding(&self, name: &str) -> Code {
        free_binding(name, &[&Code::of(self.call)])
    }
}

pub fn risk_of_other_type(container: &Code) -> String {
    format!(
        "If `{}` is ever not a map, an object or null, the plan fails where it used to fall back.",
        one_line(&container.to_string())
    )
}
