//! NumPy's `.npy` files of embeddings: one vector, or a matrix with a vector in each row.

use crate::Error;

/// How every such file begins.
pub const MAGIC: &[u8] = b"\x93NUMPY";

fn fault(reason: impl std::fmt::Display) -> Error {
    Error::Text(format!("this .npy file {reason}"))
}

/// The rows of a file of 16, 32 or 64-bit floats, in either byte order and either layout.
pub fn read(bytes: &[u8]) -> Result<Vec<Vec<f64>>, Error> {
    let (header, data) = split(bytes).ok_or_else(|| fault("has no readable header"))?;
    // The header is a Python dictionary: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3)}.
    let after = |key: &str, opening: char, closing: char| {
        let value = header.split_once(key)?.1.split_once(opening)?.1;
        Some(value.split_once(closing)?.0)
    };
    let kind = after("'descr'", '\'', '\'').unwrap_or_default();
    let size = match kind.strip_prefix(['<', '>']) {
        Some("f2") => 2,
        Some("f4") => 4,
        Some("f8") => 8,
        _ => return Err(fault(format!("holds {kind:?}, not floats"))),
    };
    let shape = after("'shape'", '(', ')').unwrap_or_default();
    let sides = shape.split(',').map(str::trim).filter(|side| !side.is_empty()).map(str::parse);
    let (rows, width): (usize, usize) = match sides.collect::<Result<Vec<_>, _>>().as_deref() {
        Ok(&[width]) if width > 0 => (1, width),
        Ok(&[rows, width]) if rows > 0 && width > 0 => (rows, width),
        _ => return Err(fault(format!("has the shape ({shape}), not (vectors, dimensions)"))),
    };
    if rows.checked_mul(width).and_then(|count| count.checked_mul(size)) != Some(data.len()) {
        return Err(fault(format!("is not as long as its shape ({shape}) says")));
    }
    let is_by_column = header.contains("'fortran_order': True");
    let value = |row: usize, column: usize| {
        let at = if is_by_column { column * rows + row } else { row * width + column };
        let bytes = data[at * size..][..size].iter();
        let push = |bits: u64, byte: &u8| bits << 8 | u64::from(*byte);
        let bits =
            if kind.starts_with('>') { bytes.fold(0, push) } else { bytes.rev().fold(0, push) };
        let value = match size {
            2 => half::f16::from_bits(bits as u16).to_f64(),
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        };
        let reason = || fault(format!("has {value:e} in row {}: the limit is ±1e30", row + 1));
        Some(value).filter(|value| value.abs() <= 1e30).ok_or_else(reason)
    };
    (0..rows).map(|row| (0..width).map(|column| value(row, column)).collect()).collect()
}

fn split(bytes: &[u8]) -> Option<(&str, &[u8])> {
    let (length, rest) = match bytes.strip_prefix(MAGIC)? {
        [1, _, a, b, rest @ ..] => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
        [2 | 3, _, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        _ => return None,
    };
    let (header, data) = rest.split_at_checked(length as usize)?;
    Some((str::from_utf8(header).ok()?, data))
}

/// A file of 64-bit floats with these rows, which all have one length.
pub fn write(rows: &[Vec<f64>]) -> Vec<u8> {
    let shape = (rows.len(), rows.first().map_or(0, Vec::len));
    // Padded so that the data start at byte 128.
    let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': {shape:?}, }}");
    let mut bytes = [MAGIC, &[1, 0, 118, 0], format!("{header:117}\n").as_bytes()].concat();
    bytes.extend(rows.iter().flatten().flat_map(|value| value.to_le_bytes()));
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(kind: &str, order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
        let header =
            format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': {shape}, }}\n");
        [MAGIC, &[2, 0, header.len() as u8, 0, 0, 0], header.as_bytes(), data].concat()
    }

    #[test]
    fn every_layout_gives_the_same_rows() {
        let rows = [vec![1.0, 2.0], vec![-0.5, 4.0]];
        let by_column = [1.0f32, -0.5, 2.0, 4.0].map(f32::to_be_bytes).concat();
        let halves = [0x3c00u16, 0x4000, 0xb800, 0x4400].map(u16::to_le_bytes).concat();
        assert_eq!(read(&write(&rows)).unwrap(), rows);
        assert_eq!(read(&file(">f4", "True", "(2, 2)", &by_column)).unwrap(), rows);
        assert_eq!(read(&file("<f2", "False", "(2, 2)", &halves)).unwrap(), rows);
        assert_eq!(read(&file("<f2", "False", "(4,)", &halves)).unwrap(), [rows.concat()]);
    }

    #[test]
    fn what_is_no_matrix_of_floats_is_refused_with_its_cause() {
        for (bytes, cause) in [
            (MAGIC.to_vec(), "header"),
            (file("|O", "False", "(1,)", &[0; 8]), "not floats"),
            (file("<f4", "False", "(1, 1, 2)", &[0; 8]), "shape (1, 1, 2)"),
            (file("<f4", "False", "(0, 2)", &[]), "shape (0, 2)"),
            (file("<f4", "False", "(9999999, 9999999)", &[0; 8]), "as long as"),
            (write(&[vec![1.0], vec![f64::NAN]]), "NaN in row 2"),
        ] {
            assert!(read(&bytes).unwrap_err().to_string().contains(cause), "{cause}");
        }
    }
}
