use crate::ir::*;
pub fn is_index_cast(op: &Op) -> bool {
    matches!(op, Op::Pure(code) if code.0.to_string().contains("as_index"))
}
