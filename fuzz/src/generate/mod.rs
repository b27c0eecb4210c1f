//! Grows well-typed, terminating, non-panicking programs from templates.
//!
//! A template is Rust with these marks. A digit after a mark tells apart two of the same letter.
//!
//! | Mark | Meaning |
//! | --- | --- |
//! | `$F` `$B` `$U` `$S` `$V` `$A` `$I` `$O` `$P` | An expression of that [`Sort`]. It writes no outer variable and does not jump. |
//! | `$K` | A float literal |
//! | `$Q` | A function's checkpoint policy. Each `let` and loop may get attributes without a mark. |
//! | `$X`, `$C` | Statements; statements in a closure, which do not jump out |
//! | `$Y` | A function's statements |
//! | `$D` | Terms that make the result depend on the variables in scope |
//! | `$f` `$v` `$a` `$n` `$o` `$p` | The declaration of a mutable variable |
//! | `$R` | What the function returns |
//! | `#f` | A new variable, of a kind listed at [`scope::Scope::declare`] |
//! | `~` | The new variables come into scope, until the enclosing bracket closes |
//! | `@f`, `@=f` | A place that is read, or written. The template's holes may only read it. |
//! | `@!f` | A place that is borrowed mutably. The holes cannot see it. |
//! | `@?q`, `@*f` | A place that is read, or written, and whose elements the holes may write |
//! | `«a ¦+=¦ b»` | Compound assignment |

mod expressions;
mod functions;
mod scope;
mod statements;
mod steering;
mod template;

use crate::oracle::random::Random;
use crate::program::{Entry, Modes, Node, Program, Sort};
use scope::{Access, Scope};
use steering::Steering;

/// Templates with their weights.
type Table = &'static [(usize, &'static str)];

pub fn program(seed: u64, modes: Modes) -> Program {
    let mut random = Random(seed);
    let (simd, has_structs) = (!random.one_in(4), random.one_in(2));
    let mut steering = Steering::new(seed);
    let entry = steering.pick(Entry::ALL);
    let mut generator = Generator { random, steering, has_structs, names: 0, fuel: 0, calls: Vec::new(), result: None };
    Program { root: generator.functions(), simd, modes, entry }
}

struct Generator {
    random: Random,
    steering: Steering,
    has_structs: bool,
    names: usize,
    /// How many more compound templates the current statement may use.
    fuel: usize,
    /// Templates that call the helpers so far.
    calls: Vec<(Sort, String)>,
    /// The template of a returned value, where `return` is allowed.
    result: Option<&'static str>,
}

impl Generator {
    fn functions(&mut self) -> Node {
        let mut globals = Scope::default();
        globals.declare('s', "table");
        let mut items = Vec::new();
        for _ in 0..self.random.below(3).max(usize::from(self.has_structs)) {
            let is_method = self.has_structs && !self.random.one_in(4);
            let helpers = if is_method { functions::METHODS } else { functions::HELPERS };
            let helper = &helpers[self.random.below(helpers.len())];
            let name = self.name('h');
            self.result = Some(helper.result);
            let mut item = self.function(&helper.definition.replace("NAME", &name), &globals);
            self.calls.extend(helper.calls.iter().map(|(sort, call)| (*sort, call.replace("NAME", &name))));
            item.declares.push(name);
            items.push(item);
        }
        globals.declare('s', "x");
        globals.declare('s', "x");
        self.result = Some("$F");
        let state = (0..2).map(|_| functions::STATE[self.random.below(functions::STATE.len())]).collect::<Vec<_>>();
        let model = if self.has_structs { "$p" } else { "" };
        let main = format!("pub fn f(x: &[f64]) -> f64 {{~\n$f{}{model}$Y$Y$F $D\n}}", state.concat());
        items.push(self.function(&main, &globals));
        Node::list(items)
    }

    fn function(&mut self, definition: &str, globals: &Scope) -> Node {
        let template = format!("#[differentiable(MODES$Q)]\n{definition}");
        let template = template.replacen("{~", "{~ let table: [f64; 7] = TABLE;", 1);
        self.fuel = 2;
        self.expand(Sort::Function, &template, &mut globals.clone()).expect("a definition picks no place")
    }

