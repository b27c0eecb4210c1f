#![doc = include_str!("../../docs/ecosystem.md")]
