//! The interactive proofs: one job plays any of them, and one judges their saved transcripts.

use crate::proofs::labs::game::{Batch, Protocol, Tally};
use crate::proofs::labs::transcript::{Judgement, Recording};
use crate::proofs::labs::wire::Bytes32;
use crate::proofs::random::seeded;
use crate::{JobError, Result, Run, within};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Stream 0 of a seed plays the batch, and the streams after it the moves.
const BATCH_STREAM: u64 = 0;

/// A game, and a batch of games like it.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields, bound = "Setup: TS, Move: TS")]
pub struct GameRequest<Setup, Move> {
    /// The instance and its players. Whatever is left out has a default.
    #[ts(type = "Partial<Setup>", optional)]
    pub setup: Option<Setup>,
    /// The moves so far. By default a whole game is played.
    pub moves: Option<Vec<Move>>,
    /// The coins that an earlier report gave for the first moves. Later moves get new ones.
    pub coins: Option<Vec<Bytes32>>,
    /// Draws all coins from this seed. The run can then be repeated, and nothing in it is secret.
    pub seed: Option<u64>,
    /// The number of games in the batch: by default 1,000, or none if moves are given.
    pub games: Option<u32>,
    /// Whether to return the game's transcript.
    pub transcript: Option<bool>,
}

/// How the game stands, and what the batch measured.
#[derive(Clone, Debug, Serialize, TS)]
pub struct GameReport<Table, Check> {
    /// The game after its moves.
    pub table: Table,
    /// The coins of each move. Send them back with one more move to go on.
    pub coins: Vec<Bytes32>,
    /// The seed, if this is a replay.
    pub seed: Option<u64>,
    /// The batch, if it had any games.
    pub batch: Option<Batch<Check>>,
    /// The text of a transcript file, if it was asked for.
    pub transcript: Option<String>,
}

/// Plays a game of protocol `P`, and then a batch. Progress is the number of games played.
pub async fn play<P: Protocol<Setup: Default>>(
    request: GameRequest<P::Setup, P::Move>,
    run: Run<u32>,
) -> Result<GameReport<P::Table, P::Check>> {
    let GameRequest { setup, moves, coins, seed, games, transcript } = request;
    let games = games.unwrap_or(if moves.is_some() { 0 } else { 1_000 });
    within("the number of games", games, 0..=1_000_000)?;
    let protocol = P::new(setup.unwrap_or_default())?;
    let moves = moves.unwrap_or_else(|| protocol.whole_game());
    within("the number of moves", moves.len(), 0..=20_000)?;

    let rng = |stream: u64| seed.map_or_else(|| run.fresh_rng(), |seed| seeded(seed, stream));
    let mut coins = coins.unwrap_or_default();
    if coins.len() > moves.len() {
        return Err(JobError::input("there are more coins than moves"));
    }
    for place in coins.len()..moves.len() {
        coins.push(Bytes32::random(&mut rng(BATCH_STREAM + 1 + place as u64)));
    }
    let script: Vec<_> = moves.into_iter().zip(coins.iter().copied()).collect();
    let (table, recording) = protocol.play(&script)?;
    let transcript = transcript.unwrap_or(false).then(|| recording.save(seed));

    let (mut tally, mut rng) = (Tally::new(&protocol), rng(BATCH_STREAM));
    for played in 0..games {
        run.tick(|| played).await?;
        tally.play(&mut rng);
    }
    Ok(GameReport { table, coins, seed, batch: tally.finish(), transcript })
}

/// A saved transcript.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct TranscriptRequest {
    /// The text of its file.
    pub text: String,
}

/// Runs the verifier's checks on a saved transcript of any of the protocols.
pub async fn judge(request: TranscriptRequest, _: Run<()>) -> Result<Judgement> {
    Ok(Recording::read(&request.text)?.judge()?)
}

#[cfg(all(test, not(target_family = "wasm")))]
mod tests {
    use super::*;
    use crate::Fault;
    use crate::proofs::labs::colouring::game::{Colouring, Move, Setup};
    use crate::testing::{run, watch};
    use serde_json::{Value, json};

    fn request(fields: Value) -> GameRequest<Setup, Move> {
        serde_json::from_value(fields).unwrap()
    }

    #[test]
    fn live_coins_are_fresh_and_seeded_ones_repeat() {
        let coins = |seed: Value| {
            run(play::<Colouring>, request(json!({"seed": seed, "games": 0}))).unwrap().coins
        };
        assert_ne!(coins(json!(null)), coins(json!(null)));
        assert_eq!(coins(json!(7)), coins(json!(7)));
        assert_ne!(coins(json!(7)), coins(json!(8)));
    }

    #[test]
    fn a_game_goes_on_from_its_coins_into_a_transcript_that_passes() {
        let (setup, next) = (json!({"graph": "petersen"}), json!({"do": "next"}));
        let sealed = request(json!({"setup": setup, "moves": [next]}));
        let sealed = run(play::<Colouring>, sealed).unwrap();
        let opened = json!({"setup": setup, "moves": [next, next, next], "coins": sealed.coins, "transcript": true});
        let opened = run(play::<Colouring>, request(opened)).unwrap();
        assert_eq!(opened.table.laid.hashes, sealed.table.laid.hashes);
        assert!(opened.batch.is_none());
        let judgement = run(judge, TranscriptRequest { text: opened.transcript.unwrap() }).unwrap();
        assert!(judgement.outcome.accepted() && judgement.rounds == 1);
    }

    #[test]
    fn a_batch_reports_progress_and_can_be_cancelled() {
        let (result, progress) = watch(play::<Colouring>, request(json!({"games": 1_000_000})), 3);
        assert_eq!((result.unwrap_err().fault, progress.len()), (Fault::Cancelled, 3));
        let refusal = run(play::<Colouring>, request(json!({"games": 1_000_001}))).unwrap_err();
        assert!(refusal.message.contains("the number of games must be from 0 to 1000000"));
    }
}
