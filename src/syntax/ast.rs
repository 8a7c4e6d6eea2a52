//! The tree. It is never printed: edits splice the source at spans.

use std::ops::Range;

use smol_str::SmolStr;

/// Byte offsets into a file's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: u32, end: u32) -> Self {
        Self { start, end }
    }

    pub fn at(offset: u32) -> Self {
        Self::new(offset, offset)
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }
}

#[derive(Debug, Default)]
pub struct Body {
    pub attributes: Box<[Attribute]>,
    pub blocks: Box<[Block]>,
}

impl Body {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub fn blocks_of<'a>(&'a self, kind: &str) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().filter(move |block| block.kind == kind)
    }

    /// Visits the value of each attribute, in nested blocks too.
    pub fn for_each_value<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        self.attributes.iter().for_each(|attribute| visit(&attribute.value));
        self.blocks.iter().for_each(|block| block.body.for_each_value(visit));
    }
}

#[derive(Debug)]
pub struct Attribute {
    pub name: SmolStr,
    /// From the name to the end of the value.
    pub span: Span,
    pub value: Expr,
}

impl Attribute {
    pub fn name_span(&self) -> Span {
        Span::new(self.span.start, self.span.start + self.name.len() as u32)
    }
}

#[derive(Debug)]
pub struct Block {
    pub kind: SmolStr,
    pub labels: Box<[SmolStr]>,
    /// From the kind through the closing brace.
    pub span: Span,
    pub open_brace: u32,
    pub body: Body,
}

impl Block {
    /// The name that a `dynamic` block binds.
    pub fn dynamic_iterator(&self) -> Option<&str> {
        let label = self.labels.first().filter(|_| self.kind == "dynamic")?;
        let named = self.body.attribute("iterator").and_then(|it| it.value.as_reference());
        Some(named.map_or(label, |(name, _)| name))
    }
}

#[derive(Debug)]
pub struct Expr {
    /// A string's includes its quotes; a heredoc's runs from `<<` through the closing delimiter.
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Debug)]
pub enum ExprKind {
    Null,
    Bool(bool),
    Number(f64),
    /// A quoted string or heredoc with nothing interpolated, or a bare object key. Decoded.
    String(SmolStr),
    Template(Box<[TemplatePart]>),
    /// `(x)`, or the old-style `"${x}"`: both are exactly `x`.
    Wrapped(Box<Expr>),
    Tuple(Box<[Expr]>),
    Object(Box<[ObjectItem]>),
    /// A bare name: `var`, `local`, a resource type, a `for` variable.
    Name(SmolStr),
    /// Never nested directly: `a.b[0].c` is one base and three steps.
    Traversal(Box<Expr>, Box<[Step]>),
    Call(Box<Call>),
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<[Expr; 2]>),
    /// The condition, then the two results.
    Conditional(Box<[Expr; 3]>),
    For(Box<For>),
}

#[derive(Debug)]
pub struct ObjectItem {
    pub key: Expr,
    pub value: Expr,
}

#[derive(Debug)]
pub struct Step {
    /// Includes the dot or the brackets.
    pub span: Span,
    pub kind: StepKind,
}

#[derive(Debug)]
pub enum StepKind {
    Attribute(SmolStr),
    Index(Box<Expr>),
    /// `.0`
    LegacyIndex(u32),
    /// `[*]`, which covers every later step.
    Splat,
    /// `.*`, which covers the attribute and legacy index steps that follow it directly.
    LegacySplat,
}

#[derive(Debug)]
pub struct Call {
    /// With its namespace, if any: `provider::aws::arn_parse`.
    pub name: SmolStr,
    pub arguments: Box<[Expr]>,
    /// The last argument is followed by `...`.
    pub expands: bool,
}

/// The `for k, v in collection` of a `for` expression or a template directive.
#[derive(Debug)]
pub struct ForClause {
    pub key_name: Option<SmolStr>,
    pub value_name: SmolStr,
    /// Covers `k, v`.
    pub names_span: Span,
    pub collection: Expr,
}

#[derive(Debug)]
pub struct For {
    pub clause: ForClause,
    /// Present in the `{ for }` form.
    pub key: Option<Expr>,
    pub value: Expr,
    pub groups: bool,
    pub condition: Option<Expr>,
}

#[derive(Debug)]
pub enum TemplatePart {
    /// Decoded, with `~` stripping and `<<-` indentation already applied.
    Literal(SmolStr),
    Interpolation(Expr),
    If(Box<TemplateIf>),
    For(Box<TemplateFor>),
}

#[derive(Debug)]
pub struct TemplateIf {
    pub condition: Expr,
    pub then: Box<[TemplatePart]>,
    pub otherwise: Box<[TemplatePart]>,
}

#[derive(Debug)]
pub struct TemplateFor {
    pub clause: ForClause,
    pub body: Box<[TemplatePart]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Not,
    Negate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}

impl Expr {
    /// The expression inside any parentheses or `"${...}"`.
    pub fn unwrapped(&self) -> &Expr {
        match &self.kind {
            ExprKind::Wrapped(inner) => inner.unwrapped(),
            _ => self,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.unwrapped().kind {
            ExprKind::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_call(&self) -> Option<&Call> {
        match &self.unwrapped().kind {
            ExprKind::Call(call) => Some(call),
            _ => None,
        }
    }

    /// The function that it calls and the arguments, unless the last is followed by `...`.
    pub fn as_plain_call(&self) -> Option<(&str, &[Expr])> {
        self.as_call().filter(|call| !call.expands).map(|call| (&*call.name, &*call.arguments))
    }

    pub fn arguments_of(&self, function: &str) -> Option<&[Expr]> {
        self.as_plain_call().filter(|(name, _)| *name == function).map(|(_, arguments)| arguments)
    }

    /// Whether it is the bare `name`, as a `for` variable is written.
    pub fn is_name(&self, name: &str) -> bool {
        matches!(&self.unwrapped().kind, ExprKind::Name(own) if own == name)
    }

    /// The start of a traversal, up to the step at `place`: all of it, past the last.
    pub fn span_before_step(&self, place: usize) -> Span {
        match &self.kind {
            ExprKind::Traversal(base, steps) if place < steps.len() => {
                let end = place.checked_sub(1).map_or(base.span.end, |last| steps[last].span.end);
                Span::new(self.span.start, end)
            }
            _ => self.span,
        }
    }

    /// The name that a reference starts with, and its steps. Does not look inside parentheses.
    pub fn as_reference(&self) -> Option<(&str, &[Step])> {
        match &self.kind {
            ExprKind::Name(name) => Some((name, &[])),
            ExprKind::Traversal(base, steps) => match &base.kind {
                ExprKind::Name(name) => Some((name, steps)),
                _ => None,
            },
            _ => None,
        }
    }
}

impl Step {
    pub fn is_splat(&self) -> bool {
        matches!(self.kind, StepKind::Splat | StepKind::LegacySplat)
    }

    pub fn attribute(&self) -> Option<&SmolStr> {
        match &self.kind {
            StepKind::Attribute(name) => Some(name),
            _ => None,
        }
    }
}

impl ForClause {
    pub fn binds(&self, name: &str) -> bool {
        self.value_name == name || self.key_name.as_deref() == Some(name)
    }
}
