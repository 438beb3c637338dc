//! The part of Python's pickle protocol 2 that `torch.save` writes.
//!
//! Nothing is executed: the three globals that a file of f32 tensors needs are recognised by
//! name, and any other global or opcode is refused. Objects live in one arena and refer to each
//! other by index, so sharing, cycles and deep nesting cost no copy and no recursion.

use std::collections::HashMap;

use super::{CheckpointError, StoredTensor};

type Id = usize;
type Result<T> = std::result::Result<T, CheckpointError>;

#[derive(Debug)]
enum Object {
    None,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
    /// A list or a tuple.
    Sequence(Vec<Id>),
    /// Keys and values in turn.
    Dict(Vec<Id>),
    Global(Global),
    Storage {
        key: String,
        len: usize,
    },
    Tensor(StoredTensor),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Global {
    OrderedDict,
    RebuildTensor,
    FloatStorage,
}

/// Every object of one pickle.
#[derive(Debug)]
pub(super) struct Pickle {
    objects: Vec<Object>,
    root: Id,
}

impl Pickle {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut machine = Machine { input: bytes, ..Machine::default() };
        let root = machine.run()?;
        Ok(Self { objects: machine.objects, root })
    }

    pub fn root(&self) -> Value<'_> {
        Value { objects: &self.objects, id: self.root }
    }

    pub fn tensors(&self) -> impl Iterator<Item = &StoredTensor> {
        (0..self.objects.len()).filter_map(|id| self.root().at(id).as_tensor())
    }
}

/// A Python object in a checkpoint. Each accessor gives `None` for an object of another type.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    objects: &'a [Object],
    id: Id,
}

impl<'a> Value<'a> {
    fn object(self) -> &'a Object {
        &self.objects[self.id]
    }

    fn at(self, id: Id) -> Self {
        Self { id, ..self }
    }

    /// A dict's entry under a string key.
    pub fn get(self, key: &str) -> Option<Self> {
        let mut entries = self.entries()?;
        entries.rfind(|(name, _)| name.as_str() == Some(key)).map(|(_, value)| value)
    }

    /// A dict's keys and values, in the file's order.
    pub fn entries(self) -> Option<impl DoubleEndedIterator<Item = (Self, Self)>> {
        let Object::Dict(ids) = self.object() else { return None };
        Some(ids.chunks_exact(2).map(move |pair| (self.at(pair[0]), self.at(pair[1]))))
    }

    /// The items of a list or a tuple.
    pub fn items(self) -> Option<impl Iterator<Item = Self>> {
        let Object::Sequence(ids) = self.object() else { return None };
        Some(ids.iter().map(move |&id| self.at(id)))
    }

    /// Whether this is Python's `None`.
    pub fn is_none(self) -> bool {
        matches!(self.object(), Object::None)
    }

    /// A boolean.
    pub fn as_bool(self) -> Option<bool> {
        let Object::Bool(value) = self.object() else { return None };
        Some(*value)
    }

    /// An integer that is not negative.
    pub fn as_usize(self) -> Option<usize> {
        let Object::Integer(value) = self.object() else { return None };
        usize::try_from(*value).ok()
    }

    /// A list or tuple of integers that are not negative.
    pub fn as_usizes(self) -> Option<Vec<usize>> {
        self.items()?.map(Self::as_usize).collect()
    }

    /// A float or an integer.
    pub fn as_f64(self) -> Option<f64> {
        match *self.object() {
            Object::Float(value) => Some(value),
            Object::Integer(value) => Some(value as f64),
            _ => None,
        }
    }

    /// A string.
    pub fn as_str(self) -> Option<&'a str> {
        let Object::Text(text) = self.object() else { return None };
        Some(text)
    }

    /// A tensor, whose values are still in the file.
    pub fn as_tensor(self) -> Option<&'a StoredTensor> {
        let Object::Tensor(tensor) = self.object() else { return None };
        Some(tensor)
    }

    fn as_global(self) -> Option<Global> {
        let Object::Global(global) = self.object() else { return None };
        Some(*global)
    }
}

