//! Reads edge lists and DIMACS graphs.

use std::collections::{BTreeMap, BTreeSet};

use crate::labs::text::{self, Dimacs, Line};
use crate::labs::{LabError, within};

const DASHES: [char; 3] = ['-', '–', '—'];
const LONGEST_NAME: usize = 32;
const HEADERS: [(&str, &str); 6] = [
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("start", "end"),
    ("node1", "node2"),
    ("vertex1", "vertex2"),
];

/// A walk through named vertices: one name declares a vertex, two are an edge, more are a path.
type Path<'a> = (&'a Line<'a>, Vec<String>);

/// A file's edges as it gives them: directed, with any loops and repeats.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Arcs {
    /// Each vertex's name: in increasing order if all are numbers, and otherwise as they appear.
    pub names: Vec<String>,
    /// From and to, as places in `names`.
    pub arcs: Vec<(u32, u32)>,
    /// The line on which each arc stands.
    pub lines: Vec<usize>,
}

/// Reads an edge list or a DIMACS graph of at most `most` vertices.
pub fn read_arcs(text: &str, most: u32) -> Result<Arcs, LabError> {
    let lines = text::lines(text)?;
    match text::dimacs(&lines, &["edge", "edges", "col"])? {
        Some(file) => dimacs(&file, most),
        None => edge_list(&lines, most),
    }
}

fn dimacs(file: &Dimacs, most: u32) -> Result<Arcs, LabError> {
    let [vertices, edges] = file.counts;
    within("the number of vertices", vertices, 1..=most)?;
    let mut paths = Vec::new();
    for &line in &file.body {
        let fields = line.fields();
        if !line.opens_with("e") || fields.len() != 3 {
            return Err(line.fault("expected an edge, as in \"e 1 2\""));
        }
        paths.push((line, fields[1..].iter().map(|end| canonical(end)).collect()));
    }
    let graph = build((1..=vertices).map(|v| v.to_string()).collect(), &paths)?;
    if graph.arcs.len() != edges as usize {
        return Err(LabError::invalid(format!(
            "the problem line announces {edges} edges, but the file has {}",
            graph.arcs.len()
        )));
    }
    Ok(graph)
}

fn edge_list(lines: &[Line], most: u32) -> Result<Arcs, LabError> {
    let mut paths = Vec::new();
    if let Some((place, header)) = (0..).zip(lines).find_map(|(i, l)| Some((i, Header::of(l)?))) {
        for line in &lines[place + 1..] {
            paths.push(header.edge_on(line)?);
        }
    } else {
        for line in below_titles(lines)? {
            paths.extend(paths_on(line)?);
        }
    }
    if paths.is_empty() {
        return Err(LabError::invalid("no edges were found; write them as in 0-1 1-2"));
    }
    let mut names: Vec<String> = Vec::new();
    let mut seen = BTreeSet::new();
    for (line, path) in &paths {
        if path.iter().any(|name| name.chars().count() > LONGEST_NAME) {
            return Err(line.fault(format!("a name is longer than {LONGEST_NAME} characters")));
        }
        names.extend(path.iter().filter(|name| seen.insert(*name)).cloned());
    }
    within("the number of vertices", names.len(), 1..=most as usize)?;
    let words: Vec<&String> = names.iter().filter(|name| !is_number(name)).collect();
    match words[..] {
        [] => names.sort_by_key(|name| name.parse::<u32>().ok()),
        // One word among numbers is more often a spoilt cell than a vertex.
        [word] if names.len() > 3 => {
            let (line, _) =
                paths.iter().find(|(_, path)| path.contains(word)).expect("it was seen");
            return Err(
                line.fault(format!("{word} is not a whole number, as all other vertices are"))
            );
        }
        _ => {}
    }
    build(names, &paths)
}

/// A table's header: what parts its cells, and which two of them are an edge's ends.
struct Header {
    separator: Option<char>,
    ends: [usize; 2],
    width: usize,
}

