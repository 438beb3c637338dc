//! Reads formulas: DIMACS, QDIMACS, or as they are written on a blackboard.

use super::{Formula, Operator};
use crate::labs::LabError;
use crate::labs::text::{self, Dimacs, Line};

/// The formula of a default run.
pub const EXAMPLE: &str = "(x1 | x2 | !x3) (!x1 | x2 | x3) (!x2 | !x3) (x1 | x3)";

impl Formula {
    /// Reads DIMACS, QDIMACS, or text such as `forall x1 exists x2 (x1 | !x2) (!x1 | x2)`.
    pub fn read(text: &str) -> Result<Self, LabError> {
        let lines = text::lines(text)?;
        match text::dimacs(&lines, &["cnf"])? {
            Some(file) => dimacs(&file),
            None => written(&lines),
        }
    }
}

fn dimacs(file: &Dimacs) -> Result<Formula, LabError> {
    let [variables, announced] = file.counts;
    let (mut quantifiers, mut literals) = (Vec::new(), Vec::new());
    // SATLIB's files end in a line with a per cent sign and a stray zero.
    for line in file.body.iter().take_while(|line| !line.opens_with("%")) {
        let quantifier = [("a", Operator::ForAll), ("e", Operator::Exists)]
            .into_iter()
            .find_map(|(word, operator)| line.opens_with(word).then_some(operator));
        for field in &line.fields()[usize::from(quantifier.is_some())..] {
            let number = field.replace('−', "-").parse::<i32>();
            let number = number.map_err(|_| line.fault(format!("{field} is not a literal")))?;
            if number.unsigned_abs() > variables {
                return Err(line.fault(format!("there is no variable {number} among {variables}")));
            }
            match quantifier {
                None => literals.push(number),
                Some(_) if number < 0 || !literals.is_empty() => {
                    return Err(line.fault("quantifiers take plain variables, above the clauses"));
                }
                Some(operator) => {
                    quantifiers.extend((number > 0).then_some((operator, number as u32)))
                }
            }
        }
    }
    let clauses: Vec<Vec<i32>> = literals
        .split_inclusive(|&literal| literal == 0)
        .map(|clause| clause.strip_suffix(&[0]).unwrap_or(clause).to_vec())
        .collect();
    if clauses.len() != announced as usize {
        return Err(LabError::invalid(format!(
            "the problem line announces {announced} clauses, but the file has {}; each ends in 0",
            clauses.len()
        )));
    }
    Formula::new(variables, &quantifiers, &clauses)
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Variable(u16),
    Quantifier(Operator),
    Not,
    Or,
    And,
    Open,
    Close,
}

const SPELLINGS: [(Token, &[&str]); 7] = [
    (Token::Quantifier(Operator::ForAll), &["∀", "forall", "for all"]),
    (Token::Quantifier(Operator::Exists), &["∃", "exists"]),
    (Token::Not, &["¬", "!", "~", "-", "−", "not"]),
    (Token::Or, &["∨", "||", "|", "or", "v", "+"]),
    (Token::And, &["∧", "&&", "&", "and", "*", "·"]),
    (Token::Open, &["("]),
    (Token::Close, &[")"]),
];

fn tokens(line: &Line) -> Result<Vec<Token>, LabError> {
    let lowered = line.text.to_lowercase();
    let (mut rest, mut tokens) = (lowered.as_str(), Vec::new());
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || ",.:".contains(c));
        if rest.is_empty() {
            return Ok(tokens);
        }
        let symbol = SPELLINGS.iter().find_map(|(token, spellings)| {
            spellings.iter().find_map(|spelling| Some((*token, rest.strip_prefix(spelling)?)))
        });
        let variable = || {
            let digits = rest.strip_prefix('x')?.trim_start_matches('_');
            let after = digits.trim_start_matches(|c: char| c.is_ascii_digit());
            Some((Token::Variable(digits[..digits.len() - after.len()].parse().ok()?), after))
        };
        let Some((token, after)) = symbol.or_else(variable) else {
            let start: String = rest.chars().take(12).collect();
            return Err(line.fault(format!(
                "cannot read \"{start}\"; write clauses as (x1 | !x2), or DIMACS under a \"p cnf\" line"
            )));
        };
        tokens.push(token);
        rest = after;
    }
}

