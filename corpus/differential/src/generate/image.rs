//! Filtered reads of images. Sides are powers of two, texels small integers and places whole quarters, so that every
//! way of filtering is exact.

use super::{Generator, MAX_INPUTS};

/// Each type of image with its extent, and how many of those sides are not layers.
const KINDS: [(&str, &[u32], usize); 5] = [
    ("image1d", &[8], 1),
    ("image1d_array", &[4, 2], 1),
    ("image2d", &[4, 2], 2),
    ("image2d_array", &[2, 4, 2], 2),
    ("image3d", &[2, 2, 4], 3),
];

impl Generator {
    pub(super) fn filtered_read(&mut self) {
        if self.inputs.len() == MAX_INPUTS {
            return self.load();
        }
        let ((kind, extent, dimensions), name) = (self.pick(&KINDS), self.name("image"));
        let (order, channels) = self.pick(&[("R", 1), ("RA", 2), ("RGBA", 4)]);
        let count = channels * extent.iter().product::<u32>();
        let texels: Vec<String> = (0..count).map(|_| self.rng.u8(..16).to_string()).collect();
        let size = extent.iter().map(u32::to_string).collect::<Vec<_>>().join("x");
        let line = format!("{kind} {size} {order} FLOAT float[{count}] {}", texels.join(" "));
        self.inputs.push((format!("read_only {kind}_t {name}"), line));

        let addressing = self.pick(&["CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"]);
        let is_normalized = addressing.ends_with("REPEAT") || self.rng.bool();
        let mut at = Vec::new();
        for (axis, side) in extent.iter().enumerate() {
            let quarters = if is_normalized && axis < dimensions { 4 * side } else { 4 };
            at.push(format!("((int){} - 8) * {:?}f", self.index(32), 1.0 / quarters as f32));
        }
        at.resize(at.len().next_power_of_two(), "0".into());
        let lanes = if at.len() > 1 { at.len().to_string() } else { String::new() };
        let coordinates = if is_normalized { "TRUE" } else { "FALSE" };
        let sampler = format!("CLK_NORMALIZED_COORDS_{coordinates} | CLK_ADDRESS_{addressing} | CLK_FILTER_LINEAR");
        let sampler = self.declare("const sampler_t", "sampler", &sampler);
        let colour = format!("read_imagef({name}, {sampler}, (float{lanes})({}))", at.join(", "));
        self.observe(&format!("(int)dot({colour}, (float4)(64, 128, 192, 320))"));
    }
}
