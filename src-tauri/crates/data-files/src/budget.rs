//! The bound on what one file may turn into.

use functray_base::limits::{self, MB};

use crate::FormatResult;

/// The most that one read gives, and the largest `.csv` or `.npy` file.
pub const VALUE_BYTES: usize = 256 * MB;

/// The bytes that a read may still use. They are spent before they are allocated.
pub struct Budget(usize);

impl Budget {
    pub fn new() -> Self {
        Self(VALUE_BYTES)
    }

    /// For one of several threads. It is generous, since their work is only roughly even.
    pub fn share(threads: usize) -> Self {
        Self(VALUE_BYTES.min(2 * VALUE_BYTES / threads))
    }

    pub fn spend(&mut self, bytes: usize) -> FormatResult<()> {
        self.0 = self.0.checked_sub(bytes).ok_or_else(|| {
            format!(
                "it is over the limit of {} MB. Read a part of it, or pass its path to a function \
                 that loads it.",
                VALUE_BYTES / MB
            )
        })?;
        Ok(())
    }

    pub fn refund(&mut self, bytes: usize) {
        self.0 += bytes;
    }

    /// Pays for an array, and counts its elements. An empty one pays for its other dimensions,
    /// since JSON spells them out.
    pub fn spend_on_shape(&mut self, shape: &[usize], width: usize) -> FormatResult<usize> {
        if shape.len() > limits::NESTING {
            return Err(format!("it is over the limit of {} dimensions.", limits::NESTING));
        }
        self.spend(shape.iter().fold(width, |bytes, &size| bytes.saturating_mul(size.max(1))))?;
        Ok(shape.iter().product())
    }
}
