//! Which recordings and rhythms a model may learn from, be tuned on, or only be tested on.

use std::collections::BTreeMap;

use crate::Error;
use crate::table::Table;

/// What a recording or a rhythm may be used for, from the least protected up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// Learning.
    Training,
    /// Choosing settings.
    Validation,
    /// Nothing but the final figures.
    Test,
}

/// The files, groups and dates that are held out. All else is for training.
#[derive(Clone, Debug, Default)]
pub struct Split(BTreeMap<String, Part>);

/// What WhAM-mini, the detector and the rhythm types were kept away from, as [`Split::parse`]
/// reads it.
pub const SHIPPED: &str = include_str!("split.csv");

impl Split {
    /// Reads a table with the columns `name` and `part`.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let table = Table::parse(text, &["part"])?;
        let (name, part) = (table.required("name")?, table.required("part")?);
        let mut split = Self::default();
        for row in &table.rows {
            let part = match row.text(part).to_lowercase().as_str() {
                "training" | "train" => Part::Training,
                "validation" => Part::Validation,
                "test" => Part::Test,
                other => {
                    return Err(
                        row.fault(&format!("{other:?} is not training, validation or test"))
                    );
                }
            };
            split.0.insert(row.text(name).into(), part);
        }
        Ok(split)
    }

    /// The split of [`SHIPPED`].
    pub fn shipped() -> Self {
        Self::parse(SHIPPED).expect("the shipped split is well formed")
    }

    /// Keeps every fifth of `groups`, in order of name, for validation; or the last of a few.
    pub fn every_fifth<'a>(groups: impl IntoIterator<Item = &'a str>) -> Self {
        let groups: std::collections::BTreeSet<&str> = groups.into_iter().collect();
        let first = groups.len().saturating_sub(1).clamp(1, 4);
        let held = groups.into_iter().skip(first).step_by(5);
        Self(held.map(|group| (group.into(), Part::Validation)).collect())
    }

    /// The most protected part among the `names` of one thing, such as its file and its group.
    pub fn part(&self, names: &[&str]) -> Part {
        names.iter().filter_map(|name| self.0.get(*name).copied()).max().unwrap_or(Part::Training)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_protected_name_decides() {
        let split = Split::shipped();
        assert_eq!(split.part(&["dswp_0001.flac", "2005-01-23"]), Part::Training);
        assert_eq!(split.part(&["dswp_0290.flac", "2005-02-02"]), Part::Test);
        assert!(Split::parse("name,part\na,soon").unwrap_err().to_string().contains("line 2"));
    }

    #[test]
    fn a_few_groups_still_leave_one_on_each_side() {
        let parts = |groups: &[&str]| -> Vec<Part> {
            let split = Split::every_fifth(groups.iter().copied());
            groups.iter().map(|group| split.part(&[group])).collect()
        };
        assert_eq!(parts(&["a"]), [Part::Training]);
        assert_eq!(parts(&["b", "a"]), [Part::Validation, Part::Training]);
    }
}
