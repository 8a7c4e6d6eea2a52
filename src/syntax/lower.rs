//! From hcl-edit's tree of a skeleton to ours, with names and literals read from the source.

use hcl_edit::expr::{self as hcl, Expression, TraversalOperator};
use hcl_edit::structure::{self, BlockLabel, Structure};
use hcl_edit::template::{Directive, Element};
use hcl_edit::{Decorated, Ident};
use rustc_hash::{FxBuildHasher, FxHashSet};
use smol_str::SmolStr;

use super::literal::{template_literals, unquote};
use super::skeleton::{ALREADY_SET, Skeleton};
use super::*;

type Lowered<T> = Result<T, SyntaxError>;
type Literals = std::vec::IntoIter<SmolStr>;

impl Skeleton<'_> {
    /// `brace` is the offset of the one that opens it.
    pub fn body(&self, body: &structure::Body, brace: Option<u32>) -> Lowered<Body> {
        let (count, plain_lines) = (body.attributes().count(), self.plain_lines(brace));
        let mut attributes = Vec::with_capacity(count + plain_lines.len());
        let mut blocks = Vec::with_capacity(body.len() - count);
        for (name, value) in plain_lines {
            let span = Span::new(name.span.start, extent(value).end);
            attributes.push(Attribute {
                name: self.text(name).into(),
                span,
                value: self.plain(value)?,
            });
        }
        for item in body {
            match item {
                Structure::Attribute(attribute) => {
                    let value = self.expression(&attribute.value)?;
                    let span = Span::new(self.span_of(&attribute.key).start, value.span.end);
                    attributes.push(Attribute { name: self.name(&attribute.key)?, span, value });
                }
                Structure::Block(block) => blocks.push(self.block(block)?),
            }
        }
        attributes.sort_by_key(|attribute| attribute.span.start);
        let mut names = FxHashSet::with_capacity_and_hasher(attributes.len(), FxBuildHasher);
        if let Some(again) = attributes.iter().find(|attribute| !names.insert(&attribute.name)) {
            return Err(SyntaxError::new(again.span.start, ALREADY_SET));
        }
        Ok(Body { attributes: attributes.into(), blocks: blocks.into() })
    }

    fn block(&self, block: &structure::Block) -> Lowered<Block> {
        let labels = exactly(block.labels.iter(), |label| match label {
            BlockLabel::Ident(name) => self.name(name),
            BlockLabel::String(text) => unquote(self.source, self.span_of(text)),
        })?;
        let brace = self.tokens_of(block).iter().find(|token| token.kind == TokenKind::OpenBrace);
        let open_brace = brace.map_or(0, |token| token.span.start);
        Ok(Block {
            kind: self.name(&block.ident)?,
            labels,
            span: self.span_of(block),
            open_brace,
            body: self.body(&block.body, Some(open_brace))?,
        })
    }

    pub fn expression(&self, expression: &Expression) -> Lowered<Expr> {
        let tokens = self.tokens_of(expression);
        let span = extent(tokens);
        let kind = match expression {
            Expression::Number(_) => self.number(tokens)?,
            Expression::Null(_)
            | Expression::Bool(_)
            | Expression::Variable(_)
            | Expression::String(_)
            | Expression::HeredocTemplate(_) => return self.plain(tokens),
            Expression::StringTemplate(template) => match template.as_single_element() {
                Some(Element::Interpolation(only)) => ExprKind::Wrapped(self.boxed(&only.expr)?),
                _ => ExprKind::Template(self.parts(template, &mut self.literals(tokens)?)?),
            },
            Expression::Array(items) if tokens[0].kind == TokenKind::OpenBrace => {
                self.object(items, span.start)?
            }
            Expression::Array(items) => {
                ExprKind::Tuple(exactly(items.iter(), |item| self.expression(item))?)
            }
            Expression::Object(_) => return Err(SyntaxError::new(span.start, "expected `for`")),
            Expression::Parenthesis(inner) => ExprKind::Wrapped(self.boxed(inner.inner())?),
            Expression::ForExpr(each) => self.for_expression(each)?,
            Expression::Conditional(choice) => self.conditional(choice)?,
            Expression::FuncCall(call) => self.call(call)?,
            Expression::UnaryOp(operation) => {
                let operator = match *operation.operator {
                    hcl::UnaryOperator::Neg => UnaryOperator::Negate,
                    hcl::UnaryOperator::Not => UnaryOperator::Not,
                };
                ExprKind::Unary(operator, self.boxed(&operation.expr)?)
            }
            Expression::BinaryOp(operation) => self.binary(operation)?,
            Expression::Traversal(traversal) => match self.tokens_of(&traversal.expr) {
                base @ [Token { kind: TokenKind::Identifier, .. }, ..]
                    if traversal.expr.is_variable() =>
                {
                    self.reference(base, &traversal.operators)?
                }
                _ => {
                    let steps = exactly(traversal.operators.iter(), |step| self.step(step))?;
                    ExprKind::Traversal(self.boxed(&traversal.expr)?, steps)
                }
            },
        };
        Ok(Expr { span, kind })
    }

    /// A literal, a string with nothing interpolated, or a name and its attribute steps.
    fn plain(&self, tokens: &[Token]) -> Lowered<Expr> {
        let span = extent(tokens);
        let kind = match (tokens[0].kind, self.text(tokens[0])) {
            (TokenKind::Identifier, "null") => ExprKind::Null,
            (TokenKind::Identifier, word @ ("true" | "false")) => ExprKind::Bool(word == "true"),
            (TokenKind::Identifier, _) => self.reference(tokens, &[])?,
            (TokenKind::Number, _) => self.number(tokens)?,
            (_, "\"") => ExprKind::String(unquote(self.source, span)?),
            _ => ExprKind::String(self.literals(tokens)?.next().unwrap_or_default()),
        };
        Ok(Expr { span, kind })
    }

    fn boxed(&self, expression: &Expression) -> Lowered<Box<Expr>> {
        self.expression(expression).map(Box::new)
    }

    /// The name and attribute steps in `tokens`, which hcl-edit saw as one name, and `more` steps.
    fn reference(
        &self,
        tokens: &[Token],
        more: &[Decorated<TraversalOperator>],
    ) -> Lowered<ExprKind> {
        let name = ExprKind::Name(self.text(tokens[0]).into());
        if tokens.len() == 1 && more.is_empty() {
            return Ok(name);
        }
        let mut steps = Vec::with_capacity(tokens.len() / 2 + more.len());
        steps.extend(tokens[1..].chunks_exact(2).map(|step| Step {
            span: extent(step),
            kind: StepKind::Attribute(self.text(step[1]).into()),
        }));
        for step in more {
            steps.push(self.step(step)?);
        }
        Ok(ExprKind::Traversal(Box::new(Expr { span: tokens[0].span, kind: name }), steps.into()))
    }

    /// hcl-edit takes a minus sign for part of the number.
    fn number(&self, tokens: &[Token]) -> Lowered<ExprKind> {
        let negative = tokens[0].kind == TokenKind::Operator;
        let digits = tokens.iter().position(|token| token.kind == TokenKind::Number);
        let span = extent(&tokens[digits.unwrap_or(0)..]);
        match self.source[span.range()].parse::<f64>() {
            Ok(value) => Ok(ExprKind::Number(if negative { -value } else { value })),
            Err(_) => Err(SyntaxError::new(span.start, "expected a number")),
        }
    }

    fn object(&self, keys_and_values: &hcl::Array, brace: u32) -> Lowered<ExprKind> {
        let plain_lines = self.plain_lines(Some(brace));
        let mut items = Vec::with_capacity(keys_and_values.len() / 2 + plain_lines.len());
        for (name, value) in plain_lines {
            let key = Expr { span: name.span, kind: ExprKind::String(self.text(name).into()) };
            items.push(ObjectItem { key, value: self.plain(value)? });
        }
        let mut parts = keys_and_values.iter();
        while let (Some(key), Some(value)) = (parts.next(), parts.next()) {
            let mut key = self.expression(key)?;
            if matches!(key.kind, ExprKind::Name(_) | ExprKind::Null | ExprKind::Bool(_)) {
                key.kind = ExprKind::String(self.source[key.span.range()].into());
            }
            items.push(ObjectItem { key, value: self.expression(value)? });
        }
        items.sort_by_key(|item| item.key.span.start);
        Ok(ExprKind::Object(items.into()))
    }

    fn for_expression(&self, each: &hcl::ForExpr) -> Lowered<ExprKind> {
        let hcl::ForIntro { key_var, value_var, collection_expr, .. } = &each.intro;
        Ok(ExprKind::For(Box::new(For {
            clause: self.clause(key_var.as_ref(), value_var, collection_expr)?,
            key: each.key_expr.as_ref().map(|key| self.expression(key)).transpose()?,
            value: self.expression(&each.value_expr)?,
            groups: each.grouping,
            condition: each.cond.as_ref().map(|test| self.expression(&test.expr)).transpose()?,
        })))
    }

    fn clause(
        &self,
        key: Option<&Decorated<Ident>>,
        value: &Decorated<Ident>,
        collection: &Expression,
    ) -> Lowered<ForClause> {
        let start = self.span_of(key.unwrap_or(value)).start;
        Ok(ForClause {
            key_name: key.map(|key| self.name(key)).transpose()?,
            value_name: self.name(value)?,
            names_span: Span::new(start, self.span_of(value).end),
            collection: self.expression(collection)?,
        })
    }

    fn conditional(&self, choice: &hcl::Conditional) -> Lowered<ExprKind> {
        Ok(ExprKind::Conditional(Box::new([
            self.expression(&choice.cond_expr)?,
            self.expression(&choice.true_expr)?,
            self.expression(&choice.false_expr)?,
        ])))
    }

    fn call(&self, call: &hcl::FuncCall) -> Lowered<ExprKind> {
        let mut name = self.name(&call.name.name)?;
        if call.name.is_namespaced() {
            let namespace = exactly(call.name.namespace.iter(), |part| self.name(part))?;
            name = format!("{}::{name}", namespace.join("::")).into();
        }
        let arguments = exactly(call.args.iter(), |argument| self.expression(argument))?;
        Ok(ExprKind::Call(Box::new(Call { name, arguments, expands: call.args.expand_final() })))
    }

    fn binary(&self, operation: &hcl::BinaryOp) -> Lowered<ExprKind> {
        let operator = match *operation.operator {
            hcl::BinaryOperator::Or => BinaryOperator::Or,
            hcl::BinaryOperator::And => BinaryOperator::And,
            hcl::BinaryOperator::Eq => BinaryOperator::Equal,
            hcl::BinaryOperator::NotEq => BinaryOperator::NotEqual,
            hcl::BinaryOperator::Less => BinaryOperator::Less,
            hcl::BinaryOperator::LessEq => BinaryOperator::LessOrEqual,
            hcl::BinaryOperator::Greater => BinaryOperator::Greater,
            hcl::BinaryOperator::GreaterEq => BinaryOperator::GreaterOrEqual,
            hcl::BinaryOperator::Plus => BinaryOperator::Add,
            hcl::BinaryOperator::Minus => BinaryOperator::Subtract,
            hcl::BinaryOperator::Mul => BinaryOperator::Multiply,
            hcl::BinaryOperator::Div => BinaryOperator::Divide,
            hcl::BinaryOperator::Mod => BinaryOperator::Modulo,
        };
        let left = self.expression(&operation.lhs_expr)?;
        Ok(ExprKind::Binary(operator, Box::new([left, self.expression(&operation.rhs_expr)?])))
    }

    fn step(&self, step: &Decorated<TraversalOperator>) -> Lowered<Step> {
        let tokens = self.tokens_of(step);
        let kind = match step.value() {
            TraversalOperator::GetAttr(_) => {
                let last = tokens[tokens.len() - 1];
                if last.kind != TokenKind::Identifier {
                    let cause = "expected an attribute name after `.`";
                    return Err(SyntaxError::new(tokens[0].span.end, cause));
                }
                StepKind::Attribute(self.text(last).into())
            }
            TraversalOperator::Index(index) => StepKind::Index(self.boxed(index)?),
            TraversalOperator::LegacyIndex(_) => StepKind::LegacyIndex(
                self.text(tokens[tokens.len() - 1]).parse().unwrap_or(u32::MAX),
            ),
            TraversalOperator::FullSplat(_) => StepKind::Splat,
            TraversalOperator::AttrSplat(_) => StepKind::LegacySplat,
        };
        Ok(Step { span: extent(tokens), kind })
    }

    fn literals(&self, template: &[Token]) -> Lowered<Literals> {
        Ok(template_literals(self.source, template)?.into_iter())
    }

    fn parts<'e>(
        &self,
        elements: impl IntoIterator<Item = &'e Element>,
        literals: &mut Literals,
    ) -> Lowered<Box<[TemplatePart]>> {
        exactly(elements.into_iter(), |element| match element {
            Element::Literal(_) => Ok(TemplatePart::Literal(literals.next().unwrap_or_default())),
            Element::Interpolation(part) => {
                self.expression(&part.expr).map(TemplatePart::Interpolation)
            }
            Element::Directive(directive) => self.directive(directive, literals),
        })
    }

    fn directive(&self, directive: &Directive, literals: &mut Literals) -> Lowered<TemplatePart> {
        Ok(match directive {
            Directive::If(choice) => TemplatePart::If(Box::new(TemplateIf {
                condition: self.expression(&choice.if_expr.cond_expr)?,
                then: self.parts(&choice.if_expr.template, literals)?,
                otherwise: match &choice.else_expr {
                    Some(otherwise) => self.parts(&otherwise.template, literals)?,
                    None => Box::default(),
                },
            })),
            Directive::For(each) => {
                let head = &each.for_expr;
                let clause =
                    self.clause(head.key_var.as_ref(), &head.value_var, &head.collection_expr)?;
                let body = self.parts(&head.template, literals)?;
                TemplatePart::For(Box::new(TemplateFor { clause, body }))
            }
        })
    }

    fn name(&self, name: &Decorated<Ident>) -> Lowered<SmolStr> {
        match self.tokens_of(name) {
            [only] => Ok(self.text(*only).into()),
            tokens => Err(SyntaxError::new(tokens[0].span.start, "expected a plain name")),
        }
    }

    fn text(&self, token: Token) -> &str {
        &self.source[token.span.range()]
    }

    fn span_of(&self, node: &impl hcl_edit::Span) -> Span {
        extent(self.tokens_of(node))
    }

    /// Never empty.
    fn tokens_of(&self, node: &impl hcl_edit::Span) -> &[Token] {
        &self.tokens[self.token_range(node.span().expect("a parsed node has a span"))]
    }
}

fn extent(tokens: &[Token]) -> Span {
    Span::new(tokens[0].span.start, tokens[tokens.len() - 1].span.end)
}

/// Collects into a slice that is allocated once, which collecting a `Result` would not do.
fn exactly<T, U>(
    items: impl Iterator<Item = T>,
    mut lower: impl FnMut(T) -> Lowered<U>,
) -> Lowered<Box<[U]>> {
    let mut lowered = Vec::with_capacity(items.size_hint().0);
    for item in items {
        lowered.push(lower(item)?);
    }
    Ok(lowered.into())
}
