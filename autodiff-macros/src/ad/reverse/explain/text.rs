//! The decisions, by source line.

use super::super::Verdict;
use super::super::layout::Layout;
use super::{Fate, LoopNote, Method, Report};
use crate::ir::{Ty, Var, Vars};
use crate::lean::group;

pub fn text(report: &Report, vars: &Vars, verdicts: Option<&[Vec<Verdict>; 2]>) -> String {
    let mut lines = Vec::new();
    let mut say = |line: usize, sentence: String| group(&mut lines, line).push(sentence);
    for note in report.loops.iter().rev() {
        let line = note.span.start().line;
        say(line, format!("loop {}", method(report, vars, note)));
        note.declined.iter().for_each(|reason| say(line, format!("loop is not run again: {reason}")));
        if verdicts.is_none() {
            say(line, "loop is not vectorized: `simd = false`".to_owned());
        }
    }
    for (sweep, verdicts) in ["forward", "reverse"].into_iter().zip(verdicts.into_iter().flatten()) {
        for Verdict { span, obstacle } in verdicts {
            let verdict = obstacle.map_or("vectorized".to_owned(), |obstacle| format!("not vectorized: {obstacle}"));
            say(span.start().line, format!("loop's {sweep} sweep is {verdict}"));
        }
    }

    let mut values = Vec::new();
    // Index arithmetic is always computed again, and would bury the rest.
    let is_notable = |(var, fate): &(Var, &Fate)| {
        (**fate != Fate::Recomputed || !matches!(vars[*var].ty, Ty::Int | Ty::Bool))
            && !report.is_shape_of_unknown(vars, *var)
    };
    for (var, fate) in report.fates.iter().filter(is_notable) {
        let size =
            Layout::of(&vars[var].ty).filter(|_| *fate == Fate::Stored).map(|layout| format!(" ({})", bytes(layout)));
        let line = report.sources.get(&var).map_or(vars[var].span, |inst| inst.span).start().line;
        group(&mut values, (line, *fate)).push(report.describe(vars, var) + &size.unwrap_or_default());
    }
    for ((line, fate), values) in values {
        say(line, format!("{}: {}", fate.style().0, values.join(", ")));
    }

    let mut text = String::new();
    for (line, said) in lines {
        let is_new = |(index, sentence): &(usize, &String)| !said[..*index].contains(sentence);
        text.extend(said.iter().enumerate().filter(is_new).map(|(_, sentence)| format!("line {line}: {sentence}\n")));
    }
    if text.is_empty() { "nothing is stored or recomputed\n".to_owned() } else { text }
}

fn method(report: &Report, vars: &Vars, note: &LoopNote) -> String {
    let size = |record: &[Var]| {
        let mut unknown = Vec::new();
        let known = report.layout(vars, record, &mut unknown);
        let parts = (known.size > 0).then(|| bytes(known)).into_iter();
        let parts: Vec<_> = parts.chain(unknown.iter().map(|var| report.describe(vars, *var))).collect();
        if parts.is_empty() { "nothing but shapes".to_owned() } else { parts.join(" and ") }
    };
    match &note.method {
        Method::Tape(record) if record.is_empty() => "stores nothing".to_owned(),
        Method::Tape(record) => format!("stores {} per iteration", size(record)),
        Method::Fused => "stores nothing, and runs both sweeps in one pass".to_owned(),
        Method::Replay(state) if state.is_empty() => "stores nothing, and runs each iteration again".to_owned(),
        Method::Replay(state) => format!("stores {} per iteration, and runs each iteration again", size(state)),
        Method::Snapshots(limit, state) => {
            let (limit, size) = (limit.for_message(), size(state));
            format!("keeps {limit} snapshots of {size}, and runs its iterations again from them")
        }
    }
}

fn bytes(Layout { size, is_exact, .. }: Layout) -> String {
    format!("{}{size} byte{}", if is_exact { "" } else { "about " }, if size == 1 { "" } else { "s" })
}
