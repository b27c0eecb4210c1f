//! The IR's text form, for tests and for the verifier's reports. `x#3` is variable 3, which the user calls `x`.

use std::fmt::{self, Display, Formatter};

use super::*;

impl Display for Routine<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { vars, inputs, body, outputs } = self;
        let (inputs, outputs) = (list(inputs, |input| typed(vars, *input)), list(outputs, |output| var(vars, *output)));
        writeln!(f, "fn({inputs}) -> ({outputs}) {}", block(vars, body))
    }
}

fn list<T>(items: &[T], text: impl Fn(&T) -> String) -> String {
    items.iter().map(text).collect::<Vec<_>>().join(", ")
}

fn block(vars: &Vars, block: &[Stmt]) -> String {
    let lines: String = block.iter().map(|one| format!("\n{}", stmt(vars, one))).collect();
    format!("{{{}\n}}", lines.replace('\n', "\n  "))
}

fn stmt(vars: &Vars, stmt: &Stmt) -> String {
    let (value, block) = (|value| operand(vars, value), |inner| block(vars, inner));
    match stmt {
        Stmt::Inst(one) => inst(vars, one),
        Stmt::Declare(declared) => format!("declare {}", typed(vars, *declared)),
        Stmt::If(If { condition, then, otherwise }) => {
            let otherwise = if otherwise.is_empty() { String::new() } else { format!(" else {}", block(otherwise)) };
            format!("if {} {}{otherwise}", value(condition), block(then))
        }
        Stmt::Loop(Loop { kind, body, exits, .. }) => {
            let head = match kind {
                LoopKind::Forever => "loop".to_owned(),
                LoopKind::Range { index, start, end, order } => {
                    let order = if *order == Order::Descending { " backwards" } else { "" };
                    format!("for {} in {}..{}{order}", var(vars, *index), value(start), value(end))
                }
                LoopKind::Build { index, result, element, .. } => {
                    format!("{} = build {} by {}", typed(vars, *result), value(element), var(vars, *index))
                }
            };
            let exits: String = exits.iter().map(|exit| format!(" until {}", var(vars, *exit))).collect();
            format!("{head}{exits} {}", block(body))
        }
        Stmt::Labelled(..) | Stmt::Break(_) | Stmt::Hole(_) => "unfinished".to_owned(),
    }
}

pub fn inst(vars: &Vars, inst: &Inst) -> String {
    let nested = |name, params: &[Var], body, result| {
        format!(
            "{name}({}) -> {} {}",
            list(params, |param| var(vars, *param)),
            operand(vars, result),
            block(vars, body)
        )
    };
    let op = match &inst.op {
        Op::Math(prim) => prim.name().to_owned(),
        Op::Update(prim) => format!("update.{}", prim.name()),
        Op::Overloaded(overload) => format!("overloaded.{}", overload.rule_name()),
        Op::Binary(binary) => binary.symbol().to_owned(),
        Op::Runtime(helper) => helper.path().to_owned(),
        Op::Lanes(name, _) | Op::Method(name) => format!("lanes.{name}"),
        Op::Pure(code) => format!("pure `{}`", code.for_message()),
        Op::Opaque(opaque) => format!("opaque `{}`", opaque.code.for_message()),
        Op::Lambda(lambda) => nested("lambda", &lambda.params, &lambda.body, &lambda.result),
        Op::Gather(lane, body, value) => nested("gather", &[*lane], body, value),
        other => format!("{other:?}").chars().take_while(char::is_ascii_alphabetic).collect::<String>().to_lowercase(),
    };
    let results = list(&inst.results, |result| typed(vars, *result)) + if inst.results.is_empty() { "" } else { " = " };
    format!("{results}{op} {}", list(&inst.args, |one| arg(vars, one))).trim_end().to_owned()
}

fn arg(vars: &Vars, arg: &Arg) -> String {
    let (prefix, place) = match arg {
        Arg::Value(value) => return operand(vars, value),
        Arg::Read(place) => ("", place),
        Arg::Duplicate(place) => ("duplicate ", place),
        Arg::Ref(place) => ("&", place),
        Arg::Mut(place) => ("&mut ", place),
    };
    place.path.iter().fold(format!("{prefix}{}", var(vars, place.root)), |base, step| match step {
        Step::Field(member) => format!("{base}.{member}"),
        Step::Variant(variant, member) => format!("{base}.{}.{member}", variant.name),
        Step::Payload => format!("{base}?"),
        Step::Index(index) | Step::Element(index) => format!("{base}[{}]", operand(vars, index)),
        Step::Range { start, len } => format!("{base}[{} +: {}]", operand(vars, start), operand(vars, len)),
        Step::Through { lens, .. } => format!("{base}->{}", operand(vars, lens)),
        Step::InSome => format!("some {base}"),
        Step::Downcast(_) => format!("{base}!"),
        Step::Deref => format!("{base}.*"),
    })
}

fn operand(vars: &Vars, operand: &Operand) -> String {
    match operand {
        Operand::Var(named) => var(vars, *named),
        Operand::Lit(Lit::Unit) => "()".to_owned(),
        Operand::Lit(Lit::None) => "none".to_owned(),
        Operand::Lit(Lit::Bool(value)) => value.to_string(),
        Operand::Lit(Lit::Int(value, suffix)) => format!("{value}{suffix}"),
        Operand::Lit(Lit::Float(digits, suffix)) => format!("{digits}{suffix}"),
    }
}

pub fn var(vars: &Vars, var: Var) -> String {
    let prefix = if let Name::Prefixed(prefix, _) = vars[var].name { prefix } else { "" };
    let stem = if let Name::Given(name) = &vars[vars.original(var)].name { name } else { "t" };
    format!("{prefix}{stem}#{}", var.index())
}

fn typed(vars: &Vars, defined: Var) -> String {
    let VarInfo { role, ty, exactness, .. } = &vars[defined];
    let (mutable, exact) =
        (if role.is_writable() { "mut " } else { "" }, if exactness.is_always() { "exact " } else { "" });
    format!("{mutable}{}: {exact}{}", var(vars, defined), self::ty(ty))
}

fn ty(shown: &Ty) -> String {
    match shown {
        Ty::Unknown => "_".to_owned(),
        Ty::Float(kind) => kind.name().unwrap_or("float").to_owned(),
        Ty::Derived(_) => "struct".to_owned(),
        Ty::Lanes(_) => "lanes".to_owned(),
        Ty::Tuple(items) => format!("({})", list(items, ty)),
        Ty::Seq(_, element) => format!("[{}]", ty(element)),
        Ty::Maybe(payload) => format!("{}?", ty(payload)),
        Ty::Ref(target) => format!("&{}", ty(target)),
        other => format!("{other:?}").to_lowercase(),
    }
}