fn malformed(what: &str) -> CheckpointError {
    CheckpointError::Damaged(format!("its data.pkl {what}"))
}

#[derive(Default)]
struct Machine<'a> {
    input: &'a [u8],
    objects: Vec<Object>,
    stack: Vec<Id>,
    marks: Vec<usize>,
    memo: HashMap<usize, Id>,
}

impl<'a> Machine<'a> {
    /// Runs to STOP. The comments give the opcodes' names in Python's `pickletools`.
    fn run(&mut self) -> Result<Id> {
        loop {
            let [opcode] = self.array()?;
            if opcode == b'.' {
                return Ok(self.pop(1)?[0]); // STOP
            }
            if !self.rearrange(opcode)? {
                let object = self.create(opcode)?;
                self.stack.push(self.objects.len());
                self.objects.push(object);
            }
        }
    }

    /// Runs an opcode that makes no object; false if `opcode` is not one of those.
    fn rearrange(&mut self, opcode: u8) -> Result<bool> {
        match opcode {
            // PROTO
            0x80 => match self.unsigned(1)? {
                2 => {}
                protocol => {
                    return Err(CheckpointError::Unsupported(format!(
                        "pickle protocol {protocol}"
                    )));
                }
            },
            // MARK
            b'(' => self.marks.push(self.stack.len()),
            // BINPUT, LONG_BINPUT
            b'q' | b'r' => {
                let slot = self.unsigned(if opcode == b'q' { 1 } else { 4 })?;
                self.memo.insert(slot, self.top()?);
            }
            // BINGET, LONG_BINGET
            b'h' | b'j' => {
                let slot = self.unsigned(if opcode == b'h' { 1 } else { 4 })?;
                let id = self.memo.get(&slot).ok_or_else(|| malformed("recalls an unknown object"));
                self.stack.push(*id?);
            }
            // BUILD only attaches a state dict's `_metadata`.
            b'b' => drop(self.pop(1)?),
            // APPEND, APPENDS, SETITEM, SETITEMS
            b'a' | b'e' | b's' | b'u' => {
                let added = match opcode {
                    b'a' => self.pop(1)?,
                    b's' => self.pop(2)?,
                    _ => self.pop_to_mark()?,
                };
                let target = self.top()?;
                match (opcode, &mut self.objects[target]) {
                    (b'a' | b'e', Object::Sequence(ids)) => ids.extend(added),
                    (b's' | b'u', Object::Dict(ids)) if added.len() % 2 == 0 => ids.extend(added),
                    _ => return Err(malformed("adds items to what cannot hold them")),
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn create(&mut self, opcode: u8) -> Result<Object> {
        Ok(match opcode {
            b'N' => Object::None,
            0x88 | 0x89 => Object::Bool(opcode == 0x88), // NEWTRUE, NEWFALSE
            b'K' => Object::Integer(self.unsigned(1)? as i128), // BININT1
            b'M' => Object::Integer(self.unsigned(2)? as i128), // BININT2
            b'J' => Object::Integer(i32::from_le_bytes(self.array()?).into()), // BININT
            0x8a => self.long()?,                        // LONG1
            b'G' => Object::Float(f64::from_be_bytes(self.array()?)), // BINFLOAT
            b'X' => self.text()?,                        // BINUNICODE
            b'}' => Object::Dict(Vec::new()),            // EMPTY_DICT
            b']' | b')' => Object::Sequence(Vec::new()), // EMPTY_LIST, EMPTY_TUPLE
            b't' => Object::Sequence(self.pop_to_mark()?), // TUPLE
            0x85..=0x87 => Object::Sequence(self.pop(usize::from(opcode - 0x84))?), // TUPLE1 to 3
            b'c' => self.global()?,                      // GLOBAL
            b'Q' => self.storage()?,                     // BINPERSID
            b'R' => self.call()?,                        // REDUCE
            _ => return Err(CheckpointError::Unsupported(format!("pickle opcode {opcode:#04x}"))),
        })
    }

    fn long(&mut self) -> Result<Object> {
        let len = self.unsigned(1)?;
        let digits = self.take(len)?;
        let negative = digits.last().is_some_and(|&top| top >= 0x80);
        let mut bytes = [if negative { 0xff } else { 0 }; 16];
        let room = bytes.get_mut(..len).ok_or_else(|| malformed("holds an integer over 128 bits"));
        room?.copy_from_slice(digits);
        Ok(Object::Integer(i128::from_le_bytes(bytes)))
    }

    fn text(&mut self) -> Result<Object> {
        let len = self.unsigned(4)?;
        Ok(Object::Text(String::from_utf8_lossy(self.take(len)?).into_owned()))
    }

    fn global(&mut self) -> Result<Object> {
        let name = format!("{}.{}", self.line()?, self.line()?);
        Ok(Object::Global(match name.as_str() {
            "collections.OrderedDict" => Global::OrderedDict,
            "torch._utils._rebuild_tensor_v2" => Global::RebuildTensor,
            "torch.FloatStorage" => Global::FloatStorage,
            _ => return Err(CheckpointError::UnknownGlobal(name.chars().take(200).collect())),
        }))
    }

    /// `("storage", FloatStorage, key, device, element count)`
    fn storage(&mut self) -> Result<Object> {
        let id = self.pop(1)?[0];
        let fields: Vec<_> = self.value(id).items().into_iter().flatten().take(6).collect();
        if let [tag, class, key, _device, len] = fields[..]
            && tag.as_str() == Some("storage")
            && class.as_global() == Some(Global::FloatStorage)
            && let (Some(key), Some(len)) = (key.as_str(), len.as_usize())
            && key.len() <= 64
        {
            return Ok(Object::Storage { key: key.to_owned(), len });
        }
        Err(malformed("describes a storage wrongly"))
    }

    /// `OrderedDict()`, or `_rebuild_tensor_v2(storage, offset, shape, strides, ...)`.
    fn call(&mut self) -> Result<Object> {
        let ids = self.pop(2)?;
        let arguments: Vec<_> = self.value(ids[1]).items().into_iter().flatten().take(4).collect();
        match (self.value(ids[0]).as_global(), &arguments[..]) {
            (Some(Global::OrderedDict), []) => Ok(Object::Dict(Vec::new())),
            (Some(Global::RebuildTensor), &[storage, offset, shape, strides]) => {
                let tensor = || {
                    let Object::Storage { key, len } = storage.object() else { return None };
                    let (shape, strides) = (shape.as_usizes()?, strides.as_usizes()?);
                    StoredTensor::new(key, *len, offset.as_usize()?, shape, strides)
                };
                let outside = || malformed("holds a tensor that does not fit its storage");
                tensor().map(Object::Tensor).ok_or_else(outside)
            }
            _ => Err(malformed("calls something that makes neither a dict nor a tensor")),
        }
    }

    fn value(&self, id: Id) -> Value<'_> {
        Value { objects: &self.objects, id }
    }

    fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        self.input.split_off(..len).ok_or_else(|| malformed("ends early"))
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.try_into().expect("N bytes were taken"))
    }

    /// A little-endian integer of at most four bytes.
    fn unsigned(&mut self, len: usize) -> Result<usize> {
        Ok(self.take(len)?.iter().rfold(0, |value, &byte| value << 8 | usize::from(byte)))
    }

    fn line(&mut self) -> Result<String> {
        let len = self.input.iter().take_while(|&&byte| byte != b'\n').count();
        Ok(String::from_utf8_lossy(&self.take(len + 1)?[..len]).into_owned())
    }

    fn top(&self) -> Result<Id> {
        self.stack.last().copied().ok_or_else(|| malformed("takes from an empty stack"))
    }

    fn pop(&mut self, count: usize) -> Result<Vec<Id>> {
        let start = self.stack.len().checked_sub(count);
        Ok(self.stack.split_off(start.ok_or_else(|| malformed("takes from an empty stack"))?))
    }

    fn pop_to_mark(&mut self) -> Result<Vec<Id>> {
        let mark = self.marks.pop().filter(|&mark| mark <= self.stack.len());
        Ok(self.stack.split_off(mark.ok_or_else(|| malformed("lacks a mark"))?))
    }
}
