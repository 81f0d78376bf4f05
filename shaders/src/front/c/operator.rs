//! C's binary operators, for expressions in the program and in `#if`.

use super::token::{Symbol, sym};

/// The binary operators.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum BinaryOp {
    Mul,
    Div,
    Rem,
    Add,
    Sub,
    Shl,
    Shr,
    Lt,
    Gt,
    Le,
    Ge,
    Eq,
    Ne,
    And,
    Xor,
    Or,
    LogicalAnd,
    LogicalOr,
}

impl BinaryOp {
    /// The operator that `symbol` spells, and its precedence: higher binds tighter.
    pub fn from_symbol(symbol: Symbol) -> Option<(Self, u8)> {
        Some(match symbol {
            sym::STAR => (Self::Mul, 10),
            sym::SLASH => (Self::Div, 10),
            sym::PERCENT => (Self::Rem, 10),
            sym::PLUS => (Self::Add, 9),
            sym::MINUS => (Self::Sub, 9),
            sym::SHL => (Self::Shl, 8),
            sym::SHR => (Self::Shr, 8),
            sym::LT => (Self::Lt, 7),
            sym::GT => (Self::Gt, 7),
            sym::LE => (Self::Le, 7),
            sym::GE => (Self::Ge, 7),
            sym::EQ => (Self::Eq, 6),
            sym::NE => (Self::Ne, 6),
            sym::AMP => (Self::And, 5),
            sym::CARET => (Self::Xor, 4),
            sym::PIPE => (Self::Or, 3),
            sym::AND => (Self::LogicalAnd, 2),
            sym::OR => (Self::LogicalOr, 1),
            _ => return None,
        })
    }

    /// The operator of the compound assignment that `symbol` spells.
    pub fn from_assignment(symbol: Symbol) -> Option<Self> {
        Some(match symbol {
            sym::MUL_ASSIGN => Self::Mul,
            sym::DIV_ASSIGN => Self::Div,
            sym::REM_ASSIGN => Self::Rem,
            sym::ADD_ASSIGN => Self::Add,
            sym::SUB_ASSIGN => Self::Sub,
            sym::SHL_ASSIGN => Self::Shl,
            sym::SHR_ASSIGN => Self::Shr,
            sym::AND_ASSIGN => Self::And,
            sym::XOR_ASSIGN => Self::Xor,
            sym::OR_ASSIGN => Self::Or,
            _ => return None,
        })
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::Shr)
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Lt | Self::Gt | Self::Le | Self::Ge | Self::Eq | Self::Ne)
    }

    pub fn is_logical(self) -> bool {
        matches!(self, Self::LogicalAnd | Self::LogicalOr)
    }

    /// Whether the result is true or false, whatever the operands' type.
    pub fn gives_truth(self) -> bool {
        self.is_comparison() || self.is_logical()
    }

    /// The exact result on integers of `width` bits, for the caller to wrap; `None` on division by zero.
    pub fn on_integers(self, left: i128, right: i128, width: u32) -> Option<i128> {
        let count = right as u32 & (width - 1);
        Some(match self {
            Self::Mul => left.wrapping_mul(right),
            Self::Div => left.checked_div(right)?,
            Self::Rem => left.checked_rem(right)?,
            Self::Add => left + right,
            Self::Sub => left - right,
            Self::Shl => left << count,
            Self::Shr => left >> count,
            Self::And => left & right,
            Self::Xor => left ^ right,
            Self::Or => left | right,
            _ => self.on_ordered(left, right, 0).into(),
        })
    }

    /// The result of a comparison or a logical operator.
    pub fn on_ordered<T: PartialOrd>(self, left: T, right: T, zero: T) -> bool {
        match self {
            Self::Lt => left < right,
            Self::Gt => left > right,
            Self::Le => left <= right,
            Self::Ge => left >= right,
            Self::Eq => left == right,
            Self::LogicalAnd => left != zero && right != zero,
            Self::LogicalOr => left != zero || right != zero,
            _ => left != right,
        }
    }
}
