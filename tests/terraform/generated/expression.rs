//! Random expressions that are valid whatever their unknown parts turn out to be.

use fastrand::Rng;

/// In a template, a type's letter between `<` and `>` is a hole for an expression of that type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    Text,
    /// A string or null.
    Nullable,
    Bool,
    Integer,
    List,
    Set,
    Map,
    /// With a `name` and a nullable `id`.
    Object,
    MapOfObjects,
    ListOfObjects,
}

const LETTERS: [(char, Ty); 10] = [
    ('S', Ty::Text),
    ('N', Ty::Nullable),
    ('B', Ty::Bool),
    ('I', Ty::Integer),
    ('L', Ty::List),
    ('T', Ty::Set),
    ('M', Ty::Map),
    ('O', Ty::Object),
    ('P', Ty::MapOfObjects),
    ('Q', Ty::ListOfObjects),
];

/// The references in reach.
pub type Terms = Vec<(Ty, String)>;

/// Fills the holes of `template`, with operations nested at most `depth` deep.
pub fn fill(template: &str, depth: usize, terms: &Terms, rng: &mut Rng) -> String {
    let mut pieces = template.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (_, ty) = LETTERS.iter().find(|(letter, _)| piece.starts_with(*letter)).unwrap();
        text += &ty.expression(depth, terms, rng);
        text += &piece[2..];
    }
    text
}

pub fn pick<T: Clone>(choices: &[T], rng: &mut Rng) -> T {
    choices[rng.usize(..choices.len())].clone()
}

impl Ty {
    pub fn any(rng: &mut Rng) -> Self {
        pick(&LETTERS, rng).1
    }

    pub fn expression(self, depth: usize, terms: &Terms, rng: &mut Rng) -> String {
        let fits = |ty: Ty| ty == self || (ty, self) == (Ty::Text, Ty::Nullable);
        let fitting: Vec<_> = terms.iter().filter(|(ty, _)| fits(*ty)).collect();
        if depth > 0 && rng.u8(..100) < 45 {
            fill(pick(self.operations(), rng), depth - 1, terms, rng)
        } else if !fitting.is_empty() && rng.u8(..100) < 65 {
            pick(&fitting, rng).1.clone()
        } else {
            fill(pick(self.literals(), rng), 0, terms, rng)
        }
    }

    pub fn constant(self, rng: &mut Rng) -> String {
        self.expression(0, &Terms::new(), rng)
    }

    pub fn constraint(self, rng: &mut Rng) -> String {
        let id = pick(&["string", "optional(string)", r#"optional(string, "d")"#], rng);
        let object = format!("object({{ name = string, id = {id} }})");
        match self {
            Ty::Text | Ty::Nullable => "string".into(),
            Ty::Bool => "bool".into(),
            Ty::Integer => "number".into(),
            Ty::List => pick(&["list(string)", "list(string)", "list(any)"], rng).into(),
            Ty::Set => "set(string)".into(),
            Ty::Map => pick(&["map(string)", "map(string)", "map(any)"], rng).into(),
            Ty::Object => object,
            Ty::MapOfObjects => format!("map({object})"),
            Ty::ListOfObjects => format!("list({object})"),
        }
    }

    fn literals(self) -> &'static [&'static str] {
        match self {
            Ty::Text => &[r#""a""#, r#""b""#, r#""c""#, r#""""#],
            Ty::Nullable => &["null", "<S>"],
            Ty::Bool => &["true", "true", "false"],
            Ty::Integer => &["0", "1", "2"],
            Ty::List => &["[<S>, <S>]", r#"["a", <S>]"#, "[<S>]", "[]"],
            Ty::Set => &["toset(<L>)"],
            Ty::Map => &["{ a = <S>, b = <S> }", "{ c = <S> }", "{}"],
            Ty::Object => &["{ name = <S>, id = <N> }", r#"{ name = "n", id = <S> }"#],
            Ty::MapOfObjects => &["{ a = <O>, b = <O> }", "{ c = <O> }"],
            Ty::ListOfObjects => &["[<O>, <O>]", "[<O>]"],
        }
    }

    fn operations(self) -> &'static [&'static str] {
        match self {
            Ty::Text => &[
                r#""x-${<S>}""#,
                r#""${<S>}/y""#,
                "lower(<S>)",
                r#"format("f:%s", <S>)"#,
                "(<B> ? <S> : <S>)",
                r#"lookup(<M>, "a", <S>)"#,
                r#"try(<M>["a"], "z")"#,
                "try(<L>[0], <S>)",
                r#"element(concat(<L>, ["z"]), 0)"#,
                r#"join("-", <L>)"#,
                r#"coalesce(<N>, "z")"#,
                "<O>.name",
            ],
            Ty::Nullable => &["(<B> ? <S> : null)", "<O>.id", "try(<L>[1], null)"],
            Ty::Bool => &[
                "(<N> != null)",
                "(<N> == null)",
                r#"(<S> != "")"#,
                r#"(<S> == "a")"#,
                "(<O> != null)",
                "(length(<S>) > 0)",
                "(length(<L>) > 0)",
                "(length(<T>) > 0)",
                "(<I> > 1)",
                "(<B> && <B>)",
                "(<B> || <B>)",
                "(!<B>)",
                r#"contains(<L>, "a")"#,
                r#"contains(keys(<M>), "a")"#,
                r#"can(<M>["a"])"#,
                r#"startswith(<S>, "x")"#,
            ],
            Ty::Integer => &[
                "length(<L>)",
                "length(<T>)",
                "length(<M>)",
                "length(<Q>)",
                "(<B> ? <I> : 0)",
                "min(<I>, 2)",
                "try(length(<L>), 0)",
            ],
            Ty::List => &[
                "concat(<L>, <L>)",
                "flatten([<L>, <S>])",
                "compact([<N>, <S>])",
                "distinct(<L>)",
                "sort(<L>)",
                "keys(<M>)",
                "values(<M>)",
                "tolist(<T>)",
                r#"split(",", <S>)"#,
                r#"[for s in <L> : "p-${s}"]"#,
                r#"[for s in <L> : s if s != ""]"#,
                "[for s in <T> : s]",
                "[for o in <P> : o.name]",
                "(<Q>[*].name)",
                "(<B> ? <L> : [])",
                "try(<L>, [])",
            ],
            Ty::Set => &["toset(<L>)", r#"setunion(<T>, ["u"])"#, "toset(<B> ? <L> : [])"],
            Ty::Map => &[
                "{ (<S>) = <S> }",
                "merge(<M>, <M>)",
                "tomap(<M>)",
                r#"zipmap(["a", "b"], [<S>, <S>])"#,
                r#"{ for i, s in <L> : "k${i}" => s }"#,
                "{ for s in <T> : s => s }",
                r#"{ for k, v in <M> : k => v if v != "" }"#,
                "{ for k, o in <P> : k => o.name }",
                "(<B> ? <M> : {})",
                "try(<M>, {})",
            ],
            Ty::Object => &["merge(<O>, { name = <S> })", "try(<Q>[0], <O>)"],
            Ty::MapOfObjects => &[
                "merge(<P>, <P>)",
                "{ for k, v in <M> : k => { name = k, id = v } }",
                "{ for k, o in <P> : k => o if o.id != null }",
                r#"{ for i, o in <Q> : "${i}-${o.name}" => o }"#,
                "try(<P>, {})",
            ],
            Ty::ListOfObjects => &["values(<P>)", "[for s in <L> : { name = s, id = <N> }]"],
        }
    }
}
