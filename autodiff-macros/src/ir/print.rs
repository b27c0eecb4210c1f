//! The IR's text form, for tests and for reports of internal faults.

use std::fmt::{self, Display, Formatter};

use super::{Arg, Function, Inst, Lit, LoopKind, Name, Op, Operand, Place, Step, Stmt, Var, Vars};

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let printer = Printer(&self.vars);
        let params = self.params.iter().map(|p| printer.var(p.var) + if p.is_active { "" } else { " const" });
        writeln!(f, "fn({}) {{", params.collect::<Vec<_>>().join(", "))?;
        printer.block(f, &self.body, 1)?;
        writeln!(f, "  return {}\n}}", printer.operand(&self.result))
    }
}

struct Printer<'a>(&'a Vars);

impl Printer<'_> {
    fn block(&self, f: &mut Formatter<'_>, block: &[Stmt], depth: usize) -> fmt::Result {
        let indent = "  ".repeat(depth);
        for stmt in block {
            let blocks: Vec<_> =
                stmt.blocks().into_iter().enumerate().filter(|(i, b)| *i == 0 || !b.is_empty()).collect();
            write!(f, "{indent}{}", self.header(stmt))?;
            for (index, inner) in blocks {
                writeln!(f, "{} {{", if index == 0 { "" } else { " else" })?;
                self.block(f, inner, depth + 1)?;
                write!(f, "{indent}}}")?;
            }
            writeln!(f)?;
        }
        Ok(())
    }

    fn header(&self, stmt: &Stmt) -> String {
        match stmt {
            Stmt::Inst(inst) => self.inst(inst),
            Stmt::Declare(var) => format!("declare {}", self.var(*var)),
            Stmt::If(branch) => format!("if {}", self.operand(&branch.condition)),
            Stmt::Loop(repeat) => {
                let exits: String = repeat.exits.iter().map(|exit| format!(" until {}", self.var(*exit))).collect();
                let head = match &repeat.kind {
                    LoopKind::Forever => "loop".to_owned(),
                    LoopKind::Range { index, start, end, .. } => {
                        format!("for {} in {}..{}", self.var(*index), self.operand(start), self.operand(end))
                    }
                    LoopKind::Build { index, result, element, .. } => {
                        format!("{} = build {} by {}", self.var(*result), self.operand(element), self.var(*index))
                    }
                };
                head + &exits
            }
            Stmt::Labelled(label, _) => format!("'{}:", label.0),
            Stmt::Break(label) => format!("break '{}", label.0),
            Stmt::Hole(hole) => format!("hole {hole}"),
        }
    }

    fn inst(&self, inst: &Inst) -> String {
        let op = match &inst.op {
            Op::Math(prim) => prim.name().to_owned(),
            Op::Update(prim) => format!("update.{}", prim.name()),
            Op::Overloaded(overload) => format!("overloaded.{}", overload.rule_name()),
            Op::Binary(binary) => binary.symbol().to_owned(),
            Op::Runtime(helper) => helper.path().to_owned(),
            Op::Pure(code) => format!("pure `{}`", code.for_message()),
            Op::Opaque(opaque) => format!("opaque `{}`", opaque.code.for_message()),
            other => {
                format!("{other:?}").chars().take_while(char::is_ascii_alphabetic).collect::<String>().to_lowercase()
            }
        };
        let results: Vec<_> = inst.results.iter().map(|var| self.var(*var)).collect();
        let args: Vec<_> = inst.args.iter().map(|arg| self.arg(arg)).collect();
        let assigned = if results.is_empty() { String::new() } else { results.join(", ") + " = " };
        format!("{assigned}{op} {}", args.join(", ")).trim_end().to_owned()
    }

    fn arg(&self, arg: &Arg) -> String {
        match arg {
            Arg::Value(operand) => self.operand(operand),
            Arg::Read(place) => self.place(place),
            Arg::Duplicate(place) => format!("duplicate {}", self.place(place)),
            Arg::Ref(place) => format!("&{}", self.place(place)),
            Arg::Mut(place) => format!("&mut {}", self.place(place)),
        }
    }

    fn place(&self, place: &Place) -> String {
        place.path.iter().fold(self.var(place.root), |base, step| match step {
            Step::Field(member) => format!("{base}.{member}"),
            Step::Variant(variant, member) => format!("{base}.{}.{member}", variant.name),
            Step::Payload => format!("{base}?"),
            Step::Index(index) | Step::Element(index) => format!("{base}[{}]", self.operand(index)),
            Step::Range { start, len } => format!("{base}[{} +: {}]", self.operand(start), self.operand(len)),
            Step::Assume(_) => format!("{base}!"),
            Step::Deref => format!("{base}.*"),
        })
    }

    fn operand(&self, operand: &Operand) -> String {
        match operand {
            Operand::Var(var) => self.var(*var),
            Operand::Lit(Lit::Unit) => "()".to_owned(),
            Operand::Lit(Lit::Bool(value)) => value.to_string(),
            Operand::Lit(Lit::Int(value, suffix)) => format!("{value}{suffix}"),
            Operand::Lit(Lit::Float(digits, suffix)) => format!("{digits}{suffix}"),
        }
    }

    fn var(&self, var: Var) -> String {
        match &self.0[var].name {
            Name::Given(name) => format!("{name}#{}", var.index()),
            Name::Temporary | Name::VersionTest | Name::Prefixed(..) => format!("v{}", var.index()),
        }
    }
}
