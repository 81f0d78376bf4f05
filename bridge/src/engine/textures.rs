//! The textures of one resident storage. The storage stays the truth, and a texture is filled again once it is stale.

use wgpu::{COPY_BYTES_PER_ROW_ALIGNMENT, TextureUsages, TextureViewDimension};

use super::bind_groups::View;
use super::error::RecordResult;
use super::staging::LARGE_CHUNK;
use super::stream::Stream;
use crate::layout::{next_piece, volume};
use crate::signals::catch;
use crate::{Extent, Layout, Texels};

pub(super) struct Texture {
    /// From the numbers of the pool's blocks, so that it can key the same caches.
    pub id: u64,
    pub texels: Texels,
    pub view: wgpu::TextureView,
    pub is_stale: bool,
    pub last_step: u64,
}

impl Texture {
    /// Gives `None` if the device has no room.
    pub fn create(device: &wgpu::Device, id: u64, texels: Texels) -> Option<Self> {
        let [width, height, depth_or_array_layers] = texels.extent;
        let is_volume = texels.dimension == TextureViewDimension::D3;
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers },
            mip_level_count: 1,
            sample_count: 1,
            dimension: if is_volume { wgpu::TextureDimension::D3 } else { wgpu::TextureDimension::D2 },
            format: texels.format,
            usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
            view_formats: &[],
            texture_binding_view_dimension: Some(texels.dimension),
        };
        let texture = catch(device, &[wgpu::ErrorFilter::OutOfMemory], || device.create_texture(&descriptor)).ok()?;
        let view = wgpu::TextureViewDescriptor { dimension: Some(texels.dimension), ..Default::default() };
        Some(Self { id, texels, view: texture.create_view(&view), is_stale: true, last_step: 0 })
    }

    pub fn bytes(&self) -> u64 {
        volume(self.texels.bytes())
    }

    /// Records the copy from its storage, if it is stale.
    pub fn refresh(&mut self, stream: &mut Stream, storage: &View) -> RecordResult {
        if !self.is_stale {
            return Ok(());
        }
        let extent @ [row, rows, slices] = self.texels.bytes();
        let source = Layout::packed(self.texels.offset, extent);
        let padded = [row.next_multiple_of(COPY_BYTES_PER_ROW_ALIGNMENT.into()), rows, slices];
        if padded == extent {
            self.copy_from(stream, (storage, source), [0; 3], extent);
        } else {
            // wgpu copies only from rows that are aligned.
            let (bounce, mut done) = (stream.bounce()?, 0);
            while done < volume(padded) {
                let (corner, piece) = next_piece(padded, done, LARGE_CHUNK);
                let (spread, part) = ((&bounce, Layout::packed(0, piece)), [row, piece[1], piece[2]]);
                stream.encoder.copy((storage, source.at(corner)), spread, part)?;
                self.copy_from(stream, spread, corner, part);
                done += volume(piece);
            }
        }
        stream.encoder.recorder.count_bytes_moved(self.bytes());
        stream.encoder.batch.load.add_copy(extent);
        self.is_stale = false;
        Ok(())
    }

    /// Copies whole rows.
    fn copy_from(&self, stream: &mut Stream, (from, layout): (&View, Layout), [_, y, z]: [u64; 3], part: Extent) {
        let (bytes_per_row, rows_per_image) = (Some(layout.row_pitch as u32), Some(part[1] as u32));
        let layout = wgpu::TexelCopyBufferLayout { offset: layout.offset, bytes_per_row, rows_per_image };
        let origin = wgpu::Origin3d { x: 0, y: y as u32, z: z as u32 };
        stream.encoder.recorder.encoder().copy_buffer_to_texture(
            wgpu::TexelCopyBufferInfo { buffer: &from.buffer, layout },
            wgpu::TexelCopyTextureInfo { origin, ..self.view.texture().as_image_copy() },
            wgpu::Extent3d {
                width: self.texels.extent[0],
                height: part[1] as u32,
                depth_or_array_layers: part[2] as u32,
            },
        );
    }
}
