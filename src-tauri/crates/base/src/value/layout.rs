//! Moving an array from one engine's order to the other's.

use super::{Array, Layout};

/// A square of this many elements a side stays in the cache while it is transposed.
const TILE: usize = 32;

impl Array {
    /// The same elements at the same indices, as the other engine holds them. A NumPy vector
    /// becomes a MATLAB row. A MATLAB row or column becomes a NumPy vector, and 1x1 a 0-d array.
    pub fn into_layout(mut self, layout: Layout) -> Self {
        if self.layout == layout {
            return self;
        }
        let axes: Vec<usize> = self.shape.iter().copied().filter(|&size| size != 1).collect();
        if axes.len() > 1 && !self.bytes.is_empty() {
            let reorder = match self.element_width() {
                1 => reorder::<1>,
                2 => reorder::<2>,
                4 => reorder::<4>,
                8 => reorder::<8>,
                _ => reorder::<16>,
            };
            self.bytes = reorder(&self.bytes, &axes, self.layout, layout).into();
        }
        self.shape = match (layout, &self.shape[..]) {
            (Layout::Matlab, []) => vec![1, 1],
            (Layout::Matlab, &[length]) => vec![1, length],
            (Layout::NumPy, [1, 1]) => vec![],
            (Layout::NumPy, &[1, length] | &[length, 1]) => vec![length],
            _ => self.shape,
        };
        self.layout = layout;
        self
    }
}

/// The first axis runs fastest on one side and the last on the other, so those two are tiled.
fn reorder<const WIDTH: usize>(bytes: &[u8], shape: &[usize], from: Layout, to: Layout) -> Vec<u8> {
    let mut reordered = vec![0; bytes.len()];
    let source = bytes.as_chunks::<WIDTH>().0;
    let target = reordered.as_chunks_mut::<WIDTH>().0;
    let source_strides = from.strides(shape);
    let target_strides = to.strides(shape);
    let last = shape.len() - 1;
    let tiles = |size: usize| (0..size).step_by(TILE).map(move |at| at..size.min(at + TILE));

    for rows in tiles(shape[0]) {
        for mut plane in 0..shape[1..last].iter().product() {
            let mut source_start = 0;
            let mut target_start = 0;
            for axis in 1..last {
                source_start += plane % shape[axis] * source_strides[axis];
                target_start += plane % shape[axis] * target_strides[axis];
                plane /= shape[axis];
            }
            for columns in tiles(shape[last]) {
                for row in rows.clone() {
                    let source_row = source_start + row * source_strides[0];
                    let target_row = target_start + row * target_strides[0];
                    for column in columns.clone() {
                        target[target_row + column * target_strides[last]] =
                            source[source_row + column * source_strides[last]];
                    }
                }
            }
        }
    }
    reordered
}
