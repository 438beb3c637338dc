//! Multi-head attention with an additive bias, and the cache that makes decoding incremental.

use super::host::{self, Host};
use crate::device::{NEEDS_PLAIN, has_kernels};
use burn::tensor::activation::softmax;
use burn::tensor::{Int, Tensor, TensorData};
use spyhop_kernels::attention::{Bias, KeyValues};

/// Which keys the tokens attend to.
pub enum Memory<'a> {
    /// Their own. The bias has a column for each token.
    None,
    /// They are stored from `first_slot` on, then every filled slot is attended to.
    /// The bias has a column for each slot. Slots must first be filled in order, without gaps.
    #[expect(missing_docs, reason = "the variant explains its fields")]
    Cache { cache: &'a mut Cache, first_slot: usize },
    /// The batch is one long sequence cut into rows, and each row attends to the `rows` before it
    /// and to itself. The bias has a column for each of those tokens, oldest first; `mask`
    /// [batch, 1, 1, columns] is added to it and must hide what lies before a sequence's start.
    #[expect(missing_docs, reason = "the variant explains its fields")]
    EarlierRows { rows: usize, mask: Tensor<4> },
}

/// One layer's keys and values for a batch of sequences, in a fixed number of slots.
pub struct Cache {
    slots: usize,
    stored: Stored,
    /// The latest call's attention weights, once they are asked for.
    watched: Option<Option<Tensor<4>>>,
}

enum Stored {
    Nothing,
    Kernel(Vec<KeyValues>),
    /// Keys then values, as [batch, 2 · heads, slots, head width].
    Plain {
        keys_values: Tensor<4>,
        filled: usize,
    },
}

impl Cache {
    /// An empty cache. It takes its batch size and device from its first use.
    pub fn new(slots: usize) -> Self {
        Self { slots, stored: Stored::Nothing, watched: None }
    }

    /// From now on keeps each call's attention weights, for [`Self::take_weights`].
    pub fn watch(&mut self) {
        self.watched = Some(None);
    }

    /// The latest call's attention weights [batch, heads, tokens, filled slots], if watched.
    pub fn take_weights(&mut self) -> Option<Tensor<4>> {
        self.watched.as_mut()?.take()
    }

    /// Keeps the sequences whose entry in `keep` is true.
    pub fn retain(&mut self, keep: &[bool]) {
        let kept = (0..).zip(keep).filter_map(|(index, &keep)| keep.then_some(index));
        self.select(&kept.collect::<Vec<u32>>());
    }

    /// Keeps the sequences at these ascending `indices`. One that is named again is copied.
    pub fn select(&mut self, indices: &[u32]) {
        match &mut self.stored {
            Stored::Nothing => {}
            Stored::Kernel(sequences) => {
                let mut wanted = indices.iter().peekable();
                let copies = (0..).zip(std::mem::take(sequences)).flat_map(|(index, sequence)| {
                    let count = std::iter::from_fn(|| wanted.next_if_eq(&&index)).count();
                    std::iter::repeat_n(sequence, count)
                });
                *sequences = copies.collect();
            }
            Stored::Plain { .. } if !NEEDS_PLAIN => unreachable!("every device has kernels"),
            Stored::Plain { keys_values, .. } => {
                let indices = TensorData::new(indices.to_vec(), [indices.len()]);
                let indices = Tensor::<1, Int>::from_data(indices, &keys_values.device());
                *keys_values = keys_values.clone().select(0, indices);
            }
        }
    }

    /// Stores `new` [batch, 2 · heads, tokens, head width] and returns the filled slots.
    fn store_plain(&mut self, new: Tensor<4>, first_slot: usize) -> Tensor<4> {
        let [batch, heads, tokens, head_width] = new.dims();
        let (all, filled) = match std::mem::replace(&mut self.stored, Stored::Nothing) {
            Stored::Plain { keys_values, filled } => (keys_values, filled),
            _ => (Tensor::zeros([batch, heads, self.slots, head_width], &new.device()), 0),
        };
        let end = first_slot + tokens;
        let all = all.slice_assign([0..batch, 0..heads, first_slot..end, 0..head_width], new);
        let filled = filled.max(end);
        self.stored = Stored::Plain { keys_values: all.clone(), filled };
        all.narrow(2, 0, filled)
    }
}

