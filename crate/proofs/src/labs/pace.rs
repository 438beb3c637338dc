//! Lets a long computation hand control back between bounded steps, knowing nothing of clocks,
//! workers or cancel buttons.

use super::LabError;

/// Whoever runs a long computation.
pub trait Pace {
    /// Why the computation ended early: a refused instance, or the runner's own reason.
    type Stop: From<LabError>;

    /// Awaited between bounded steps. An error ends the computation.
    fn pause(&self) -> impl Future<Output = Result<(), Self::Stop>>;
}

/// Never pauses and never stops.
#[cfg(test)]
pub(crate) struct Unpaced;

#[cfg(test)]
impl Pace for Unpaced {
    type Stop = LabError;

    async fn pause(&self) -> Result<(), LabError> {
        Ok(())
    }
}

/// The result of a computation that was given [`Unpaced`].
#[cfg(test)]
pub(crate) fn finish<T>(work: impl Future<Output = Result<T, LabError>>) -> T {
    use std::task::{Context, Poll, Waker};
    match std::pin::pin!(work).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result.unwrap(),
        Poll::Pending => panic!("an unpaced computation never waits"),
    }
}
