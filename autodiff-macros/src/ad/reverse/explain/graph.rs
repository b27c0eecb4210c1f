//! The function's data flow in Graphviz's language, with the decisions as colours.

use super::{Fate, Report, name, op_name, place_name};
use crate::ir::*;
use crate::lean::{Each, insert_once};

pub fn graph(report: &Report, function: &Function, vars: &Vars) -> String {
    let mut drawing = Drawing { report, vars, lines: Vec::new(), drawn: VarSet::new(), edges: Vec::new() };
    function.params.iter().for_each(|param| drawing.node(param.var, &name(vars, param.var)));
    drawing.block(&function.body);
    // What only the reverse sweep has a use for, such as an overwritten element.
    for var in report.fates.keys().filter(|var| var.index() >= function.vars.len()) {
        drawing.node(var, &report.describe(vars, var));
        let inputs = report.sources.get(&var).into_iter().flat_map(|inst| &inst.args).filter_map(Arg::root);
        drawing.edges.extend(inputs.map(|input| (input, var)));
    }

    let Drawing { mut lines, drawn, edges, .. } = drawing;
    let mut shown = Vec::new();
    for edge in edges.into_iter().filter(|(from, to)| drawn.contains(from) && drawn.contains(to)) {
        insert_once(&mut shown, edge);
    }
    lines.extend(shown.iter().map(|(from, to)| format!("v{} -> v{};", from.index(), to.index())));
    let legend = [Fate::Stored, Fate::Recomputed, Fate::Inverted].each(Fate::style);
    lines.extend(legend.each(|(word, colour)| format!("{word} [shape=note, fillcolor={colour}];")));
    format!("digraph {{\n  node [shape=box, style=filled, fillcolor=white];\n  {}\n}}\n", lines.join("\n  "))
}

struct Drawing<'a> {
    report: &'a Report,
    vars: &'a Vars,
    lines: Vec<String>,
    drawn: VarSet,
    edges: Vec<(Var, Var)>,
}

impl Drawing<'_> {
    fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            match stmt {
                Stmt::Inst(inst) => self.inst(inst),
                Stmt::Declare(var) => self.node(*var, &name(self.vars, *var)),
                Stmt::Loop(repeat) => {
                    let (id, line) = (self.lines.len(), repeat.span.start().line);
                    self.lines.push(format!("subgraph cluster_{id} {{ label=\"loop at line {line}\";"));
                    self.block(&repeat.body);
                    self.lines.push("}".to_owned());
                    if let LoopKind::Build { result, element, .. } = &repeat.kind {
                        self.node(*result, &name(self.vars, *result));
                        self.edges.extend(element.var().map(|element| (element, *result)));
                    }
                }
                other => other.blocks().into_iter().for_each(|inner| self.block(inner)),
            }
        }
    }

    fn inst(&mut self, inst: &Inst) {
        let is_drawn = |var: &&Var| self.vars[**var].ty.may_have_derivative() || self.report.fates.contains_key(var);
        for var in inst.results.iter().filter(is_drawn).copied().collect::<Vec<_>>() {
            let operation = match (&inst.op, inst.args.first().and_then(Arg::place)) {
                (Op::Use, Some(place)) => place_name(self.vars, place),
                (op, _) => op_name(op),
            };
            let label = match (&self.vars[var].name, operation.as_str()) {
                (Name::Given(name), "=" | "..") => name.clone(),
                (Name::Given(name), _) => format!("{name} = {operation}"),
                _ => operation,
            };
            self.node(var, &label);
        }
        let inputs = || inst.args.iter().filter(|arg| !matches!(arg, Arg::Mut(_))).flat_map(Arg::vars);
        for output in inst.results.iter().copied().chain(inst.written().map(|place| place.root)) {
            self.edges.extend(inputs().map(|input| (input, output)));
        }
    }

    fn node(&mut self, var: Var, label: &str) {
        let fill = self.report.fates.get(&var).map_or(String::new(), |fate| format!(", fillcolor={}", fate.style().1));
        self.lines.push(format!("v{} [label=\"{}\"{fill}];", var.index(), escaped(label)));
        self.drawn.insert(var);
    }
}

/// Graphviz gives a meaning to quotes, backslashes and entities inside a label.
fn escaped(label: &str) -> String {
    label.replace('`', "").replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_label_cannot_end_its_string() {
        assert_eq!(super::escaped("a\\\"]; b &lt;\n"), r#"a\\\"]; b &amp;lt;\n"#);
    }
}