/// softmax(q · kᵀ / √head width + bias) · v, from `qkv` [batch, tokens, 3 · width] to
/// [batch, tokens, width].
///
/// `bias` is [batch, heads, tokens, keys], and any of its first three axes may be 1. Hide a key with
/// [`HIDDEN`](Memory::HIDDEN), and leave each token at least one.
pub fn attention(qkv: Tensor<3>, heads: usize, bias: Tensor<4>, memory: Memory) -> Tensor<3> {
    match memory {
        Memory::Cache { cache, first_slot } if has_kernels(&qkv.device()) => {
            by_kernel(qkv, heads, bias, cache, first_slot)
        }
        Memory::None if has_kernels(&qkv.device()) => {
            let [_, tokens, _] = qkv.dims();
            by_kernel(qkv, heads, bias, &mut Cache::new(tokens), 0)
        }
        #[cfg(feature = "gpu")]
        Memory::None
            if super::shaders::apply(&qkv.device())
                && qkv.dims()[2] <= 3 * heads * super::shaders::MOST_HEAD_WIDTH =>
        {
            super::shaders::attention(qkv, heads, bias)
        }
        #[cfg(feature = "train")]
        Memory::None if super::gradient::applies(&qkv.device()) && bias.dims()[0] == 1 => {
            super::gradient::attention(qkv, heads, bias, 0, None)
        }
        #[cfg(feature = "train")]
        Memory::EarlierRows { rows, mask }
            if super::gradient::applies(&qkv.device()) && bias.dims()[0] == 1 =>
        {
            super::gradient::attention(qkv, heads, bias, rows, Some(mask))
        }
        _ if !NEEDS_PLAIN => unreachable!("only training attends to earlier rows"),
        memory => plain(qkv, heads, bias, memory),
    }
}

impl Memory<'_> {
    /// The bias that hides a key. It is finite because shaders need not support infinities.
    pub const HIDDEN: f32 = -1e9;
}

pub(super) fn plain(
    qkv: Tensor<3>,
    heads: usize,
    bias: Tensor<4>,
    mut memory: Memory,
) -> Tensor<3> {
    let [batch, tokens, triple] = qkv.dims();
    let head_width = triple / 3 / heads;
    let qkv = qkv.reshape([batch, tokens, 3 * heads, head_width]).swap_dims(1, 2);
    let queries = qkv.clone().narrow(1, 0, heads) / (head_width as f32).sqrt();
    let own = qkv.narrow(1, heads, 2 * heads); // [batch, 2 · heads, tokens, head width]
    let keys_values = match &mut memory {
        Memory::None => own,
        Memory::Cache { cache, first_slot } => cache.store_plain(own, *first_slot),
        Memory::EarlierRows { rows, .. } => {
            let padding = Tensor::zeros([*rows, 2 * heads, tokens, head_width], &own.device());
            let padded = Tensor::cat(vec![padding, own], 0);
            Tensor::cat(
                (0..=*rows).map(|shift| padded.clone().narrow(0, shift, batch)).collect(),
                2,
            )
        }
    };
    let [.., columns, _] = keys_values.dims();
    let keys = keys_values.clone().narrow(1, 0, heads);
    let mut scores = queries.matmul(keys.transpose()) + bias.narrow(3, 0, columns);
    if let Memory::EarlierRows { mask, .. } = &memory {
        scores = scores + mask.clone();
    }
    let weights = softmax(scores, 3); // [batch, heads, tokens, columns]
    if let Memory::Cache { cache: Cache { watched: Some(watched), .. }, .. } = memory {
        *watched = Some(weights.clone());
    }
    let mixed = weights.matmul(keys_values.narrow(1, heads, heads));
    mixed.swap_dims(1, 2).reshape([batch, tokens, triple / 3])
}

fn by_kernel(
    qkv: Tensor<3>,
    heads: usize,
    bias: Tensor<4>,
    cache: &mut Cache,
    first_slot: usize,
) -> Tensor<3> {
    let [batch, tokens, triple] = qkv.dims();
    let width = triple / 3;
    if matches!(cache.stored, Stored::Nothing) {
        cache.stored =
            Stored::Kernel(vec![KeyValues::new(heads, width / heads, cache.slots); batch]);
    }
    let Stored::Kernel(sequences) = &mut cache.stored else {
        unreachable!("a cache stays on one device")
    };

    let bias_shape = bias.dims();
    let mut bias = host::primitive(bias);
    if bias.layout().strides()[3] != 1 || !bias.layout().has_positive_strides() {
        bias = bias.to_contiguous();
    }
    let stride = |axis: usize| {
        if bias_shape[axis] == 1 { 0 } else { bias.layout().strides()[axis] as usize }
    };
    let bias_values = &bias.storage::<f32>()[bias.layout().start_offset()..];

    let qkv = Host::new(qkv);
    let mut mixed = vec![0.0; batch * tokens * width];
    let mut weights = cache.watched.is_some().then(Vec::new);
    let entries = qkv.values().chunks(tokens * triple).zip(mixed.chunks_mut(tokens * width));
    for (index, (sequence, (qkv, out))) in sequences.iter_mut().zip(entries).enumerate() {
        let bias = Bias {
            values: &bias_values[index * stride(0)..],
            head_stride: stride(1),
            query_stride: stride(2),
        };
        sequence.attend(qkv, first_slot, bias, out, weights.as_mut());
    }
    if let Some(weights) = weights {
        let columns = weights.len() / (batch * heads * tokens);
        cache.watched = Some(Some(host::tensor(weights, [batch, heads, tokens, columns])));
    }
    host::tensor(mixed, [batch, tokens, width])
}
