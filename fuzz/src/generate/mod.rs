//! Grows well-typed, terminating, non-panicking programs from templates.
//!
//! A template is Rust with these marks. A digit after a mark tells apart two of the same letter.
//!
//! | Mark | Meaning |
//! | --- | --- |
//! | `$F` `$B` `$U` `$S` `$V` `$A` `$I` `$O` `$E` `$P` `$H` | An expression of that [`Sort`]. It writes no outer variable and does not jump. |
//! | `$?F`, `$!F` | The same with no effects, or with no attributes |
//! | `$K`, `$N` | A float literal; a number that names this place in the trace |
//! | `$Q` | A function's checkpoint policy. Each `let` and loop may get attributes without a mark. |
//! | `$X`, `$C` | Statements; statements in a closure, which do not jump out |
//! | `$Y` | A function's statements |
//! | `$Z` | A use of each helper and topic that has had none |
//! | `$D` | Terms that make the result depend on the variables in scope |
//! | `$f` `$v` `$a` `$n` `$o` `$e` `$p` `$d` | The declaration of a mutable variable |
//! | `$R` | What the function returns |
//! | `#f` | A new variable, of a kind listed at [`scope::Scope::declare`] |
//! | `~` | The new variables come into scope, until the enclosing bracket closes |
//! | `@f`, `@=f` | A place that is read, or written. The template's holes may only read it. |
//! | `@!f` | A place that is borrowed mutably. The holes cannot see it. |
//! | `@?q`, `@*f` | A place that is read, or written, and whose elements the holes may write |
//! | `«a ¦+=¦ b»` | Compound assignment |
//! | `COPIED` | Follows the left side of a comparison whose right side writes it. Only floats are copied there. |
//! | `{§` | The start of a function's body |
//! | `MARK` | The attribute, which otherwise starts a helper's definition |
//! | `€` | A macro's `$` |

mod expressions;
mod functions;
mod generic;
pub mod items;
mod scope;
mod statements;
mod steering;
mod template;
mod topics;

use crate::oracle::random::Random;
use crate::program::{Entry, Modes, Node, Part, Program, Sort, words};
use functions::Helper;
use scope::{Access, Scope};
use steering::Steering;
use topics::Topic;

/// Templates with their weights.
type Table = &'static [(usize, &'static str)];

pub fn program(seed: u64, modes: Modes) -> Program {
    let mut random = Random(seed);
    let (simd, has_structs) = (!random.one_in(4), random.one_in(2));
    let (is_single, is_traced) = (random.one_in(8), random.one_in(3));
    let mut topics: Vec<_> = (0..2).map(|_| topics::ALL[random.below(topics::ALL.len())]).collect();
    topics.extend(is_traced.then_some(&topics::effects::EFFECTS));
    topics.dedup_by_key(|topic| topic.name);
    let mut steering = Steering::new(seed);
    let entry = steering.pick(Entry::ALL);
    let mut generator = Generator {
        random,
        steering,
        has_structs,
        is_traced,
        names: 0,
        fuel: 0,
        offers: Vec::new(),
        effectful: Vec::new(),
        result: None,
        is_generic: false,
        is_quiet: false,
        is_bare: false,
        in_macro: false,
    };
    let root = generator.functions(&topics);
    Program { root, simd, is_single, modes, entry, topics: topics.iter().map(|topic| topic.name).collect() }
}

/// The templates of one topic, or the calls of one helper.
struct Offer {
    templates: Vec<(Sort, String)>,
    is_used: bool,
}

struct Generator {
    random: Random,
    steering: Steering,
    has_structs: bool,
    /// Any expression may get an effect.
    is_traced: bool,
    names: usize,
    /// How many more compound templates the current statement may use.
    fuel: usize,
    offers: Vec<Offer>,
    /// The helpers and closures that have effects.
    effectful: Vec<String>,
    /// The template of a returned value, where `return` is allowed.
    result: Option<&'static str>,
    /// Floats are spelled `T` here.
    is_generic: bool,
    /// Effects are not allowed here.
    is_quiet: bool,
    /// Attributes are not allowed here.
    is_bare: bool,
    /// This may be inside a macro's rule, where another's metavariables would be taken for its own.
    in_macro: bool,
}

impl Generator {
    fn functions(&mut self, topics: &[&Topic]) -> Node {
        let mut globals = Scope::default();
        globals.declare('s', "table");
        let mut tables = Vec::new();
        for topic in topics {
            self.offer(topic.templates, "");
            if !topic.helpers.is_empty() && (topic.templates.is_empty() || self.random.one_in(2)) {
                tables.push(topic.helpers);
            }
        }
        let wanted = self.random.below(3).max(usize::from(self.has_structs && self.random.one_in(2)));
        while tables.len() < wanted {
            let is_method = self.has_structs && !self.random.one_in(4);
            tables.push(if is_method { functions::METHODS } else { functions::HELPERS });
        }
        let mut items = Vec::new();
        for helpers in tables {
            let helper = &helpers[self.random.below(helpers.len())];
            items.push(self.helper(helper, &globals));
        }
        globals.declare('x', "x");
        globals.declare('x', "x");
        self.result = Some("$F");
        let mut state: String = (0..1 + self.random.below(2))
            .map(|_| functions::STATE[self.random.below(functions::STATE.len())])
            .collect();
        state.extend(topics.iter().map(|topic| topic.state).chain(self.has_structs.then_some("$p")));
        let statements = if self.random.one_in(2) { "$Y$Y" } else { "$Y" };
        items.push(
            self.function(&format!("pub fn f(x: &[f64]) -> f64 {{§\n$f{state}{statements}$Z$F $D\n}}"), &globals),
        );
        Node::list(items)
    }