fn written(lines: &[Line]) -> Result<Formula, LabError> {
    let tokens = lines.iter().map(tokens).collect::<Result<Vec<_>, _>>()?.concat();
    let mut rest = tokens.as_slice();
    let mut quantifiers: Vec<(Operator, u32)> = Vec::new();
    // A bare variable shares the quantifier before it.
    while let (&[Token::Quantifier(operator), Token::Variable(v), ref after @ ..], _)
    | (&[Token::Variable(v), ref after @ ..], Some(&(operator, _))) =
        (rest, quantifiers.last())
    {
        quantifiers.push((operator, v.into()));
        rest = after;
    }
    let mut clauses = Vec::new();
    for clause in rest.split_inclusive(|&token| token == Token::Close) {
        let malformed = || {
            let place = clauses.len() + 1;
            LabError::invalid(format!(
                "clause {place} must be literals in brackets, as in (x1 | !x2)"
            ))
        };
        let ([Token::Open, inside @ .., Token::Close]
        | [Token::And, Token::Open, inside @ .., Token::Close]) = clause
        else {
            return Err(malformed());
        };
        let literals = inside.split(|&token| token == Token::Or).map(|literal| match *literal {
            [Token::Variable(v)] => Ok(i32::from(v)),
            [Token::Not, Token::Variable(v)] => Ok(-i32::from(v)),
            _ => Err(malformed()),
        });
        let literals = literals.collect::<Result<Vec<i32>, _>>()?;
        clauses.push(literals);
    }
    let used = clauses.iter().flatten().map(|literal| literal.unsigned_abs());
    let variables = used.chain(quantifiers.iter().map(|&(_, v)| v)).max().unwrap_or(0);
    Formula::new(variables, &quantifiers, &clauses)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::labs::wire::damage;

    #[test]
    fn one_formula_however_it_is_written() {
        let clean = Formula::read(EXAMPLE).unwrap();
        for text in [
            "(x1 ∨ x2 ∨ ¬x3)(¬x1 ∨ x2 ∨ x3)(¬x2 ∨ ¬x3)(x1 ∨ x3)",
            "(X1 or X2 or not X3) and (~x1 || x2 || x3)\n& (-x_2 v -x_3) (x1+x3)",
            "c comment\np cnf 3 4\n1 2 -3 0\n-1 2 3 0\n-2 -3 0\n1 3 0\n",
            "\u{feff}A title\r\nP CNF 3 4\r\n\r\n1,2,-3,0 -1\r\n2\t3 0 -2 -3 0 1 3",
            "p cnf 3 4\n1 2 -3 0\n-1 2 3 0\n-2 -3 0\n1 3 0\n%\n0\n",
        ] {
            assert_eq!(Formula::read(text).as_ref(), Ok(&clean), "{text}");
        }
    }

    #[test]
    fn free_variables_are_existential_and_outermost() {
        let formula = Formula::read("p cnf 3 1\na 3 1 0\n1 2 -3 0").unwrap();
        let prefix = [(Operator::Exists, 2), (Operator::ForAll, 3), (Operator::ForAll, 1)];
        assert_eq!(formula.prefix, prefix);
        assert_eq!(Formula::read("∃x2 ∀x3, x1: (x1 | x2 | !x3)"), Ok(formula));
    }

    #[test]
    fn a_fault_is_named() {
        for (text, fault) in [
            ("p cnf 17 1\n1 0", "variables must be from 1 to 16, not 17"),
            ("p cnf 9 1\ne 1 0\n1 0", "quantified variables must be from 1 to 8, not 9"),
            ("p cnf 2 2\n1 2 0", "announces 2 clauses, but the file has 1"),
            ("p cnf 2 1\n1 3 0", "line 2: there is no variable 3"),
            ("p cnf 2 1\n1 two 0", "line 2: two is not a literal"),
            ("p cnf 2 1\n1 2 0\na 1 0", "line 3: quantifiers"),
            ("p cnf 2 1\na 1 0\ne 1 0\n1 0", "x1 is quantified twice"),
            ("1 2 0", "\"p cnf\""),
            ("(x1 & x2)", "clause 1 must be"),
            ("(x1) | (x2)", "clause 2 must be"),
            ("(x0 | x1)", "from 1 to 1, not 0"),
            (&"(x1)".repeat(65), "occurrences of one variable"),
            (&"(x1)".repeat(129), "clauses must be from 1 to 128"),
        ] {
            let error = Formula::read(text).unwrap_err().to_string();
            assert!(error.contains(fault), "{text}: {error}");
        }
    }

    proptest! {
        #![proptest_config(damage::config())]

        #[test]
        fn any_text_is_a_formula_or_an_error(
            text in r"p cnf 3 2\n[0-4ae% \n-]{0,16}|(∀|∃|x[0-3]|[()|!é ]){0,12}"
        ) {
            if let Ok(formula) = Formula::read(&text) {
                let known = |variable: u32| (variable as usize) < formula.variables();
                prop_assert!(formula.clauses.iter().flatten().all(|l| known(l.variable)));
            }
        }
    }
}
