//! The labs' jobs. None of them needs a model.

pub mod protocols;

use crate::proofs::labs::colouring::{auction::Auction, game::Colouring};
use crate::proofs::labs::isomorphism::game::NonIsomorphism;
use crate::proofs::labs::sumcheck::game::Sumcheck;

pub(crate) fn list(jobs: &mut impl crate::Jobs) {
    jobs.add("labs.colouring", protocols::play::<Colouring>);
    jobs.add("labs.bid", protocols::play::<Auction>);
    jobs.add("labs.isomorphism", protocols::play::<NonIsomorphism>);
    jobs.add("labs.sumcheck", protocols::play::<Sumcheck>);
    jobs.add("labs.transcript", protocols::judge);
}
