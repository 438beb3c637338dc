//! The jobs: a typed request in, progress and a report out.
//!
//! A job is an `async fn(Request, Run<Progress>) -> Result<Report>`. The page, the package and the
//! command line all call the same function, each behind its own [`Host`].

#[cfg(feature = "codas")]
pub mod codas;
mod data;
#[cfg(feature = "models")]
pub mod device;
mod error;
pub mod evaluate;
pub mod host;
#[cfg(feature = "labs")]
pub mod labs;
#[cfg(feature = "prove")]
pub mod prove;
mod run;
#[cfg(feature = "prove")]
pub mod shelf;
pub mod table;
#[cfg(all(test, not(target_family = "wasm")))]
pub(crate) mod testing;
#[cfg(feature = "train")]
pub mod train;
#[cfg(not(target_family = "wasm"))]
pub mod typescript;
#[cfg(feature = "codas")]
pub mod wham;

pub use data::{Bytes, FileRef};
pub use error::{Fault, JobError, Result, within};
pub use host::Host;
pub use run::{Context, Run};
pub use spyhop_audio as audio;
#[cfg(feature = "models")]
pub use spyhop_models as models;
pub use spyhop_proofs as proofs;

use serde::{Serialize, de::DeserializeOwned};
use ts_rs::TS;

/// Something that goes through the jobs: to call one by name, or to write their types.
pub trait Jobs {
    /// Takes note of one job. Its name is `area.job`, and `pkg/modules.js` maps areas to modules.
    fn add<Request, Progress, Report, Pending>(
        &mut self,
        name: &'static str,
        job: impl FnOnce(Request, Run<Progress>) -> Pending,
    ) where
        Request: DeserializeOwned + TS + 'static,
        Progress: Serialize + TS + 'static,
        Report: Serialize + TS + 'static,
        Pending: Future<Output = Result<Report>> + 'static;
}

/// Shows `jobs` every job of this build.
#[allow(unused_variables, reason = "a build without features has no jobs")]
pub fn list(jobs: &mut impl Jobs) {
    evaluate::list(jobs);
    #[cfg(feature = "prove")]
    prove::list(jobs);
    #[cfg(feature = "codas")]
    codas::list(jobs);
    #[cfg(feature = "prove")]
    shelf::list(jobs);
    #[cfg(feature = "labs")]
    labs::list(jobs);
    #[cfg(feature = "codas")]
    wham::list(jobs);
}