impl Header {
    fn of(line: &Line) -> Option<Self> {
        let separator = ['\t', ';', ',', '|'].into_iter().find(|&c| line.text.contains(c));
        let plain = |cell: &String| cell.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let names: Vec<String> = cells(line, separator).iter().map(plain).collect();
        let place = |name: &str| {
            names
                .iter()
                .position(|known| known.trim_end_matches("id").trim_end_matches("node") == name)
        };
        let ends = HEADERS.iter().find_map(|(from, to)| Some([place(from)?, place(to)?]))?;
        // A sentence in a title may hold both words too.
        (separator.is_some() || ends == [0, 1]).then_some(Self {
            separator,
            ends,
            width: names.len(),
        })
    }

    /// A row's edge, or its vertex if the row is one name and nothing else.
    fn edge_on<'a>(&self, line: &'a Line<'a>) -> Result<Path<'a>, LabError> {
        let cells = cells(line, self.separator);
        if let [lone] = &cells[..] {
            return match line.fields().len() {
                1 => Ok((line, vec![canonical(lone)])),
                _ => Err(line.fault("this row is not parted as the header is")),
            };
        }
        if cells.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            return Err(line.fault("this row has more cells than the header"));
        }
        let end = |&place: &usize| cells.get(place).filter(|c| !c.is_empty()).map(|c| canonical(c));
        let ends: Option<Vec<String>> = self.ends.iter().map(end).collect();
        Ok((line, ends.ok_or_else(|| line.fault("one end of this edge is missing"))?))
    }
}

fn cells(line: &Line, separator: Option<char>) -> Vec<String> {
    let Some(separator) = separator else {
        return line.fields().into_iter().map(String::from).collect();
    };
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).delimiter(separator as u8).buffer_capacity(line.text.len());
    let record = builder.from_reader(line.text.as_bytes()).into_records().flatten().next();
    record.iter().flatten().map(|cell| cell.trim().trim_matches('"').to_owned()).collect()
}

/// Where all the vertices are numbers, lines of words above them are a title or a header.
fn below_titles<'a>(lines: &'a [Line<'a>]) -> Result<&'a [Line<'a>], LabError> {
    let has_words = |line: &Line| without_attributes(line).text.contains(char::is_alphabetic);
    let titles = lines.iter().take_while(|line| has_words(line)).count();
    if titles == lines.len() || lines[titles..].iter().any(has_words) {
        return Ok(lines);
    }
    let could_be_edge = |line: &&Line| {
        let ends: Vec<&str> = line.fields().iter().flat_map(|f| f.split(DASHES)).collect();
        ends.len() == 2 && ends.iter().any(|end| is_number(end))
    };
    match lines[..titles].iter().find(could_be_edge) {
        Some(line) => Err(line.fault("this could be a title or an edge; start a title with #")),
        None => Ok(&lines[titles..]),
    }
}

/// NetworkX ends each line with the edge's attributes in braces.
fn without_attributes<'a>(line: &Line<'a>) -> Line<'a> {
    Line { text: line.text.split('{').next().unwrap_or_default(), ..*line }
}

/// Either one edge, as in `0 1`, or any number of paths, as in `0-1-2, 3-4`.
fn paths_on<'a>(line: &'a Line<'a>) -> Result<Vec<Path<'a>>, LabError> {
    let fields = without_attributes(line).fields();
    if !fields.iter().any(|field| field.contains(DASHES)) {
        if fields.len() > 2 {
            return Err(line.fault(format!(
                "an edge is two vertices, but this line has {} fields",
                fields.len()
            )));
        }
        let ends = fields.iter().map(|end| canonical(end));
        return Ok(vec![(line, ends.collect())]);
    }
    let joined = fields.join(" ").replace(DASHES, "-").replace("--", "-");
    let joined = joined.replace(" -", "-").replace("- ", "-");
    let paths = joined.split(' ').map(|path| {
        if path.split('-').any(str::is_empty) || path.contains('>') {
            return Err(line.fault("a dash must join two vertices, as in 0-1"));
        }
        Ok((line, path.split('-').map(canonical).collect()))
    });
    paths.collect()
}

fn is_number(name: &str) -> bool {
    name.parse::<u32>().is_ok()
}

/// One spelling of a number, which spreadsheets may pad or write as 4.0 or 4E+00.
fn canonical(name: &str) -> String {
    let whole = |number: &f64| f64::from(*number as u32) == *number;
    let number = name.parse::<f64>().ok().filter(whole);
    number.map_or_else(|| name.to_owned(), |number| (number as u32).to_string())
}

