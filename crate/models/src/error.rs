//! What can go wrong in loading or running a model.

/// A fault in a model's file, its settings or its device.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ModelError {
    /// The file is damaged, or is not the kind of model that was asked for.
    #[error("{0}")]
    File(String),
    /// The file lacks a tensor.
    #[error("the tensor {0} is missing")]
    MissingTensor(String),
    /// A tensor does not fit the network.
    #[error("the tensor {name} has shape {found:?}, not {expected:?}")]
    #[expect(missing_docs, reason = "the message explains the fields")]
    WrongShape { name: String, expected: Vec<usize>, found: Vec<usize> },
    /// A setting or an input is outside what the model supports.
    #[error("{0}")]
    Setting(String),
    /// The device could not be opened, or failed while in use.
    #[error("{0}")]
    Device(String),
    /// The caller asked to stop.
    #[error("cancelled")]
    Cancelled,
}

/// A result whose error is a [`ModelError`].
pub type Result<T> = std::result::Result<T, ModelError>;
