//! Why a job did not finish.

use serde::Serialize;
use std::fmt::{self, Display};
use std::ops::RangeInclusive;

/// Whose fault a failure is, which decides the way on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    /// The request, or a file that it names. The same request will fail again.
    Input,
    /// The caller asked to stop.
    Cancelled,
    /// The GPU is absent, wrong or lost. The CPU may do.
    Device,
    /// One of our own files could not be fetched. Trying again may do.
    Asset,
}

/// A failure, with one line that names its cause. `?` turns any error into one.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct JobError {
    /// Whose fault it is.
    pub fault: Fault,
    /// The cause, without a capital or a full stop.
    pub message: String,
}

/// A result whose error is a [`JobError`].
pub type Result<T> = std::result::Result<T, JobError>;

impl JobError {
    /// A failure of any kind.
    pub fn new(fault: Fault, message: impl Display) -> Self {
        Self { fault, message: message.to_string() }
    }

    /// A fault in the request or its files.
    pub fn input(message: impl Display) -> Self {
        Self::new(Fault::Input, message)
    }

    /// The same failure, said to lie in `place`, such as a file's name.
    pub fn within(self, place: impl Display) -> Self {
        match self.fault {
            Fault::Input => Self::input(format!("{place}: {}", self.message)),
            _ => self,
        }
    }
}

impl Display for JobError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl<E: std::error::Error + 'static> From<E> for JobError {
    fn from(error: E) -> Self {
        #[cfg(feature = "models")]
        match (&error as &dyn std::any::Any).downcast_ref() {
            Some(spyhop_models::ModelError::Device(_)) => return Self::new(Fault::Device, error),
            Some(spyhop_models::ModelError::Cancelled) => {
                return Self::new(Fault::Cancelled, error);
            }
            _ => {}
        }
        Self::input(error)
    }
}

/// Passes `value` on if it lies within `limits`, and otherwise names them.
pub fn within<T: PartialOrd + Display>(
    what: &'static str,
    value: T,
    limits: RangeInclusive<T>,
) -> Result<T> {
    Ok(spyhop_proofs::labs::within(what, value, limits)?)
}
