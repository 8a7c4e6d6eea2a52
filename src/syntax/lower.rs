//! From hcl-edit's tree of a skeleton to ours, with names and literals read from the source.

use hcl_edit::expr::{self as hcl, Expression, TraversalOperator};
use hcl_edit::structure::{self, BlockLabel, Structure};
use hcl_edit::template::{Directive, Element};
use hcl_edit::{Decorated, Ident};
use smol_str::SmolStr;

use super::literal::{template_literals, unquote};
use super::skeleton::Skeleton;
use super::token::TokenKind;
use super::*;

type Lowered<T> = Result<T, SyntaxError>;
type Literals = std::vec::IntoIter<SmolStr>;

impl Skeleton<'_> {
    pub fn body(&self, body: &structure::Body) -> Lowered<Body> {
        let count = body.attributes().count();
        let mut attributes = Vec::with_capacity(count);
        let mut blocks = Vec::with_capacity(body.len() - count);
        for item in body {
            match item {
                Structure::Attribute(attribute) => {
                    let value = self.expression(&attribute.value)?;
                    let span = Span::new(self.span_of(&attribute.key).start, value.span.end);
                    attributes.push(Attribute { name: self.name(&attribute.key), span, value });
                }
                Structure::Block(block) => blocks.push(self.block(block)?),
            }
        }
        Ok(Body { attributes: attributes.into(), blocks: blocks.into() })
    }

    fn block(&self, block: &structure::Block) -> Lowered<Block> {
        let labels = exactly(block.labels.iter(), |label| match label {
            BlockLabel::Ident(name) => Ok(self.name(name)),
            BlockLabel::String(text) => unquote(self.source, self.span_of(text)),
        })?;
        let header = &self.tokens[self.first_token(block)..];
        let brace = header.iter().find(|token| token.kind == TokenKind::OpenBrace);
        Ok(Block {
            kind: self.name(&block.ident),
            labels,
            span: self.span_of(block),
            open_brace: brace.map_or(0, |token| token.span.start),
            body: self.body(&block.body)?,
        })
    }

    pub fn expression(&self, expression: &Expression) -> Lowered<Expr> {
        let span = self.span_of(expression);
        let text = &self.source[span.range()];
        let kind = match expression {
            Expression::Null(_) => ExprKind::Null,
            Expression::Bool(value) => ExprKind::Bool(**value),
            Expression::Number(_) => self.number(expression)?,
            Expression::String(_) if text.starts_with('"') && self.is_delimited(expression) => {
                ExprKind::String(unquote(self.source, span)?)
            }
            Expression::String(_) | Expression::HeredocTemplate(_) => {
                ExprKind::String(self.literals(expression)?.next().unwrap_or_default())
            }
            Expression::StringTemplate(template) => match template.as_single_element() {
                Some(Element::Interpolation(only)) => ExprKind::Wrapped(self.boxed(&only.expr)?),
                _ => ExprKind::Template(self.parts(template, &mut self.literals(expression)?)?),
            },
            Expression::Array(items) if text.starts_with('{') => self.object(items)?,
            Expression::Array(items) => {
                ExprKind::Tuple(exactly(items.iter(), |item| self.expression(item))?)
            }
            Expression::Object(_) => return Err(SyntaxError::new(span.start, "expected `for`")),
            Expression::Parenthesis(inner) => ExprKind::Wrapped(self.boxed(inner.inner())?),
            Expression::Variable(_) => ExprKind::Name(text.into()),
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
            Expression::Traversal(traversal) => {
                let steps = exactly(traversal.operators.iter(), |step| self.step(step))?;
                ExprKind::Traversal(self.boxed(&traversal.expr)?, steps)
            }
        };
        Ok(Expr { span, kind })
    }

    fn boxed(&self, expression: &Expression) -> Lowered<Box<Expr>> {
        self.expression(expression).map(Box::new)
    }

    /// A bare template has no quotes of its own, whatever its text starts with.
    fn is_delimited(&self, string: &Expression) -> bool {
        !self.tokens[self.first_token(string)].span.range().is_empty()
    }

    /// hcl-edit takes a minus sign for part of the number.
    fn number(&self, number: &Expression) -> Lowered<ExprKind> {
        let span = self.span_of(number);
        let negative = self.source[span.range()].starts_with('-');
        let mut tokens = self.tokens[self.first_token(number)..].iter();
        let digits = tokens.find(|token| token.kind == TokenKind::Number);
        let start = digits.map_or(span.start, |token| token.span.start);
        match self.source[Span::new(start, span.end).range()].parse::<f64>() {
            Ok(value) => Ok(ExprKind::Number(if negative { -value } else { value })),
            Err(_) => Err(SyntaxError::new(start, "expected a number")),
        }
    }

    fn object(&self, keys_and_values: &hcl::Array) -> Lowered<ExprKind> {
        let mut items = Vec::with_capacity(keys_and_values.len() / 2);
        let mut parts = keys_and_values.iter();
        while let (Some(key), Some(value)) = (parts.next(), parts.next()) {
            let mut key = self.expression(key)?;
            if matches!(key.kind, ExprKind::Name(_) | ExprKind::Null | ExprKind::Bool(_)) {
                key.kind = ExprKind::String(self.source[key.span.range()].into());
            }
            items.push(ObjectItem { key, value: self.expression(value)? });
        }
        Ok(ExprKind::Object(items.into()))
    }

    fn for_expression(&self, each: &hcl::ForExpr) -> Lowered<ExprKind> {
        let hcl::ForIntro { key_var, value_var, collection_expr, .. } = &each.intro;
        Ok(ExprKind::For(Box::new(For {
            iteration: self.iteration(key_var.as_ref(), value_var, collection_expr)?,
            key: each.key_expr.as_ref().map(|key| self.expression(key)).transpose()?,
            value: self.expression(&each.value_expr)?,
            groups: each.grouping,
            condition: each.cond.as_ref().map(|test| self.expression(&test.expr)).transpose()?,
        })))
    }

    fn iteration(
        &self,
        key: Option<&Decorated<Ident>>,
        value: &Decorated<Ident>,
        collection: &Expression,
    ) -> Lowered<Iteration> {
        let start = self.span_of(key.unwrap_or(value)).start;
        Ok(Iteration {
            key_name: key.map(|key| self.name(key)),
            value_name: self.name(value),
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
        let mut name = self.name(&call.name.name);
        for namespace in call.name.namespace.iter().rev() {
            name = smol_str::format_smolstr!("{}::{name}", self.name(namespace));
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
        let span = self.span_of(step);
        let last = || {
            let end = hcl_edit::Span::span(step).unwrap_or_default().end;
            &self.source[self.span(end - 1..end).range()]
        };
        let kind = match step.value() {
            TraversalOperator::GetAttr(_) => StepKind::Attribute(last().into()),
            TraversalOperator::Index(index) => StepKind::Index(self.boxed(index)?),
            TraversalOperator::LegacyIndex(_) => {
                StepKind::LegacyIndex(last().parse().unwrap_or(u32::MAX))
            }
            TraversalOperator::FullSplat(_) => StepKind::Splat,
            TraversalOperator::AttrSplat(_) => StepKind::LegacySplat,
        };
        Ok(Step { span, kind })
    }

    fn literals(&self, template: &Expression) -> Lowered<Literals> {
        Ok(template_literals(self.source, &self.tokens[self.first_token(template)..])?.into_iter())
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
                let iteration =
                    self.iteration(head.key_var.as_ref(), &head.value_var, &head.collection_expr)?;
                let body = self.parts(&head.template, literals)?;
                TemplatePart::For(Box::new(TemplateFor { iteration, body }))
            }
        })
    }

    fn name(&self, name: &Decorated<Ident>) -> SmolStr {
        self.source[self.span_of(name).range()].into()
    }

    fn span_of(&self, node: &impl hcl_edit::Span) -> Span {
        node.span().map_or_else(Span::default, |range| self.span(range))
    }

    fn first_token(&self, node: &impl hcl_edit::Span) -> usize {
        self.token_at(node.span().unwrap_or_default().start)
    }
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