fn build(names: Vec<String>, paths: &[Path]) -> Result<Arcs, LabError> {
    let places: BTreeMap<&String, u32> = names.iter().zip(0..).collect();
    let (mut arcs, mut lines) = (Vec::new(), Vec::new());
    for (line, path) in paths {
        let vertex = |name: &String| {
            let place = places.get(name).copied();
            place.ok_or_else(|| line.fault(format!("the graph has no vertex {name}")))
        };
        for ends in path.windows(2) {
            arcs.push((vertex(&ends[0])?, vertex(&ends[1])?));
            lines.push(line.number);
        }
    }
    Ok(Arcs { names, arcs, lines })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::labs::graph::Graph;
    use crate::labs::wire::damage;

    #[test]
    fn one_graph_however_it_is_written() {
        let clean = Graph::read("1-2-3 1-4", 16).unwrap();
        assert_eq!(clean.edges(), [[0, 1], [1, 2], [0, 3]]);
        for text in [
            "1 2\n2 3\n1 4\n",
            "\u{feff}1,2\r\n\r\n2,3\r\n,\r\n4,1",
            "My graph, drawn in 2026\nu;v\n1;2\n2;3\n1;4",
            "Source,Target,Type\n\"1\",\"2\",Undirected\n2,3,Undirected\n01,4.0,Undirected",
            "1 2 {}\n2 3 {'weight': 2}\n1 4 {}  # from NetworkX",
            "```csv\nweight,target,,source\n0.5,2,,1\n1,3E+00,,2\n2,4,,1\n```",
            "1 -- 2; 2 – 3; 1 - 4",
            "c a comment\np edge 4 3\ne 1 2\nc another\ne 2 3\ne 1 4\n",
            "Title\nP COL 4 3\rE 1 2\rE 2 3\rE 1 4",
        ] {
            assert_eq!(Graph::read(text, 16).as_ref(), Ok(&clean), "{text}");
        }
    }

    #[test]
    fn names_and_lone_vertices_are_kept() {
        let graph = Graph::read("Friends\nfrom,to\nAda,Bo\nCy\nBo,Di", 16).unwrap();
        assert_eq!(graph.names, ["Ada", "Bo", "Cy", "Di"]);
        assert_eq!(graph.edges(), [[0, 1], [1, 3]]);
        let graph = Graph::read("from,to\n\"Lee, Jo\",Mary-Ann Wu", 16).unwrap();
        assert_eq!(graph.names, ["Lee, Jo", "Mary-Ann Wu"]);
    }

    #[test]
    fn a_fault_is_named() {
        for (text, fault) in [
            ("0 1\n1 1", "line 2: the edge 1-1 is a loop"),
            ("0 1\n\n1 0", "line 3: the edge 1-0 is repeated"),
            ("0 1 2", "this line has 3 fields"),
            ("0-1 2-", "a dash must join"),
            ("Graph 1\n1 2", "title or an edge"),
            ("p edge 3 2\ne 1 2", "announces 2 edges, but the file has 1"),
            ("p edge 3 1\ne 1 4", "line 2: the graph has no vertex 4"),
            ("p cnf 3 1\n1 2 0", "expected \"p edge\""),
            ("p edge 4000000000 1", "from 1 to 8, not 4000000000"),
            ("petersen", "from 1 to 8, not 10"),
            ("peterson", "no graph is called peterson"),
            ("from,to\n1,2\n,3", "line 3: one end of this edge is missing"),
            ("1 2\n2 3\nNaN 1", "line 3: NaN is not a whole number"),
            ("1,2\n#N/A,3", "line 2: a cell holds a spreadsheet's error"),
            ("", "no edges were found"),
        ] {
            let error = Graph::read(text, 8).unwrap_err().to_string();
            assert!(error.contains(fault), "{text}: {error}");
        }
    }

    proptest! {
        #![proptest_config(damage::config())]

        #[test]
        fn any_text_is_a_simple_graph_or_an_error(text in "(p edge 4 2\n)?[0-4aeé ,{#\n-]{0,24}") {
            if let Ok(graph) = Graph::read(&text, 8) {
                prop_assert!(graph.edges().iter().all(|&[u, v]| u < v && v < graph.vertices()));
            }
        }
    }
}