    fn helper(&mut self, helper: &Helper, globals: &Scope) -> Node {
        let name = self.name('h');
        (self.result, self.is_generic) = (Some(helper.result), helper.definition.contains("T: Float"));
        let mut item = self.function(&helper.definition.replace("NAME", &name), globals);
        self.is_generic = false;
        self.offer(helper.calls, &name);
        if self.has_effects(&item.text()) {
            self.effectful.push(name.clone());
        }
        item.declares.push(name);
        item
    }

    fn function(&mut self, definition: &str, globals: &Scope) -> Node {
        let is_marked = definition.contains("MARK") || definition.contains("#[differentiable");
        let template = format!("{}{definition}", if is_marked { "" } else { "MARK" });
        let table = if self.is_generic { "[0.3, 1.2, 0.8]" } else { "TABLE" };
        let template = template
            .replace("MARK", "#[differentiable(MODES$Q)]\n")
            .replace("{§", &format!("{{~ let table: [f64; {}] = {table};", if self.is_generic { 3 } else { 7 }));
        self.fuel = 2;
        self.expand(Sort::Function, &template, &mut globals.clone()).expect("a definition picks no place")
    }

    fn offer(&mut self, templates: &[(Sort, &str)], name: &str) {
        let templates = templates.iter().map(|(sort, template)| (*sort, template.replace("NAME", name))).collect();
        self.offers.push(Offer { templates, is_used: false });
    }

    /// A helper's traits and methods have its name at the end of theirs.
    fn has_effects(&self, text: &str) -> bool {
        words(text).any(|word| word == "trace" || self.effectful.iter().any(|name| word.ends_with(name)))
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
            'E' => Sort::Result,
            'P' => Sort::Struct,
            'H' => Sort::Enum,
            'K' => {
                let literal = format!("{:.2}", 0.15 + 0.1 * self.random.below(14) as f64);
                return self.expand(Sort::List, &literal, scope).expect("no place is picked");
            }
            'N' => {
                self.names += 1;
                return Node::leaf(Sort::List, &self.names.to_string());
            }
            'Z' => return self.unused_offers(scope),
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
                _ if self.has_structs && !self.is_generic => statements::STRUCTS,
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
                let term = format!(" + {}", term.replace('§', &place.text));
                terms.extend(self.expand(Sort::Term, &term, &mut Scope::default()));
            }
        }
        Node::list(terms)
    }

    /// Compiling a helper is wasted if nothing calls it.
    fn unused_offers(&mut self, scope: &mut Scope) -> Node {
        let mut statements = Vec::new();
        for offer in (0..self.offers.len()).rev() {
            for sort in [Sort::Float, Sort::Statement, Sort::Float, Sort::Statement] {
                if !self.offers[offer].is_used && self.random.below(4) > 0 {
                    self.fuel = 0;
                    statements.extend(self.take_offer_as_statement(offer, sort, scope));
                }
            }
        }
        Node::list(statements)
    }

    fn take_offer_as_statement(&mut self, offer: usize, sort: Sort, scope: &mut Scope) -> Option<Node> {
        if sort == Sort::Statement {
            return self.take_offer(offer, sort, scope);
        }
        let mut inner = scope.clone();
        inner.limit(Access::Read, |_| true);
        let value = self.take_offer(offer, sort, &mut inner)?;
        let name = self.name('F');
        scope.declare('F', &name);
        let parts = vec![Part::Text(format!("let mut {name} = ")), Part::Node(value), Part::Text(";".into())];
        Some(Node { sort: Sort::Statement, parts, declares: vec![name] })
    }

    fn grow(&mut self, sort: Sort, leaves: Table, compounds: Table, scope: &mut Scope) -> Node {
        if self.is_traced
            && let Some(wrappers) = topics::effects::wrappers(sort)
            && self.random.one_in(8)
        {
            let wrapper = wrappers[self.random.below(wrappers.len())];
            if let Some(node) = self.expand(sort, wrapper, scope) {
                return node;
            }
        }
        if self.fuel == 0 || self.random.one_in(4) {
            return self.choose(sort, leaves, scope);
        }
        self.fuel -= 1;
        let offer = self.random.below(self.offers.len());
        let offered =
            if !self.is_generic && self.random.one_in(2) { self.take_offer(offer, sort, scope) } else { None };
        offered.unwrap_or_else(|| self.choose(sort, compounds, scope))
    }

    fn take_offer(&mut self, offer: usize, sort: Sort, scope: &mut Scope) -> Option<Node> {
        let fits: Vec<_> = self.offers[offer].templates.iter().filter(|template| template.0 == sort).collect();
        let template = fits.get(self.random.below(fits.len().max(1)))?.1.clone();
        let node = self.expand(sort, &template, scope)?;
        self.offers[offer].is_used = true;
        Some(node)
    }

    fn choose(&mut self, sort: Sort, table: Table, scope: &mut Scope) -> Node {
        let templates: Vec<_> = table.iter().flat_map(|&(weight, text)| std::iter::repeat_n(text, weight)).collect();
        let attempt = |_| {
            let template = templates[self.random.below(templates.len())];
            self.expand(sort, template, scope)
        };
        (0..10_000).find_map(attempt).expect("every table has a template that needs no variable")
    }
}
