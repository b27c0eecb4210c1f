pub fn vectorize(_: &mut crate::ir::Block, _: &mut crate::ir::Vars) {}
