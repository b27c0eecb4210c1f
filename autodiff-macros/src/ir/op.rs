//! What an instruction does. The comments give the arguments.

use proc_macro2::Span;

use super::{Block, Code, Extent, Imports, Meaning, Member, Operand, Prim, Step, Var, Variant};

#[derive(Clone, Debug)]
pub enum Op {
    /// `[source]`: gives its argument.
    Use,
    /// `[Mut(place), value]`
    Store,
    /// `[Mut(float), value]`: `+=` for [`Prim::Add`], `-=` for [`Prim::Sub`], and a running maximum or minimum.
    Update(Prim),
    /// `[Mut(vec), value]`
    Push,
    /// `[Mut(vec)]`, which is not empty.
    Pop,
    /// `[Mut(collection), value, at]`. `at` is a key that is not in use, an index, or `()` for the back.
    Insert,
    /// `[Mut(collection), at]`, where there is an item.
    Remove,
    /// `[Mut(a), Mut(b)]`, which are visibly disjoint.
    Swap,
    /// `[Mut(sequence), i, j]`
    SwapElements,
    /// `[option]`, which is `Some`: moves the payload out.
    Unwrap,
    Construct(Constructor),
    /// Arithmetic on values known to be floats. Neither they nor its result may be mutable, since partials name them.
    Math(Prim),
    /// Arithmetic whose operands' types only rustc knows.
    Overloaded(Overload),
    /// `[source]`: code that gives the same value, perhaps without a reference around it.
    Same(Code),
    /// `[source]`: a cast or conversion that may carry a derivative.
    Convert(Code),
    /// Arithmetic on integers and `bool`s, and every comparison.
    Binary(Binary),
    Not,
    /// `[Ref(sequence)]`
    Len,
    /// Any other repeatable expression that carries no derivative.
    Pure(Code),
    /// `[floats..]`, or vectors: the value and the slopes that the vector form of the function at this path gives.
    Elementwise(Code),
    /// Whether none of these reasons for exactness holds in this call.
    IsWaived(super::Exactness),
    /// `[index, len]`: panics unless `index < len`.
    CheckIndex,
    Call(Callee),
    /// `[captured..]`, each `Ref` or `Mut`: a closure for the call that follows, during which it writes.
    Lambda(Box<Lambda>),
    /// A name that is passed to a call, and is a closure there if it is a marked function's.
    Named(Box<Named>),
    /// `[memory]`: the adjoint of such a closure.
    NamedPullback(Box<Named>),
    /// `[Mut(adjoint of captured).., Ref(captured)..]`
    LambdaPullback(Box<LambdaPullback>),
    /// `[indices..]`: a [`Ty::Lens`](super::Ty::Lens) for the function's result.
    Lens(Box<Lens>),
    Opaque(Opaque),
    /// A function of the runtime's, called by name.
    Runtime(Helper),
    /// The forward half of a differentiated call. It gives the callee's result, its pullback and perhaps its effects.
    Forward(Callee, Handover),
    /// `[kept, arguments..]`: the pullback, perhaps after the result, from what was kept or by making the call again.
    ForwardAgain(Callee, Handover),
    /// `[memory, inferred extents..]`: an empty tape, for records from loops of these extents, outermost first.
    /// `complaint` is the error where such a tape has no place to be.
    NewTape {
        extents: Vec<Extent>,
        complaint: String,
    },
    /// `[pullback, seed, ..]`: the remaining arguments fill the slots, value first.
    Pullback(Vec<Slot>),
    /// `[operands..]`: what an overloaded operation's rule keeps of them.
    Residual(Overload),
    /// An associated function of the runtime's `Lanes`. It takes a `Mut` argument as an `Option`.
    Lanes(&'static str, super::FloatKind),
    /// A method of a vector or a stream.
    Method(&'static str),
    /// `[inputs..]`: lanes made by running `Block` for each, with `Var` as the lane's number.
    Gather(Var, Block, Operand),
    /// `[inputs..]`: some of the variables that a run of arithmetic with strong zeros defines.
    Products(Box<ProductRun>),
}

impl Op {
    /// What is known of its code, if it is code that carries no derivative.
    pub fn meaning(&self) -> &Meaning {
        if let Self::Pure(code) = self { code.means() } else { &Meaning::Unknown }
    }

    /// Whether it takes the length of something that may not be a sequence.
    pub fn is_length(&self) -> bool {
        matches!(self, Self::Len) || *self.meaning() == Meaning::Length
    }

    /// Whether it is an `as` that carries no derivative.
    pub fn is_cast(&self) -> bool {
        *self.meaning() == Meaning::Cast
    }

    pub fn is_index_cast(&self) -> bool {
        *self.meaning() == Meaning::AsIndex
    }

    pub fn is_shape(&self) -> bool {
        matches!(self, Self::Runtime(Helper::Shape | Helper::FieldShape))
    }

    /// Whether it is one of the writes that the IR models, whose target comes first.
    pub fn is_write(&self) -> bool {
        matches!(
            self,
            Self::Store
                | Self::Update(_)
                | Self::Push
                | Self::Pop
                | Self::Insert
                | Self::Remove
                | Self::Swap
                | Self::SwapElements
        )
    }

    pub fn is_repeatable(&self) -> bool {
        match self {
            // Only the uses of its result say what it converts to.
            Self::Overloaded(Overload::Convert) | Self::Residual(Overload::Convert) => false,
            Self::Use
            | Self::Unwrap
            | Self::Math(_)
            | Self::Overloaded(_)
            | Self::Convert(_)
            | Self::Same(_)
            | Self::Binary(_) => true,
            Self::Not
            | Self::Len
            | Self::Pure(_)
            | Self::Residual(_)
            | Self::Gather(..)
            | Self::Products(_)
            | Self::Construct(_) => true,
            Self::Runtime(helper) => helper.is_repeatable(),
            Self::Lanes(..) | Self::Method(_) | Self::Elementwise(_) | Self::IsWaived(_) => true,
            _ => false,
        }
    }

    /// Whether a derivative can pass from the arguments to the results and the written places.
    pub fn carries_derivative(&self) -> bool {
        match self {
            Self::Math(prim) | Self::Overloaded(Overload::Prim(prim)) => !prim.is_step(),
            Self::Binary(_) | Self::Not | Self::Len | Self::Pure(_) | Self::CheckIndex | Self::Runtime(_) => false,
            Self::Elementwise(_) | Self::IsWaived(_) => false,
            Self::Lens(_) => false,
            Self::Opaque(opaque) => opaque.refusal.is_some(),
            _ => true,
        }
    }
}

#[derive(Clone, Debug)]
pub enum Constructor {
    Tuple,
    Array,
    Vec,
    /// `[element]`, with the length as the user wrote it.
    RepeatArray(Code),
    /// `[element, len]`
    RepeatVec,
    /// `Some` or `Ok`, by its path.
    Payload(Code),
    Boxed,
    /// One argument for each member, and then one more if `has_rest`.
    Struct {
        path: Code,
        variant: Option<Variant>,
        members: Vec<Member>,
        has_rest: bool,
        imports: Imports,
    },
    /// `[whole, Ref(part)]`: the part by reference if `whole` is a reference, else by value.
    Binding,
    /// `[Ref(slice)]`
    ToVec,
}

impl Constructor {
    /// Where an argument ends up in the result.
    pub fn part(&self, index: usize) -> Option<Step> {
        match self {
            Self::Tuple => Some(Step::Field(index.to_string())),
            Self::Array | Self::Vec => Some(Step::Index(Operand::int(index))),
            Self::Payload(_) => Some(Step::Payload),
            Self::Boxed => Some(Step::Deref),
            Self::Struct { variant, members, .. } => {
                let member = members.get(index)?.clone();
                Some(variant.clone().map_or(Step::Field(member.clone()), |variant| Step::Variant(variant, member)))
            }
            Self::RepeatArray(_) | Self::RepeatVec | Self::Binding | Self::ToVec => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overload {
    Prim(Prim),
    /// `a op= b`, giving the new `a`.
    Assign(Prim),
    SinCos,
    /// `[value, target]`: `From` or `Into`.
    Convert,
    /// `[a, tangent of a, b, tangent of b, ..]`: the tangent of the operation that has this rule.
    Tangent {
        rule: &'static str,
    },
}

impl Overload {
    /// The marker type in the runtime's `op` module.
    pub fn rule_name(self) -> &'static str {
        match self {
            Self::Prim(prim) => prim.name(),
            Self::Assign(Prim::Add) => "add_assign",
            Self::Assign(Prim::Sub) => "sub_assign",
            Self::Assign(Prim::Mul) => "mul_assign",
            Self::Assign(Prim::Div) => "div_assign",
            Self::Assign(_) => "rem_assign",
            Self::SinCos => "sin_cos",
            Self::Convert => "convert",
            Self::Tangent { rule } => rule,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Binary {
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">="][self as usize]
    }

    /// The operator that is written as `prim` is.
    pub fn of(prim: Prim) -> Option<Self> {
        let arithmetic = [Self::Add, Self::Sub, Self::Mul, Self::Div, Self::Rem];
        arithmetic.into_iter().find(|binary| prim.arity() == 2 && binary.symbol().chars().next() == prim.symbol())
    }

    /// What a comparison gives for operands in this order.
    pub fn holds(self, order: std::cmp::Ordering) -> Option<bool> {
        let answers = [order.is_eq(), order.is_ne(), order.is_lt(), order.is_le(), order.is_gt(), order.is_ge()];
        (self as usize).checked_sub(Self::Eq as usize).map(|index| answers[index])
    }

    /// The name of the comparison's method, if it is one.
    pub fn comparison(self) -> Option<&'static str> {
        (self as usize).checked_sub(Self::Eq as usize).map(|index| ["eq", "ne", "lt", "le", "gt", "ge"][index])
    }
}

#[derive(Clone, Debug)]
pub enum Callee {
    /// A free function. `generics` is the inside of the turbofish.
    Free { path: Code, generics: Option<Code>, imports: Imports },
    /// An associated function: `owner::name`.
    Associated { owner: Code, name: String, generics: Option<Code>, imports: Imports },
    /// The first argument is a parameter that is a closure.
    Closure,
    /// The first argument is the receiver.
    Method { name: String, generics: Option<Code>, imports: Imports, dispatch: Dispatch },
    /// The function's linearization, which takes what [`Linearized`](crate::abi::Linearized) lists.
    Linearized(Box<Callee>),
}

/// Whether a receiver may be a trait object, and if so how it is borrowed to find that out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dispatch {
    Static,
    Shared,
    /// Mutably, if the call has it so.
    AsLent,
}

impl Callee {
    pub fn dispatch(&self) -> Dispatch {
        match self {
            Self::Method { dispatch, .. } => *dispatch,
            Self::Linearized(callee) => callee.dispatch(),
            _ => Dispatch::Static,
        }
    }

    pub fn imports(&self) -> Imports {
        match self {
            Self::Free { imports, .. } | Self::Associated { imports, .. } | Self::Method { imports, .. } => {
                imports.clone()
            }
            Self::Linearized(callee) => callee.imports(),
            Self::Closure => Imports::default(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Lambda {
    pub params: Vec<Var>,
    pub body: Block,
    pub result: Operand,
    /// How the user passed it.
    pub borrow: Borrow,
    /// The captured variables that it may write a derivative to.
    pub state: Vec<Var>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Borrow {
    None,
    Shared,
    Exclusive,
}

impl Lambda {
    pub fn new(params: Vec<Var>, body: Block, result: Operand) -> Self {
        Self { params, body, result, borrow: Borrow::None, state: Vec::new() }
    }
}

#[derive(Clone, Debug)]
pub struct Named {
    /// The function, or its linearization.
    pub callee: Callee,
    /// The path as the user wrote it.
    pub path: Code,
    pub is_borrowed: bool,
}

#[derive(Clone, Debug)]
pub struct LambdaPullback {
    /// What the sweeps call the adjoints of the captured variables.
    pub lent: Vec<Var>,
    /// Each parameter with its gradient.
    pub params: Vec<(Var, Var)>,
    /// Runs the closure again, or takes the record of its latest call from a tape.
    pub forward: Block,
    /// The forward variables that `reverse` names.
    pub kept: Vec<Var>,
    pub reverse: Block,
    pub seed: Var,
}

/// The way to a part of a parameter. Its variables are its own, as a closure's parameters are.
#[derive(Clone, Debug)]
pub struct Lens {
    /// Which of the `&mut`s in the result's type it stands for.
    pub position: usize,
    /// One for each argument. If there are several places, the first says which is meant.
    pub indices: Vec<Var>,
    pub places: Vec<super::Place>,
    /// What stands for the tangent of the places' root.
    pub tangent: Var,
}

#[derive(Clone, Debug)]
pub struct ProductRun {
    /// What `work` multiplies with. It is tried with plain products first.
    pub chain: Var,
    pub work: Block,
    pub test: NanTest,
}

/// What shows that plain products will not do.
#[derive(Clone, Debug)]
pub enum NanTest {
    /// A NaN in one of these results.
    Results(Vec<Var>),
    /// This flag.
    Foreseen(Var),
}

/// Rust that the macro does not look into. Its arguments only record what it may read and write.
#[derive(Clone, Debug)]
pub struct Opaque {
    pub code: Code,
    /// The error to report if a derivative would flow through it. `None` if the flow is cut on purpose.
    pub refusal: Option<Refusal>,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Expression,
    /// It binds its results itself.
    Statement,
    /// It never finishes.
    Diverges,
}

#[derive(Clone, Debug)]
pub struct Refusal {
    pub span: Span,
    pub message: String,
}

/// What a differentiated call passes besides its arguments.
#[derive(Clone, Debug)]
pub struct Handover {
    pub memory: Var,
    pub modes: Vec<Mode>,
    /// The result holds a lens, so no plain function can stand in.
    pub lends: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The pullback is handed the argument again.
    Again,
    Once,
}

/// Which parts of a pullback's slot the caller fills.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub has_value: bool,
    pub has_adjoint: bool,
    pub dispatch: Dispatch,
}

macro_rules! helpers {
    (repeatable { $($pure:ident $pure_name:literal)* } effects { $($effect:ident $effect_name:literal)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Helper { $($pure,)* $($effect,)* }

        impl Helper {
            pub fn path(self) -> &'static str {
                match self { $(Self::$pure => $pure_name,)* $(Self::$effect => $effect_name,)* }
            }

            fn is_repeatable(self) -> bool {
                matches!(self, $(Self::$pure)|*)
            }
        }
    };
}

helpers! {
    repeatable {
        Shape "shape" FieldShape "field_shape" Zero "zero" Real "real" RangeLen "range_len" InclusiveLen "inclusive_len" RangeAt "range_at"
        IsPresent "is_present" Count "count" Outline "outline" TangentOutline "tangent_outline"
        EmptySum "empty_sum" EmptyProduct "empty_product"
        SteppedUp "stepped_up" SteppedDown "stepped_down" TypeOf "type_of"
        Product "product" IsExtreme "is_extreme" ExactUnless "Memory::exact_unless"
        Least "usize::min" Room "usize::saturating_sub" WrappingAdd "wrapping_add" WrappingSub "wrapping_sub" BlocksOf "blocks_of"
        NoSizes "Sizes::of" WithSizes "Sizes::and" AreSafe "Sizes::are_safe"
    }
    effects {
        Add "add" AddConverted "add_converted" AddEach "add_each" Reset "reset" Push "push" Pop "pop" Put "put" TakeOut "take_out" Pull "pull"
        RuleIs "RuleOf::is" PullTangent "pull_tangent" PullInto "pull_into" Adopted "adopted"
        Retried "retried" Claim "claim" Keep "keep" Lend "lend" Saved "saved" SavedByThen "Taken::then" SavedByOtherwise "Taken::otherwise"
        Sealed "sealed" ConstantPart "constant_part" CheckRange "check_range"
        TapeReserve "Tape::reserve" TapePush "Tape::push" TapePop "Tape::pop" Overwrite "overwrite" OwnedCopy "owned_copy" OverwriteWith "overwrite_with"
        InTurns "in_turns" Deferral "Memory::deferral" InnerMemory "Memory::inner" Defers "Deferral::defers" Deliver "Deferral::deliver"
        KeepForLater "Deferral::keep" KeptForLater "Kept::open"
        InferredExtent "inferred_extent" BoundBy "bound_by"
        OpenScope "Memory::scope" ScopeMemory "Scope::memory" Watch "Memory::watch" StopIfFull "Watch::has_run_out"
        Binomial "Snapshots::binomial" Online "Snapshots::online" BeginStep "Snapshots::begin" StepsTaken "Snapshots::steps"
        SaveSnapshot "Snapshots::save" Rewind "Snapshots::rewind" LatestSnapshot "Snapshots::latest"
    }
}
