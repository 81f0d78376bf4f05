//! The decorations that change what a module means. All others are hints.

use spirv::{BuiltIn, Decoration, FunctionParameterAttribute, LinkageType};

use super::Result;
use super::reader::Instruction;
use crate::ir::Symbol;

#[derive(Clone, Default)]
pub struct Decorations {
    pub builtin: Option<BuiltIn>,
    pub spec_id: Option<u32>,
    pub linkage: Option<(Symbol, LinkageType)>,
    /// The suffix of OpenCL C's conversions, such as `_rtz`.
    pub rounding: Option<&'static str>,
    /// Which extension a narrow parameter asks for, and so its sign.
    pub is_signed: Option<bool>,
    pub saturates: bool,
    pub is_packed: bool,
    pub is_constant: bool,
    pub is_by_value: bool,
    pub is_restrict: bool,
    pub is_volatile: bool,
}

pub fn rounding_suffix(mode: u32) -> Result<&'static str> {
    ["_rte", "_rtz", "_rtp", "_rtn"].get(mode as usize).copied().ok_or(format!("there is no rounding mode {mode}"))
}

impl Decorations {
    /// Adds an `OpDecorate`.
    pub fn add(&mut self, instruction: &Instruction) -> Result<()> {
        let operand = instruction.word(2);
        match Decoration::from_u32(instruction.word(1)?) {
            Some(Decoration::BuiltIn) => self.builtin = Some(BuiltIn::from_u32(operand?).ok_or("no such built-in")?),
            Some(Decoration::SpecId) => self.spec_id = Some(operand?),
            Some(Decoration::FPRoundingMode) => self.rounding = Some(rounding_suffix(operand?)?),
            Some(Decoration::LinkageAttributes) => {
                let (name, after) = instruction.string(2)?;
                let kind = LinkageType::from_u32(instruction.word(after)?).ok_or("no such kind of linkage")?;
                self.linkage = Some((name.into(), kind));
            }
            Some(Decoration::SaturatedConversion) => self.saturates = true,
            Some(Decoration::CPacked) => self.is_packed = true,
            Some(Decoration::Constant) => self.is_constant = true,
            Some(Decoration::Restrict) => self.is_restrict = true,
            Some(Decoration::Volatile) => self.is_volatile = true,
            Some(Decoration::FuncParamAttr) => match FunctionParameterAttribute::from_u32(operand?) {
                Some(FunctionParameterAttribute::Zext) => self.is_signed = Some(false),
                Some(FunctionParameterAttribute::Sext) => self.is_signed = Some(true),
                Some(FunctionParameterAttribute::ByVal) => self.is_by_value = true,
                Some(FunctionParameterAttribute::NoAlias) => self.is_restrict = true,
                Some(FunctionParameterAttribute::NoWrite) => self.is_constant = true,
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    /// Adds those of a decoration group.
    pub fn merge(&mut self, group: &Decorations) {
        *self = Decorations {
            builtin: self.builtin.or(group.builtin),
            spec_id: self.spec_id.or(group.spec_id),
            linkage: self.linkage.take().or_else(|| group.linkage.clone()),
            rounding: self.rounding.or(group.rounding),
            is_signed: self.is_signed.or(group.is_signed),
            saturates: self.saturates || group.saturates,
            is_packed: self.is_packed || group.is_packed,
            is_constant: self.is_constant || group.is_constant,
            is_by_value: self.is_by_value || group.is_by_value,
            is_restrict: self.is_restrict || group.is_restrict,
            is_volatile: self.is_volatile || group.is_volatile,
        };
    }

    /// The name under which another module defines it.
    pub fn import(&self) -> Option<&Symbol> {
        self.linkage.as_ref().filter(|(_, kind)| *kind == LinkageType::Import).map(|(name, _)| name)
    }

    /// The name under which other modules see it.
    pub fn export(&self) -> Option<&Symbol> {
        self.linkage.as_ref().filter(|(_, kind)| *kind != LinkageType::Import).map(|(name, _)| name)
    }
}
