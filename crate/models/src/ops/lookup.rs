//! Embedding lookup.

use super::host::{self, Host};
use super::linear::plain_product;
use crate::device::{has_kernels, is_cpu};
use burn::tensor::{Int, Tensor, TensorData};

/// The rows `ids` [batch, tokens] of `table` [entries, width], as [batch, tokens, width].
pub fn lookup(table: &Tensor<2>, ids: &[u32], [batch, tokens]: [usize; 2]) -> Tensor<3> {
    let [entries, width] = table.dims();
    let device = table.device();
    if has_kernels(&device) {
        let table = Host::new(table.clone());
        let mut rows = Vec::with_capacity(ids.len() * width);
        for &id in ids {
            rows.extend_from_slice(&table.values()[id as usize * width..][..width]);
        }
        return host::tensor(rows, [batch, tokens, width]);
    }
    let ids = Tensor::<1, Int>::from_data(TensorData::new(ids.to_vec(), [ids.len()]), &device);
    if device.is_autodiff() && !is_cpu(&device) {
        // A GPU scatters a lookup's gradient one token after another; a product has no such loop.
        let shape = [batch, tokens, entries];
        let every = Tensor::<1, Int>::arange(0..entries as i64, &device).expand(shape);
        let one_hot = ids.reshape([batch, tokens, 1]).expand(shape).equal(every).float();
        return plain_product(one_hot, table);
    }
    table.clone().select(0, ids).reshape([batch, tokens, width])
}
