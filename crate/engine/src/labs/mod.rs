//! The labs' jobs. None of them needs a model.

pub mod pac;
mod pace;
pub mod pcp;
pub mod protocols;
pub mod translation;

use crate::proofs::labs::colouring::{auction::Auction, game::Colouring};
use crate::proofs::labs::isomorphism::game::NonIsomorphism;
use crate::proofs::labs::sumcheck::game::Sumcheck;

pub(crate) fn list(jobs: &mut impl crate::Jobs) {
    jobs.add("labs.colouring", protocols::play::<Colouring>);
    jobs.add("labs.bid", protocols::play::<Auction>);
    jobs.add("labs.isomorphism", protocols::play::<NonIsomorphism>);
    jobs.add("labs.sumcheck", protocols::play::<Sumcheck>);
    jobs.add("labs.transcript", protocols::judge);
    jobs.add("labs.pac", pac::sell);
    jobs.add("labs.pac-costs", pac::costs);
    jobs.add("labs.translation", translation::figures);
    jobs.add("labs.dictionary", translation::dictionary);
    jobs.add("labs.tree", translation::tree);
    jobs.add("labs.pcp", pcp::examine);
    jobs.add("labs.rigidity", pcp::rigidity);
    jobs.add("labs.cut", pcp::cut);
}