    fn name(&mut self, kind: char) -> String {
        self.names += 1;
        format!("{}{}_{}", if "lj".contains(kind) { "'" } else { "" }, kind.to_ascii_lowercase(), self.names)
    }

    fn hole(&mut self, letter: char, scope: &mut Scope) -> Node {
        let sort = match letter {
            'F' => Sort::Float,
            'B' => Sort::Bool,
            'U' => Sort::Index,
            'S' => Sort::Slice,
            'V' => Sort::Vector,
            'A' => Sort::Array,
            'I' => Sort::Iterator,
            'O' => Sort::Option,
            'P' => Sort::Struct,
            'K' => return Node::leaf(Sort::List, &format!("{:.2}", 0.15 + 0.1 * self.random.below(14) as f64)),
            'Q' => return self.steering.policy(),
            'X' => return self.statements(scope, None),
            'Y' => return self.statements(scope, Some(5)),
            'C' => return self.without_jumps(scope, |this, scope| this.statements(scope, None)),
            'D' => return self.terms(scope),
            'R' => return self.expand(Sort::List, self.result.unwrap_or_default(), scope).expect("no place is picked"),
            class => {
                self.fuel = 1;
                return self.choose(Sort::Statement, statements::declarations(class), scope);
            }
        };
        let node = self.without_jumps(scope, |this, scope| {
            scope.limit(Access::Read, |_| true);
            let (leaves, compounds) = expressions::tables(sort);
            this.grow(sort, leaves, compounds, scope)
        });
        if matches!(sort, Sort::Slice | Sort::Iterator) {
            scope.borrow_from(&node.text());
        }
        node
    }

    fn without_jumps(&mut self, scope: &Scope, make: impl FnOnce(&mut Self, &mut Scope) -> Node) -> Node {
        let mut inner = scope.clone();
        inner.limit(Access::Hidden, |place| place.classes == "l");
        let result = self.result.take();
        let node = make(self, &mut inner);
        self.result = result;
        node
    }

    fn statements(&mut self, scope: &mut Scope, fuel_each: Option<usize>) -> Node {
        let count = 1 + self.random.below(2);
        let statement = |_| {
            self.fuel = fuel_each.map_or(self.fuel, |fuel| 1 + self.random.below(fuel));
            let compounds = match self.random.below(10) {
                0..=3 => statements::CONTROL,
                4..=5 => statements::KERNELS,
                6..=7 => statements::BORROWS,
                8 => statements::DECLARATIONS,
                _ if self.has_structs => statements::STRUCTS,
                _ => statements::WRITES,
            };
            self.grow(Sort::Statement, statements::WRITES, compounds, scope)
        };
        Node::list((0..count).map(statement).collect())
    }

    fn terms(&mut self, scope: &Scope) -> Node {
        let mut terms = Vec::new();
        for place in scope.places.iter().filter(|place| place.is_mutable) {
            if let Some(term) = expressions::term(place.classes, self.random.one_in(2)) {
                terms.push(Node::leaf(Sort::Term, &format!(" + {}", term.replace('§', &place.text))));
            }
        }
        Node::list(terms)
    }

    fn grow(&mut self, sort: Sort, leaves: Table, compounds: Table, scope: &mut Scope) -> Node {
        let calls: Vec<_> = self.calls.iter().filter(|call| call.0 == sort).map(|call| call.1.clone()).collect();
        if self.fuel == 0 || self.random.one_in(4) {
            return self.choose(sort, leaves, scope);
        }
        self.fuel -= 1;
        if !calls.is_empty() && self.random.one_in(2) {
            let call = &calls[self.random.below(calls.len())];
            if let Some(node) = self.expand(sort, call, scope) {
                return node;
            }
        }
        self.choose(sort, compounds, scope)
    }

    /// Every table has a template that needs no variable, so this ends.
    fn choose(&mut self, sort: Sort, table: Table, scope: &mut Scope) -> Node {
        let templates: Vec<_> = table.iter().flat_map(|&(weight, text)| std::iter::repeat_n(text, weight)).collect();
        loop {
            let template = templates[self.random.below(templates.len())];
            if let Some(node) = self.expand(sort, template, scope) {
                return node;
            }
        }
    }
}
