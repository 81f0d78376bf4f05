//! Images and samplers.

use spirv::Op as Code;

use super::Generator;
use crate::abi::ImageKind;
use crate::front::builtins::Shape;
use crate::front::spirv::Result;
use crate::front::spirv::reader::{Id, Instruction};
use crate::front::spirv::types::{Kind, Type};
use crate::ir::{Op, Ty, Values, one};

/// `CL_R` and `CL_SNORM_INT8`. SPIR-V numbers orders and channel types as OpenCL does, but from 0.
const FIRST_ORDER: i64 = 0x10B0;
const FIRST_CHANNEL_TYPE: i64 = 0x10D0;

fn suffix(texel: Ty) -> &'static str {
    match texel {
        Ty::F32 => "f",
        Ty::F16 => "h",
        _ => "i",
    }
}

impl Generator<'_> {
    /// An image's kind, and the arguments that it and any sampler make.
    fn image(&mut self, id: Id) -> Result<(ImageKind, Vec<(Shape, Values)>)> {
        let operand = self.operand(id)?;
        let (Kind::Image(kind, access) | Kind::SampledImage(kind, access)) = operand.ty.kind else {
            return Err(format!("%{id} is no image"));
        };
        let shapes = [Shape::Image(kind, access), Shape::Sampler];
        Ok((kind, shapes.into_iter().zip(operand.lanes.into_iter().map(one)).collect()))
    }

    fn coordinate(&mut self, id: Id, kind: ImageKind) -> Result<(Shape, Values)> {
        let mut lanes = self.numbers(id, |ty| matches!(ty, Ty::I32 | Ty::F32))?;
        let width = match kind {
            ImageKind::Image1d | ImageKind::Image1dBuffer => 1,
            ImageKind::Image1dArray | ImageKind::Image2d | ImageKind::Image2dDepth => 2,
            ImageKind::Image2dArray | ImageKind::Image2dArrayDepth | ImageKind::Image3d => 4,
        };
        lanes.resize(width, self.b.constant(self.b.ty(lanes[0]), 0));
        Ok(self.argument(lanes, true))
    }

    pub(super) fn read_image(&mut self, instruction: &Instruction, ty: &Type) -> Result<Values> {
        let (kind, mut args) = self.image(instruction.word(2)?)?;
        match (instruction.op, &ty.kind) {
            (Code::Image, Kind::Image(..)) => Ok(args.remove(0).1),
            (Code::SampledImage, Kind::SampledImage(..)) => {
                Ok(args.remove(0).1.into_iter().chain(self.operand(instruction.word(3)?)?.lanes).collect())
            }
            _ => {
                args.push(self.coordinate(instruction.word(3)?, kind)?);
                let (element, width) = ty.numbers()?;
                let mut texel = self.builtin(&format!("read_image{}", suffix(element)), args)?;
                // A depth may be asked for as the first lane of a vector.
                texel.resize(width.into(), self.b.constant(element, 0));
                Ok(texel)
            }
        }
    }

    pub(super) fn write_image(&mut self, instruction: &Instruction) -> Result<()> {
        let (kind, mut args) = self.image(instruction.word(0)?)?;
        let texel = self.numbers(instruction.word(2)?, |_| true)?;
        let name = format!("write_image{}", suffix(self.b.ty(texel[0])));
        args.extend([self.coordinate(instruction.word(1)?, kind)?, self.argument(texel, true)]);
        self.builtin(&name, args).map(drop)
    }

    pub(super) fn query_image(&mut self, instruction: &Instruction, ty: &Type) -> Result<Values> {
        let ((kind, args), (element, _)) = (self.image(instruction.word(2)?)?, ty.numbers()?);
        ensure!(element.is_int(), "its result has the wrong type");
        let (properties, first): (&[&str], i64) = match (instruction.op, kind) {
            (Code::ImageQueryOrder, _) => (&["channel_order"], FIRST_ORDER),
            (Code::ImageQueryFormat, _) => (&["channel_data_type"], FIRST_CHANNEL_TYPE),
            (_, ImageKind::Image1d | ImageKind::Image1dBuffer) => (&["width"], 0),
            (_, ImageKind::Image1dArray) => (&["width", "array_size"], 0),
            (_, ImageKind::Image2d | ImageKind::Image2dDepth) => (&["width", "height"], 0),
            (_, ImageKind::Image2dArray | ImageKind::Image2dArrayDepth) => (&["width", "height", "array_size"], 0),
            (_, ImageKind::Image3d) => (&["width", "height", "depth"], 0),
        };
        let ask = |property| {
            let answer = self.builtin(&format!("get_image_{property}"), args.clone())?[0];
            let answer = self.b.binary_with(Op::Sub, answer, first);
            Ok(self.b.resize(answer, element, false))
        };
        properties.iter().map(ask).collect()
    }
}
